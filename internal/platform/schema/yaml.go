package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// SplitFrontMatter parses the YAML at the top of a Markdown file, which may have none, and returns the rest.
func SplitFrontMatter(data []byte) (front Object, rest string, err error) {
	lines := slices.Collect(bytes.Lines(bytes.TrimLeft(data, " \t\r\n")))
	isFence := func(line []byte) bool { return string(bytes.TrimSpace(line)) == "---" }
	if len(lines) == 0 || !isFence(lines[0]) {
		return nil, string(data), nil
	}
	end := slices.IndexFunc(lines[1:], isFence) + 1
	if end == 0 {
		return nil, "", errors.New("its front matter has no closing ---")
	}
	var probe yaml.Node
	if head := bytes.Join(lines[:end], nil); yaml.Unmarshal(head, &probe) != nil || len(probe.Content) > 0 && probe.Content[0].Tag != "!!null" {
		if front, err = parseYAML(head); err != nil {
			return nil, "", errors.New("its front matter " + strings.TrimPrefix(err.Error(), "input: "))
		}
	}
	return front, string(bytes.Join(lines[end+1:], nil)), nil
}

// TextOf returns a parsed value that is text, or "".
func TextOf(value any) string {
	if words, ok := value.(Typed); ok {
		return words[0]
	}
	s, _ := value.(string)
	return s
}

func parseYAML(data []byte) (Object, error) {
	var (
		document, extra yaml.Node
		value           any
		r               yamlReader
	)
	if !utf8.Valid(data) {
		return nil, fault.Issues{{Path: "input", Message: "is not valid UTF-8; save it as UTF-8"}}.Err()
	}
	data = PlainSpaces(data, `(?m)^\x{a0}[\x{a0} ]*`) // a block's text starts further in
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&document)
	if err == nil && !errors.Is(decoder.Decode(&extra), io.EOF) && (len(extra.Content) == 0 || extra.Content[0].Tag != "!!null") {
		err = errors.New("more follows the first document")
	}
	if err == nil {
		value, err = r.value(document.Content[0], 0)
	}
	object, ok := value.(Object)
	switch {
	case errors.Is(err, io.EOF):
		return nil, fault.Issues{{Path: "input", Message: "is empty"}}.Err()
	case err != nil:
		said, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
		if _, scanErr := fmt.Sscanf(said, "line %d:", &line); scanErr == nil || said != err.Error() { // the parser does not number the first line
			said += Culprit(data, line)
		}
		return nil, fault.Issues{{Path: "input", Message: "is not valid YAML: " + said}}.Err()
	case !ok:
		return nil, fault.Issues{{Path: "input", Message: "is neither a JSON object nor a YAML mapping"}}.Err()
	}
	return object, nil
}

// yamlReader counts what it reads, since aliases can repeat it without end.
type yamlReader struct{ values, size int }

func (r *yamlReader) value(n *yaml.Node, depth int) (any, error) {
	r.values, r.size = r.values+1, r.size+len(n.Value)
	switch {
	case depth > MaxDepth:
		return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	case r.values > maxValues || r.size > MaxInput:
		return nil, errors.New("it expands to more than the limit")
	case n.Kind == yaml.AliasNode:
		return r.value(n.Alias, depth+1)
	case n.Kind == yaml.ScalarNode:
		return scalar(n), nil
	}
	list := make([]any, len(n.Content))
	for i, item := range n.Content {
		var err error
		if list[i], err = r.value(item, depth+1); err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.SequenceNode {
		return list, nil
	}
	object := Object{}
	for i := 0; i < len(list); i += 2 {
		object = append(object, Member{n.Content[i].Value, list[i+1]})
	}
	return object, nil
}

// scalar leaves the type of a bare word to its field, so that the mode 0755 and
// the content 1.10 stay as they were written.
func scalar(n *yaml.Node) any {
	switch n.Tag {
	case "!!null":
		return nil
	case "!!str":
		if rest := strings.TrimPrefix(n.LineComment, "#"); n.Style == 0 && rest != strings.TrimLeft(rest, "0123456789") { // Fix bug #12 in login
			return n.Value + " " + n.LineComment
		}
		return n.Value
	default:
		return Typed{n.Value}
	}
}
