package merge

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// theRest is the key of all the code that is in no import and no declaration that can stand anywhere.
const theRest = ""

// source is a file of code as lines, each of which belongs to one entry.
type source struct {
	language string
	text     string
	lines    []string
	starts   []int // of each line, in bytes
}

// member is the lines of a declaration, with the comments above it.
type member struct {
	symbols.Member
	first, last int
}

func shapeOfCode(path string, text []byte) shape {
	members, isPartial, err := symbols.Members(path, text)
	if err != nil {
		return shape{isVague: true}
	}

	src := source{language: symbols.Language(path), text: string(text)}
	at := 0
	for line := range strings.Lines(src.text) {
		src.lines, src.starts = append(src.lines, line), append(src.starts, at)
		at += len(line)
	}

	s := newShape()
	s.isBroken = isPartial
	s.isVague = isPartial && src.language == "go" // tree-sitter also says that of syntax which is only new
	src.addMembers(s, src.place(members))
	src.countRepeatedNames(s)
	src.countDefaultExports(s)
	return s
}

// countDefaultExports counts them as one name, whatever each is called.
func (src source) countDefaultExports(s shape) {
	if src.language != "javascript" && src.language != "typescript" {
		return
	}
	if count := strings.Count("\n"+src.withoutLongTexts(), "\nexport default "); count > 1 {
		s.repeats["the default export"] = count - 1
	}
}

// place finds the members' lines, and puts each before those inside it.
func (src source) place(found []symbols.Member) (members []member) {
	lineOf := func(offset int) int { return max(sort.SearchInts(src.starts, offset+1)-1, 0) }
	for _, m := range found {
		first, last := lineOf(m.From), lineOf(max(m.To-1, m.From))
		for first > 0 && src.isRemark(src.lines[first-1]) {
			first--
		}
		members = append(members, member{m, first, last})
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Or(a.first-b.first, b.last-a.last) })
	return members
}

// isRemark recognises a comment or an attribute, which belongs to what is below it.
func (src source) isRemark(line string) bool {
	signs := []string{"//", "/*", "* ", "*/", "#[", "template"}
	if src.language == "python" || src.language == "ruby" {
		signs = []string{"#"}
	}
	line = strings.TrimSpace(line) + " "
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.HasPrefix(line, sign) })
}

// addMembers gives each line to the innermost member that has it, and enters the members.
func (src source) addMembers(s shape, members []member) {
	owners := make([]int, len(src.lines)) // counting from 1; 0 is the rest
	for n, m := range members {
		for line := m.first; line <= m.last && line < len(owners) && m.Kind != symbols.Placed; line++ {
			owners[line] = n + 1
		}
	}

	values := make([][]string, len(members)+1)
	for line, text := range src.lines {
		if !lines.IsBlank(text) {
			values[owners[line]] = append(values[owners[line]], text[:lines.Indent(text)]+squeezed(text))
		}
	}

	s.addOrdered(theRest, values[0])
	for n, m := range members {
		switch m.Kind {
		case symbols.Import:
			src.addImport(s, m)
		case symbols.Declaration, symbols.Placed:
			s.add(m.Key, entry{value: strings.Join(values[n+1], "\n"), role: declared, name: m.Name})
		case symbols.Repeatable:
			s.addOrdered(m.Key, values[n+1])
		case symbols.Group: // its brackets mean nothing, but it may hold statements
			s.addOrdered(theRest, src.statementsOf(m, values[n+1]))
		}
	}
}

func (s shape) addOrdered(key string, own []string) {
	s.entries[key] = entry{value: s.entries[key].value + strings.Join(own, "\n"), role: ordered}
}

// statementsOf returns those of a group's own lines that neither open nor close it, nor are remarks.
func (src source) statementsOf(group member, own []string) []string {
	own = slices.DeleteFunc(own, func(line string) bool { return src.isRemark(line) || !lines.HasSubstance(line) })
	isOpening := func(line string) bool { return lines.Indent(line) <= lines.Indent(src.lines[group.last]) }
	for len(own) > 0 && isOpening(own[0]) {
		own = own[1:]
	}
	return own
}

// addImport enters each name that an import brings in.
func (src source) addImport(s shape, m member) {
	var attributes []string
	for _, line := range src.lines[m.first:m.last] {
		if line = squeezed(line); strings.HasPrefix(line, "#[") {
			attributes = append(attributes, line)
		}
	}

	for _, b := range bindings(src.language, src.text[m.From:m.To]) {
		key := cmp.Or(b.name, b.meaning)
		if m.Key != "" {
			key = m.Key + "." + key
		}
		if b.name == "" && s.entries[key] != (entry{}) { // to include something again is no fault
			continue
		}
		s.add(key, entry{value: strings.Join(attributes, "") + b.meaning, role: free, name: b.name})
	}
}
