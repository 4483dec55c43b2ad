package checklist

import (
	"strings"
	"testing"
)

// sketch spells a plan's tasks like "x Section/Title(step, x step)".
func sketch(p Plan) string {
	tick := func(isTicked bool, s string) string {
		if isTicked {
			return "x " + s
		}
		return s
	}

	var tasks []string
	for _, t := range p.Tasks {
		s := strings.TrimPrefix(t.Section+"/"+t.Title, "/")
		var steps []string
		for _, step := range t.Steps {
			steps = append(steps, tick(step.IsTicked, step.Text))
		}
		if len(steps) > 0 {
			s += "(" + strings.Join(steps, ", ") + ")"
		}
		tasks = append(tasks, tick(t.IsTicked, s))
	}
	return strings.Join(tasks, "; ")
}

var plans = []struct{ name, source, want string }{
	{"marks", "- [ ] a\n* [x] b\n+ [X] c\n1. [ ] d\n2) [ ] e\n[ ] f\n-[ ] g\n- [] h", "a; x b; x c; d; e; f; g; h"},
	{"tabs", "- [ ] a\n\t- [x] b\n\t\t- [ ] c\n- [ ] d", "a(x b, c); d"},
	{"two spaces under a number", "1. [ ] a\n  - [ ] b\n2. [ ] c", "a(b); c"},
	{"four spaces", "- [ ] a\n\n    - [ ] b\n\n- [ ] c", "a(b); c"},
	{"all indented", "    - [ ] a\n    - [ ] b", "a; b"},
	{"a slip", "- [ ] a\n - [ ] b", "a; b"},
	{"CRLF", "# P\r\n- [ ] a\r\n  - [x] b\r\n", "a(x b)"},
	{"sections", "# P\n## One\n- [ ] a\n### Deep ###\n- [ ] b\n## Two\n- [ ] c", "One/a; One > Deep/b; Two/c"},
	{"underlined", "P\n===\n\nOne\n---\n- [ ] a", "One/a"},
	{"a plain item as a group", "- Back\n  - [ ] a\n  - [ ] b\n- a remark", "Back/a; Back/b"},
	{"fences", "- [ ] a\n  ````md\n  ```\n- [ ] no\n  ````\n~~~\n# no\n- [ ] no\n~~~\n- [ ] b", "a; b"},
	{"hidden", "---\ntags:\n- [ ] no\n---\n<!--\n- [ ] no\n-->\n- [ ] a\n> - [ ] no", "a"},
	{"a link is no box", "- [x](https://example.com)\n- [ ] a", "a"},
	{"struck", "- [ ] ~~a~~\n- [ ] **b:** c\n- [ ] **/*.go and **/*.md", "x a; b: c; **/*.go and **/*.md"},
	{"ruled out", "# P\n- [ ] a\n## Out of scope\n- [ ] no", "a"},
	{"headings", "# P\n## Context\nwhy\n## a\n- how\n## b\n1. how\n## Risks\n- none", "a; b"},
	{"headings in phases", "# P\n## One\n### a\n### b ✅\n## c", "One/a; x One/b; c"},
	{"numbered headings", "# P\n## Design\n## 1. a\n- how\n## Step 2: b", "1. a; Step 2: b"},
	{"tasks with steps", "# P\n### Task 1: a\n- [x] s\n### Task 2: b\n- [ ] s", "x Task 1: a(x s); Task 2: b(s)"},
	{"steps without boxes", "# P\n## Goals\n- fast\n## Steps\n1. a\n   - how\n2. b\n## Files\n- f", "Steps/a; Steps/b"},
	{"bullets alone", "# P\n- a\n  - how\n- b", "a; b"},
	{"prose alone", "# P\nNothing yet.", ""},
}

func TestPlansAsPeopleWriteThem(t *testing.T) {
	for _, c := range plans {
		plan, err := Parse(c.source)
		if got := sketch(plan); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestNoTextIsLost(t *testing.T) {
	const source = "# Shop\nUse Go.\n\n- [ ] a\n  how\n\n  ```make\n  all:\n  \tgo build\n  ```\n\nNever push.\n"
	plan, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}

	if plan.Title != "Shop" || plan.Notes != "Use Go.\n\nNever push." {
		t.Errorf("title %q, notes %q", plan.Title, plan.Notes)
	}
	if task := plan.Tasks[0]; task.Body != "how\n\n```make\nall:\n\tgo build\n```" || task.Line != 4 {
		t.Errorf("got %+v", task)
	}
}

func TestAFenceThatNeverEndsIsRefused(t *testing.T) {
	_, err := Parse("- [ ] a\n```\n- [ ] b\n")
	if err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range plans {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		plan, _ := Parse(source)
		last := 0
		for _, task := range plan.Tasks {
			if task.Line <= last {
				t.Errorf("line %d comes after line %d", task.Line, last)
			}
			last = task.Line
		}
	})
}
