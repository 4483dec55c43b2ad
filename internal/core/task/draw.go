package task

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/text"
)

func drawnTitle(task record.Item) string { return text.Clip(text.Line(task.Title), 100) }

// outline draws a graph as a tree of text.
type outline struct {
	text  strings.Builder
	tasks map[string]record.Item
	below map[string][]branch
	shown map[string]bool
}

// branch is a task as it hangs under another.
type branch struct {
	id    string
	label string // says how, unless it simply waits for the other
}

// drawOutline puts each task under the first one that it waits for or is part of, and names it again under the others.
func drawOutline(nodes []record.Item, edges []edge) string {
	if len(nodes) == 0 {
		return "There is no task to draw.\n"
	}

	o := outline{tasks: map[string]record.Item{}, below: map[string][]branch{}, shown: map[string]bool{}}
	for _, task := range nodes {
		o.tasks[task.ID] = task
	}
	isBelowAnother := map[string]bool{}
	for _, e := range edges {
		above, b := branchOf(e)
		o.below[above] = append(o.below[above], b)
		isBelowAnother[b.id] = true
	}

	for _, task := range nodes {
		if !isBelowAnother[task.ID] {
			o.draw(task.ID, "", "")
		}
	}
	// What is left is in a cycle or hangs under one, and so has no root.
	for _, task := range nodes {
		if !o.shown[task.ID] {
			o.draw(task.ID, "", "")
		}
	}
	return o.text.String()
}

// branchOf says which end of an edge hangs under the other.
func branchOf(e edge) (above string, below branch) {
	switch e.Type {
	case record.Parent.Name:
		return e.To, branch{id: e.From, label: "(part) "}
	case record.SoftAfter.Name:
		return e.From, branch{id: e.To, label: "(soft) "}
	default:
		return e.From, branch{id: e.To}
	}
}

// draw writes a task's line after the prefix, and the lines of the tasks under it after the indent.
func (o *outline) draw(id, prefix, indent string) {
	if o.shown[id] {
		fmt.Fprintf(&o.text, "%s%s (see above)\n", prefix, record.Short(id))
		return
	}
	o.shown[id] = true

	task := o.tasks[id]
	fmt.Fprintf(&o.text, "%s%s [%s] %s\n", prefix, record.Short(id), task.Status, drawnTitle(task))

	branches := o.below[id]
	for i, b := range branches {
		if i < len(branches)-1 {
			o.draw(b.id, indent+"├─ "+b.label, indent+"│  ")
		} else {
			o.draw(b.id, indent+"└─ "+b.label, indent+"   ")
		}
	}
}

func drawMermaid(nodes []record.Item, edges []edge) string {
	var chart strings.Builder
	chart.WriteString("flowchart TD\n")

	nodeNames := map[string]string{}
	for i, task := range nodes {
		nodeNames[task.ID] = "t" + strconv.Itoa(i+1)
		label := fmt.Sprintf("%s %s (%s)", record.Short(task.ID), drawnTitle(task), task.Status)
		fmt.Fprintf(&chart, "  %s[\"%s\"]\n", nodeNames[task.ID], escapeMermaid(label))
	}
	for _, e := range edges {
		fmt.Fprintf(&chart, "  %s %s %s\n", nodeNames[e.From], mermaidArrow(e), nodeNames[e.To])
	}
	return chart.String()
}

func mermaidArrow(e edge) string {
	switch e.Type {
	case record.Parent.Name:
		return "-- part of ---"
	case record.SoftAfter.Name:
		return "-.->"
	default:
		return "-->"
	}
}

// escapeMermaid spells as entity codes all that Mermaid, Markdown or HTML could take for syntax.
func escapeMermaid(label string) string {
	var escaped strings.Builder
	for _, r := range label {
		isSafe := r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) ||
			strings.ContainsRune(" ,.()_-", r)
		if isSafe {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
