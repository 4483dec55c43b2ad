package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
)

var broken = shape{isBroken: true, isVague: true}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }

// addValue enters each value of some nested tables. A list is one value, since its order may matter.
func (s shape) addValue(key string, value any) {
	table, isTable := value.(map[string]any)
	if !isTable {
		s.add(key, entry{value: fmt.Sprintf("%#v", value), role: roleOf(value)})
		return
	}

	s.add(key, entry{value: "table", role: free})
	for name, inner := range table {
		s.addValue(key+"."+fmt.Sprintf("%q", name), inner)
	}
}

func roleOf(value any) role {
	switch v := value.(type) {
	case []any:
		return ordered
	case string:
		if strings.Contains(v, "\n") { // such as a script
			return ordered
		}
	}
	return free
}

func shapeOfJSON(text []byte) shape {
	text = withoutBOM(text)
	tree, err := hujson.Parse(bytes.Clone(text))
	if err != nil {
		return broken
	}

	s := newShape()
	s.isLax = !json.Valid(text)
	for v := range tree.All() {
		if object, isObject := v.Value.(*hujson.Object); isObject {
			s.countRepeats(object)
		}
	}

	tree.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(tree.Pack()))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return broken
	}
	s.addValue("", value)
	return s
}

func (s shape) countRepeats(object *hujson.Object) {
	isTaken := map[string]bool{}
	for _, member := range object.Members {
		name, _ := member.Name.Value.(hujson.Literal) // the parser takes no other name
		if isTaken[name.String()] {
			s.repeats[name.String()]++
		}
		isTaken[name.String()] = true
	}
}

// shapeOfYAML reads nodes, since decoding a table into a map compares each of its keys with every other.
func shapeOfYAML(text []byte) shape {
	s := newShape()
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for n := 0; ; n++ {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return s
		}
		if err != nil {
			return broken
		}
		for _, root := range document.Content {
			s.addValue(fmt.Sprint(n), s.valueOfYAML(root))
		}
	}
}

// valueOfYAML also counts the keys that a table has twice.
func (s shape) valueOfYAML(node *yaml.Node) any {
	switch {
	case node.Kind == yaml.AliasNode:
		return "*" + node.Value
	case node.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range node.Content {
			items = append(items, s.valueOfYAML(item))
		}
		return items
	case node.Kind == yaml.ScalarNode && node.ShortTag() != "!!null": // null is a key with nothing under it yet
		return node.ShortTag() + " " + node.Value
	}

	table := map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		if pair[0].Kind != yaml.ScalarNode {
			key = fmt.Sprint(s.valueOfYAML(pair[0]))
		}
		if _, isTaken := table[key]; isTaken {
			s.repeats[key]++
		}
		table[key] = s.valueOfYAML(pair[1])
	}
	return table
}

func shapeOfTOML(text []byte) shape {
	var value map[string]any
	if err := toml.Unmarshal(withoutBOM(text), &value); err != nil {
		return broken
	}
	s := newShape()
	s.addValue("", value)
	return s
}

func shapeOfModule(text []byte) shape {
	file, err := modfile.ParseLax("go.mod", text, func(_, version string) (string, error) { return version, nil })
	if err != nil {
		return broken
	}

	s := newShape()
	for _, statement := range file.Syntax.Stmt {
		switch x := statement.(type) {
		case *modfile.Line:
			s.addDirective(x.Token)
		case *modfile.LineBlock:
			for _, line := range x.Line {
				s.addDirective(append([]string{x.Token[0]}, line.Token...))
			}
		}
	}
	return s
}

func (s shape) addDirective(words []string) {
	all := strings.Join(words, " ")
	key := all
	switch words[0] {
	case "module", "go", "toolchain":
		key = words[0]
	case "require":
		key = strings.Join(words[:min(len(words), 2)], " ")
	case "replace":
		key, _, _ = strings.Cut(all, "=>")
	}
	s.add(key, entry{value: all, role: free})
}

// shapeOfList reads a file with one entry on each line.
func shapeOfList(f format, text []byte) shape {
	s := newShape()
	for line := range strings.Lines(string(withoutBOM(text))) {
		line = squeezed(line)
		switch {
		case line == "", line[0] == '#':
		case f == ignoreRules && line[0] == '!', f == requirements && strings.HasSuffix(line, `\`): // order matters
			return shape{isVague: true}
		case f == ignoreRules:
			s.entries[line] = entry{value: line, role: free}
		default:
			s.add(f.subjectOf(line), entry{value: line, role: free})
		}
	}
	return s
}

// subjectOf returns what a line is about: a version of a module, or a package on some systems.
func (f format) subjectOf(line string) string {
	if f == checksums {
		return line[:max(strings.LastIndexByte(line, ' '), 0)]
	}

	end := strings.IndexAny(line, "=<>~!;[@ ")
	if end <= 0 || line[0] == '-' {
		return line
	}
	_, systems, _ := strings.Cut(line, ";")
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(line[:end])) + systems
}
