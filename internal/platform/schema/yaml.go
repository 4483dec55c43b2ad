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
)

const (
	nullTag   = "!!null"
	stringTag = "!!str"
)

var errNotMapping = errors.New("is neither a JSON object nor a YAML mapping")

// SplitFrontMatter parses the YAML at the top of a Markdown file, which may have none, and returns the rest.
func SplitFrontMatter(data []byte) (front Object, rest string, err error) {
	lines := slices.Collect(bytes.Lines(bytes.TrimLeft(data, " \t\r\n")))
	if len(lines) == 0 || !isFence(lines[0]) {
		return nil, string(data), nil
	}

	length := slices.IndexFunc(lines[1:], isFence)
	if length < 0 {
		return nil, "", errors.New("its front matter has no closing ---")
	}
	closingFence := 1 + length

	value, err := parseYAML(bytes.Join(lines[:closingFence], nil))
	if err != nil {
		return nil, "", fmt.Errorf("its front matter %w", err)
	}
	front, isMapping := value.(Object)
	if value != nil && !isMapping {
		return nil, "", fmt.Errorf("its front matter %w", errNotMapping)
	}
	return front, string(bytes.Join(lines[closingFence+1:], nil)), nil
}

func isFence(line []byte) bool { return string(bytes.TrimSpace(line)) == "---" }

// parseYAMLObject is ParseObject for YAML.
func parseYAMLObject(data []byte) (Object, error) {
	value, err := parseYAML(data)
	if err != nil {
		return nil, invalidInput(err)
	}

	object, ok := value.(Object)
	if !ok {
		return nil, invalidInput(errNotMapping)
	}
	return object, nil
}

// parseYAML is Parse for YAML.
func parseYAML(data []byte) (any, error) {
	if !utf8.Valid(data) {
		return nil, errNotUTF8
	}
	if err := checkIndentation(data); err != nil {
		return nil, err
	}

	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var document yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, errEmpty
	}
	if err != nil {
		return nil, yamlSyntaxError(err, data)
	}
	if hasAnotherDocument(decoder) {
		return nil, errors.New("is not valid YAML: more follows the first document")
	}

	var reader yamlReader
	value, err := reader.value(document.Content[0], 0)
	if err != nil {
		return nil, fmt.Errorf("is not valid YAML: %w", err)
	}
	return value, nil
}

// checkIndentation refuses a line that is indented with no-break spaces, as one copied from a web page may be. YAML
// would take them for the start of a key, and silently give the file another structure.
func checkIndentation(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if bytes.HasPrefix(line, []byte(noBreakSpace)) {
			return fmt.Errorf("is not valid YAML: line %d: indent with plain spaces%s", number, Culprit(data, number))
		}
	}
	return nil
}

// yamlSyntaxError adds the line at fault to the library's error, which has the number only in its text.
func yamlSyntaxError(err error, data []byte) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")

	var line int
	if _, err := fmt.Sscanf(message, "line %d:", &line); err != nil {
		line = 1 // the library does not number the first line
	}
	return fmt.Errorf("is not valid YAML: %s%s", message, Culprit(data, line))
}

// hasAnotherDocument does not count an empty one, such as a last --- begins.
func hasAnotherDocument(decoder *yaml.Decoder) bool {
	var next yaml.Node
	if err := decoder.Decode(&next); err != nil {
		return !errors.Is(err, io.EOF)
	}
	return len(next.Content) == 0 || next.Content[0].Tag != nullTag
}

// yamlReader turns nodes into values. It counts what it reads, since aliases can repeat it without end.
type yamlReader struct{ values, size int }

func (r *yamlReader) value(node *yaml.Node, depth int) (any, error) {
	r.values++
	r.size += len(node.Value)
	switch {
	case depth > MaxDepth:
		return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	case r.values > maxValues || r.size > MaxInput:
		return nil, errors.New("it expands to more than the limit")
	case node.Kind == yaml.AliasNode:
		return r.value(node.Alias, depth+1)
	case node.Kind == yaml.ScalarNode:
		return scalar(node), nil
	}

	children := make([]any, len(node.Content))
	for i, child := range node.Content {
		value, err := r.value(child, depth+1)
		if err != nil {
			return nil, err
		}
		children[i] = value
	}
	if node.Kind == yaml.SequenceNode {
		return children, nil
	}

	object := Object{}
	for i := 0; i < len(children); i += 2 { // a mapping's children are its keys and values in turn
		object = append(object, Member{Name: node.Content[i].Value, Value: children[i+1]})
	}
	return object, nil
}

// scalar leaves the type of a bare word to its field, so that the mode 0755 and the content 1.10 stay as they were
// written.
func scalar(node *yaml.Node) any {
	switch node.Tag {
	case nullTag:
		return nil
	case stringTag:
		isUnquoted := node.Style == 0
		if isUnquoted && isIssueNumber(node.LineComment) {
			return node.Value + " " + node.LineComment
		}
		return node.Value
	default:
		return Typed{node.Value}
	}
}

// isIssueNumber reports whether what YAML takes for a comment is the rest of a title, as in "Fix bug #12 in login".
func isIssueNumber(comment string) bool {
	rest := strings.TrimPrefix(comment, "#")
	return rest != "" && '0' <= rest[0] && rest[0] <= '9'
}
