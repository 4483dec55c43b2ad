package task

import (
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestAGraphIsDrawnAsAnOutline(t *testing.T) {
	nodes := []record.Item{
		{ID: "a", Status: "done", Title: "A"},
		{ID: "b", Status: "open", Title: "B"},
		{ID: "c", Status: "open", Title: "C"},
	}

	for _, c := range []struct {
		edges []edge
		want  string
	}{
		{nil, "a [done] A\nb [open] B\nc [open] C\n"},
		{
			[]edge{{"a", "b", "after"}, {"b", "c", "soft_after"}, {"c", "a", "parent"}},
			"a [done] A\n├─ b [open] B\n│  └─ (soft) c [open] C\n└─ (part) c (see above)\n",
		},
		{
			[]edge{{"a", "b", "after"}, {"b", "a", "after"}},
			"c [open] C\na [done] A\n└─ b [open] B\n   └─ a (see above)\n",
		},
	} {
		if got := drawOutline(nodes, c.edges); got != c.want {
			t.Errorf("got\n%swant\n%s", got, c.want)
		}
	}
}

func TestATitleIsNotTakenForMermaidSyntax(t *testing.T) {
	for title, want := range map[string]string{
		"Größe (2), a_b-c.": "Größe (2), a_b-c.",
		`say "hi"]`:         "say #34;hi#34;#93;",
		"<b>#1;":            "#60;b#62;#35;1#59;",
	} {
		if got := escapeMermaid(title); got != want {
			t.Errorf("%q: got %q, want %q", title, got, want)
		}
	}
}
