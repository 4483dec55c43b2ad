package settings

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML is a member of a mapping or, without a Key, an item of a list. It is
// spliced in as lines, because the library would respace the whole file.
type YAML struct {
	Under []string
	Key   string
	Value string // on one line
	Mark  string // text by which a value is known to be Belay's
}

// entry is a key with its value, or an item.
type entry struct{ head, value *yaml.Node }

func entries(n *yaml.Node) (all []entry) {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			all = append(all, entry{child, child})
		} else if i%2 == 1 {
			all = append(all, entry{n.Content[i-1], child})
		}
	}
	return all
}

// descend returns the entries along the part's keys, as far as the file has
// them, and what the last one holds.
func (p YAML) descend(file []byte) (path []entry, at *yaml.Node, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(file, &document); err != nil {
		return nil, nil, err
	}
	if at = (&yaml.Node{Tag: "!!null"}); len(document.Content) > 0 {
		at = document.Content[0]
	}
	for _, key := range p.Under {
		i := slices.IndexFunc(entries(at), func(e entry) bool { return e.head.Value == key })
		if i < 0 || at.Kind != yaml.MappingNode {
			break
		}
		path, at = append(path, entries(at)[i]), entries(at)[i].value
	}
	return path, at, nil
}

func (p YAML) marks(e entry) bool {
	value, _ := yaml.Marshal(e.value) // it was just read
	return (p.Key == "" || e.head.Value == p.Key) && strings.Contains(strings.Join(strings.Fields(string(value)), " "), p.Mark)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// extent returns the lines of the entry that starts on a line, which counts from 1.
func extent(lines []string, line int) (from, to int) {
	from, to = line-1, line
	isItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }
	for i := to; i < len(lines); i++ {
		switch deeper := indentOf(lines[i]) - indentOf(lines[from]); {
		case isBlank(lines[i]), strings.HasPrefix(strings.TrimSpace(lines[i]), "#"):
		case deeper > 0, deeper == 0 && isItem(lines[i]) && !isItem(lines[from]):
			to = i + 1
		default:
			return from, to
		}
	}
	return from, to
}

func (p YAML) add(file []byte, newline string) ([]byte, error) {
	path, at, err := p.descend(file)
	if err != nil {
		return nil, err
	}
	if len(path) == len(p.Under) && slices.ContainsFunc(entries(at), func(e entry) bool { return p.marks(e) || p.Key != "" && e.head.Value == p.Key }) {
		return file, nil
	}
	lines := slices.Collect(strings.Lines(string(terminated(file, newline))))
	place, indent := len(lines), 0
	if len(path) > 0 {
		key := path[len(path)-1].head
		_, place = extent(lines, key.Line)
		if indent = key.Column + 1; len(at.Content) > 0 {
			indent = indentOf(lines[at.Content[0].Line-1])
		} else if head, rest, found := strings.Cut(lines[key.Line-1], ":"); found { // {}, [] or null gives way
			if _, comment, found := strings.Cut(rest, " #"); found {
				lines[key.Line-1] = head + ": #" + comment
			} else {
				lines[key.Line-1] = head + ":" + newline
			}
		}
	}
	var added string
	for _, key := range p.Under[len(path):] {
		added, indent = added+strings.Repeat(" ", indent)+key+":"+newline, indent+2
	}
	head := "- "
	if p.Key != "" {
		head = p.Key + ": "
	}
	file = []byte(strings.Join(slices.Insert(lines, place, added+strings.Repeat(" ", indent)+head+p.Value+newline), ""))
	wasScalar := at.Kind == yaml.ScalarNode && at.Tag != "!!null"
	if _, at, err := p.descend(file); wasScalar || err != nil || !slices.ContainsFunc(entries(at), p.marks) {
		return nil, fmt.Errorf("%s is not written as a block, so nothing can be added to it", strings.Join(p.Under, "."))
	}
	return file, nil
}

func (p YAML) remove(file []byte, _ string) ([]byte, error) {
	path, at, err := p.descend(file)
	if err != nil || len(path) < len(p.Under) {
		return file, err
	}
	i := slices.IndexFunc(entries(at), p.marks)
	if i < 0 {
		return file, nil
	}
	lines := slices.Collect(strings.Lines(string(file)))
	gone := entries(at)[i]
	for last := len(path) - 1; last >= 0 && len(entries(path[last].value)) == 1; last-- {
		gone, path = path[last], path[:last]
	}
	if len(path) > 0 && path[len(path)-1].value.Style == yaml.FlowStyle {
		return nil, fmt.Errorf("%s is not written as a block; remove Belay's entry by hand", strings.Join(p.Under, "."))
	}
	from, to := extent(lines, gone.head.Line)
	said := slices.DeleteFunc(slices.Clone(lines[from:to]), func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") })
	return []byte(strings.Join(slices.Replace(lines, from, to, said...), "")), nil
}
