// Package checklist reads a plan in Markdown as a list of tasks.
//
// It needs only the outline, which it finds line by line. goldmark would add 0.55 ms to each start of the binary, and
// by CommonMark's rules two spaces do not nest an item under a numbered one, though people mean them to.
package checklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Plan is what a file says.
type Plan struct {
	Title string // may be empty
	Notes string // all that is part of no task
	Tasks []Task
}

// Task is one piece of work.
type Task struct {
	Line     int
	Title    string
	Section  string // the headings and plain items above it
	Body     string // all that stands under it
	IsTicked bool
	Steps    []Step
}

// Step is a box under a task, at any depth.
type Step struct {
	Text     string
	IsTicked bool
}

// node is a heading or an item, and the lines from its own to the end of all that is under it.
type node struct {
	line
	start, end int
	parent     *node
}

// Parse reads a plan. It fails where a fence or a comment never ends, since that may hide tasks.
func Parse(source string) (Plan, error) {
	lines, unclosed := scan(source)
	if unclosed > 0 {
		return Plan{}, fmt.Errorf("the code fence or comment on line %d never ends", unclosed)
	}

	nodes := outline(lines)
	title := titleOf(nodes)
	isTask := chooseRule(nodes, title)

	var plan Plan
	var notes []line
	next := 0 // the first line that is not used yet
	if title != nil {
		plan.Title = plain(title.text)
		notes = slices.Clone(lines[:title.start])
		next = title.start + 1
	}
	for _, n := range nodes {
		if n.start < next || n.text == "" || !isTask(n) {
			continue
		}
		notes = append(notes, lines[next:n.start]...)
		plan.Tasks = append(plan.Tasks, taskOf(n, title, lines[n.start+1:n.end]))
		next = n.end
	}

	notes = append(notes, lines[next:]...)
	if slices.ContainsFunc(notes, func(l line) bool { return l.kind != blank && l.kind != heading }) {
		plan.Notes = join(notes, 0)
	}
	return plan, nil
}

// outline returns the headings and items in their order.
func outline(lines []line) []*node {
	var nodes []*node
	var open *node
	for i, l := range lines {
		for open != nil && open.endsAt(lines, i) {
			open.end = i
			open = open.parent
		}
		if l.kind == heading || l.kind == item {
			open = &node{line: l, start: i, end: len(lines), parent: open}
			nodes = append(nodes, open)
		}
	}
	return nodes
}

// endsAt reports whether a line is no longer under a node. Text and code that follow an item without a gap are its own
// even if they are not indented.
func (n *node) endsAt(lines []line, i int) bool {
	l := lines[i]
	isIndented := l.indent > n.indent+1 // one space is a slip
	switch {
	case n.kind == heading:
		return l.kind == heading && l.level <= n.level
	case l.kind == blank || isIndented:
		return false
	case l.kind == heading || l.kind == item:
		return true
	case l.kind == code:
		return n.indent > l.indent && lines[i-1].kind == blank
	default:
		return lines[i-1].kind == blank
	}
}

// titleOf returns the first heading, if it is above all others.
func titleOf(nodes []*node) *node {
	if len(nodes) == 0 || nodes[0].kind != heading || isCalledTask(nodes[0]) {
		return nil
	}
	isPeer := func(n *node) bool { return n.kind == heading && n.level <= nodes[0].level }
	if slices.ContainsFunc(nodes[1:], isPeer) {
		return nil
	}
	return nodes[0]
}

// chooseRule returns the test for the nodes that are tasks, by the clearest sign that the plan has.
func chooseRule(nodes []*node, title *node) func(*node) bool {
	hasSubheading := map[*node]bool{}
	for _, n := range nodes {
		hasSubheading[n.parent] = hasSubheading[n.parent] || n.kind == heading
	}
	isWork := func(n *node) bool { return n != title && !isBackground(n, title) }
	isNumberedHeading := func(n *node) bool { return n.kind == heading && withoutNumber(n.text) != plain(n.text) }

	rules := []func(*node) bool{
		func(n *node) bool { return n.hasBox && isWork(n) || isCalledTask(n) },
		func(n *node) bool { return n.hasBox },
		func(n *node) bool { return isNumberedHeading(n) && !hasSubheading[n] && isWork(n) },
		func(n *node) bool { return n.isNumbered && isWork(n) && isInListOfWork(n, title) },
		func(n *node) bool {
			return n.kind == item && isWork(n) && isInListOfWork(n, title) && !hasSubheading[n.parent]
		},
		func(n *node) bool { return n.kind == heading && !hasSubheading[n] && isWork(n) },
	}
	for _, rule := range rules {
		if slices.ContainsFunc(nodes, rule) {
			return rule
		}
	}
	return func(n *node) bool { return n.kind == item && isWork(n) }
}

