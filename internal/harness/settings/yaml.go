package settings

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML is a member of a mapping or, without a Key, an item of a list. It is spliced in as lines, because the library
// would respace the whole file.
type YAML struct {
	Under []string // the keys that lead to the mapping or list
	Key   string
	Value string // on one line
	Mark  string // text by which a value is known to be Belay's
}

const (
	nullTag    = "!!null"
	yamlIndent = 2 // spaces for a level that Belay adds
)

// entry is a member of a mapping, or an item of a list.
type entry struct {
	head  *yaml.Node // a member's key, or the item itself
	value *yaml.Node
}

func entries(node *yaml.Node) []entry {
	var all []entry
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			all = append(all, entry{head: item, value: item})
		}
		return all
	}

	for i := 0; i+1 < len(node.Content); i += 2 {
		all = append(all, entry{head: node.Content[i], value: node.Content[i+1]})
	}
	return all
}

func member(node *yaml.Node, key string) (entry, bool) {
	if node.Kind != yaml.MappingNode {
		return entry{}, false
	}

	for _, e := range entries(node) {
		if e.head.Value == key {
			return e, true
		}
	}
	return entry{}, false
}

// descend returns the entries along the part's keys, as far as the file has them, and the value of the last one.
func (p YAML) descend(file []byte) (path []entry, parent *yaml.Node, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(file, &document); err != nil {
		return nil, nil, err
	}
	if len(document.Content) == 0 {
		return nil, &yaml.Node{Tag: nullTag}, nil
	}

	parent = document.Content[0]
	for _, key := range p.Under {
		next, found := member(parent, key)
		if !found {
			break
		}
		path = append(path, next)
		parent = next.value
	}
	return path, parent, nil
}

// isOurs reports whether an entry is this part, as any release wrote it.
func (p YAML) isOurs(e entry) bool {
	if p.Key != "" && e.head.Value != p.Key {
		return false
	}

	value, _ := yaml.Marshal(e.value) // it was just read
	oneLine := strings.Join(strings.Fields(string(value)), " ")
	return strings.Contains(oneLine, p.Mark)
}

// takesPlace reports whether an entry leaves no place for the part. A member with its key does, whoever wrote it.
func (p YAML) takesPlace(e entry) bool {
	if p.Key != "" {
		return e.head.Value == p.Key
	}
	return p.isOurs(e)
}

func (p YAML) add(file []byte, newline string) ([]byte, error) {
	path, parent, err := p.descend(file)
	if err != nil {
		return nil, err
	}
	if len(path) == len(p.Under) && slices.ContainsFunc(entries(parent), p.takesPlace) {
		return file, nil
	}

	edited := p.insert(file, path, newline)
	replacesText := parent.Kind == yaml.ScalarNode && parent.Tag != nullTag
	if replacesText || !p.readsBack(edited) {
		return nil, fmt.Errorf("%s is not written as a block, so nothing can be added to it", p.place())
	}
	return edited, nil
}

// insert writes the part, and those of its keys that the file lacks, at the end of the path's last entry.
func (p YAML) insert(file []byte, path []entry, newline string) []byte {
	lines := splitLines(terminated(file, newline))
	missingKeys := p.Under[len(path):]
	if len(path) == 0 {
		return joinLines(append(lines, p.spell(missingKeys, 0, newline)))
	}

	last := path[len(path)-1]
	keyLine, end := extent(lines, last)
	indent := last.head.Column - 1 + yamlIndent
	if len(last.value.Content) > 0 {
		indent = indentOf(lines[last.value.Content[0].Line-1])
	} else {
		lines[keyLine] = withoutValue(lines[keyLine], newline) // {}, [] or null gives way
	}
	return joinLines(slices.Insert(lines, end, p.spell(missingKeys, indent, newline)))
}

// spell returns the lines of some nested keys with the part inside them.
func (p YAML) spell(keys []string, indent int, newline string) string {
	lines := ""
	for _, key := range keys {
		lines += strings.Repeat(" ", indent) + key + ":" + newline
		indent += yamlIndent
	}

	head := "- "
	if p.Key != "" {
		head = p.Key + ": "
	}
	return lines + strings.Repeat(" ", indent) + head + p.Value + newline
}

// withoutValue leaves only the key and the comment of a line.
func withoutValue(line, newline string) string {
	key, rest, found := strings.Cut(line, ":")
	if !found {
		return line
	}

	if _, comment, found := strings.Cut(rest, " #"); found {
		return key + ": #" + comment
	}
	return key + ":" + newline
}

func (p YAML) readsBack(file []byte) bool {
	_, parent, err := p.descend(file)
	return err == nil && slices.ContainsFunc(entries(parent), p.isOurs)
}

func (p YAML) remove(file []byte, _ string) ([]byte, error) {
	path, parent, err := p.descend(file)
	if err != nil {
		return nil, err
	}
	siblings := entries(parent)
	i := slices.IndexFunc(siblings, p.isOurs)
	if len(path) < len(p.Under) || i < 0 {
		return file, nil
	}

	// A key that holds nothing else goes too.
	outermost := siblings[i]
	for _, ancestor := range slices.Backward(path) {
		if len(entries(ancestor.value)) == 1 {
			outermost = ancestor
			continue
		}
		if ancestor.value.Style == yaml.FlowStyle {
			return nil, fmt.Errorf("%s is not written as a block; remove Belay's entry by hand", p.place())
		}
		break
	}
	return withoutEntry(file, outermost), nil
}

// place names the part's place in a message.
func (p YAML) place() string { return strings.Join(p.Under, ".") }

// withoutEntry removes an entry's lines, but for those that hold only a comment.
func withoutEntry(file []byte, e entry) []byte {
	lines := splitLines(file)
	from, to := extent(lines, e)

	var comments []string
	for _, line := range lines[from:to] {
		if isComment(line) {
			comments = append(comments, line)
		}
	}
	return joinLines(slices.Replace(lines, from, to, comments...))
}

// extent returns the range of an entry's lines, without the empty ones and comments that follow it.
func extent(lines []string, e entry) (from, to int) {
	from = e.head.Line - 1
	to = from + 1
	for i := to; i < len(lines); i++ {
		if isBlank(lines[i]) || isComment(lines[i]) {
			continue
		}
		if !belongsTo(lines[i], lines[from]) {
			break
		}
		to = i + 1
	}
	return from, to
}

// belongsTo reports whether a line is inside the entry that head begins. A key's list may be as far in as the key.
func belongsTo(line, head string) bool {
	if indentOf(line) == indentOf(head) {
		return isListItem(line) && !isListItem(head)
	}
	return indentOf(line) > indentOf(head)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isListItem(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