// isCalledTask reports whether a node is a heading like "Task 2: Serve orders". The boxes under it are its steps.
func isCalledTask(n *node) bool {
	word, rest := cutWord(strings.ToLower(plain(n.text)))
	return n.kind == heading && (n.hasBox || word == "task" && rest != "" && unicode.IsDigit(rune(rest[0])))
}

// isInListOfWork reports whether an item stands under no heading of its own, or under one like "Steps".
func isInListOfWork(n, title *node) bool {
	if n.parent == nil || n.parent == title {
		return true
	}
	names := []string{"steps", "tasks", "todo", "to do", "plan", "implementation", "implementation steps", "next steps"}
	isTopSection := n.parent.parent == nil || n.parent.parent == title
	return n.parent.kind == heading && isTopSection && slices.Contains(names, Key(n.parent.text))
}

// isBackground reports whether a node is in a section that describes the work, or rules some out. With a box, only the
// second counts.
func isBackground(n, title *node) bool {
	ruledOut := []string{"non goals", "out of scope", "not in scope"}
	describing := []string{
		"context", "background", "overview", "summary", "goal", "goals", "notes", "risks", "assumptions",
		"references", "open questions", "introduction", "motivation", "constraints",
	}
	for above := n; above != nil && above != title; above = above.parent {
		if above.kind != heading {
			continue
		}
		name := Key(above.text)
		if slices.Contains(ruledOut, name) || !n.hasBox && slices.Contains(describing, name) {
			return true
		}
	}
	return false
}

func taskOf(n, title *node, under []line) Task {
	isStruck := strings.HasPrefix(n.text, "~~") && strings.HasSuffix(n.text, "~~")
	isMarked := strings.HasSuffix(n.text, "✅")
	t := Task{Line: n.number, Title: plain(n.text), IsTicked: n.isTicked || isStruck || isMarked}

	var section []string
	for above := n.parent; above != nil && above != title; above = above.parent {
		section = append(section, plain(above.text))
	}
	slices.Reverse(section)
	t.Section = strings.Join(section, " > ")

	margin := -1
	for _, l := range under {
		if l.kind != blank && (margin < 0 || l.indent < margin) {
			margin = l.indent
		}
		if l.hasBox && l.text != "" {
			t.Steps = append(t.Steps, Step{Text: plain(l.text), IsTicked: l.isTicked})
		}
	}
	t.Body = join(under, margin)

	hasOpenStep := slices.ContainsFunc(t.Steps, func(s Step) bool { return !s.IsTicked })
	if !n.hasBox && len(t.Steps) > 0 && !hasOpenStep {
		t.IsTicked = true
	}
	return t
}

// join makes a text of lines, with no run of blank ones outside code.
func join(lines []line, margin int) string {
	var b strings.Builder
	for i, l := range lines {
		if l.kind != blank || i > 0 && lines[i-1].kind != blank {
			b.WriteString(dedent(l.raw, margin) + "\n")
		}
	}
	return strings.TrimRightFunc(strings.TrimLeft(b.String(), "\n"), unicode.IsSpace)
}

// plain drops the emphasis with which a title begins. Stars elsewhere may be a glob's.
func plain(s string) string {
	for _, mark := range []string{"**", "~~"} {
		rest, hasMark := strings.CutPrefix(s, mark)
		if hasMark && strings.Contains(rest, mark) && !strings.HasPrefix(rest, "/") {
			s = strings.Replace(rest, mark, "", 1)
		}
	}
	return strings.TrimSpace(strings.TrimSuffix(s, "✅"))
}

// withoutNumber drops a start like "2.", "2.1", "Step 2:" or "T002".
func withoutNumber(title string) string {
	title = plain(title)
	word, rest := cutWord(title)
	if slices.Contains([]string{"task", "step", "phase"}, strings.ToLower(word)) {
		word, rest = cutWord(rest)
	}

	digits := strings.TrimPrefix(word, "T")
	if rest == "" || !strings.ContainsAny(digits, "0123456789") || strings.Trim(digits, "0123456789.:)") != "" {
		return title
	}
	return rest
}

// Key returns the words of a title, which stay the same if it is renumbered, emphasised or capitalised.
func Key(title string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_`~.,:;!?-–—\"'()", r) }
	words := strings.FieldsFunc(strings.ToLower(withoutNumber(title)), isSeparator)
	return cmp.Or(strings.Join(words, " "), title)
}
