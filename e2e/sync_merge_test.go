package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Each row of the merge table, in docs/log.md.
// The third clone gets the two sides in the order of their pushes.
func TestMergeTable(t *testing.T) {
	skipIfShort(t)
	c := newTeam(t, "red", "blue", "third")
	red, blue := c[0], c[1]
	third := c[2]

	type row struct {
		kind       string
		red, blue  []string // commands, in which X and Y are two records
		want       []string // in X, or with a ! not in it
		conflicted bool
		settle     string
	}

	rows := map[string]row{
		"different fields": {
			kind: "task",
			red:  []string{"record update X --set title=Red"},
			blue: []string{"record update X --set priority=0"},
			want: []string{`"title":"Red"`, `"priority":0`},
		},
		"the same field": {
			kind:       "task",
			red:        []string{"record update X --set title=Red"},
			blue:       []string{"record update X --set title=Blue"},
			want:       []string{`"value":"Red"`, `"value":"Blue"`},
			conflicted: true,
			settle:     "record update X --set title=Red",
		},
		"status": {
			kind:       "task",
			red:        []string{"task done X"},
			blue:       []string{"record transition X blocked"},
			want:       []string{`"status":"blocked"`},
			conflicted: true,
			settle:     "record transition X done",
		},
		"a reopening": {
			kind: "task",
			red:  []string{"task done X", "record transition X open"},
			want: []string{`"status":"open"`},
		},
		"tags": {
			kind: "task",
			red:  []string{"record update X --set tags=[]"},
			blue: []string{"record update X --set tags=[]", "record update X --set tags=old"},
			want: []string{`"tags":["old"]`},
		},
		"links": {
			kind: "task",
			red:  []string{"record link X Y", "record unlink X Y"},
			blue: []string{"record link X Y"},
			want: []string{`"type":"related"`},
		},
		"comments": {
			kind: "task",
			red:  []string{"task comment X first"},
			blue: []string{"task comment X second"},
			want: []string{`"body":"first"`, `"body":"second"`},
		},
		"remove and edit": {
			kind:       "task",
			red:        []string{"record remove X"},
			blue:       []string{"record update X --set body=kept"},
			want:       []string{`"status":"removed"`, `"body":"kept"`},
			conflicted: true,
			settle:     "record restore X",
		},
		"rivals": {
			kind:       "fact",
			red:        []string{"remember Red-Y --supersedes Y --tags rival"},
			blue:       []string{"record link X Y --type supersedes"},
			want:       []string{`"status":"active"`, `"status":"superseded"`},
			conflicted: true,
			settle:     "record transition X archived",
		},
		"a ring": {
			kind:       "fact",
			red:        []string{"record link X Y --type supersedes"},
			blue:       []string{"record link Y X --type supersedes"},
			want:       []string{`"status":"active"`, `!"superseded"`},
			conflicted: true,
			settle:     "record unlink X Y --type supersedes",
		},
		"a cycle": {
			kind: "task",
			red:  []string{"record link X Y --type after"},
			blue: []string{"record link Y X --type after"},
			want: []string{`"direction":"out"`, `"direction":"in"`},
		},
		"two claims": {
			kind:       "task",
			red:        []string{"task claim X"},
			blue:       []string{"task claim X"},
			want:       []string{`"field":"claim"`, `"status":"in_progress"`},
			conflicted: true,
			settle:     "task break X",
		},
	}

	for order, pushers := range [][]project{{red, blue}, {blue, red}} {
		var lines string
		ref := func(name, which string) string { return fmt.Sprint(strings.ReplaceAll(name, " ", "-"), order, which) }
		do := func(p project, name string, commands ...string) {
			for _, command := range commands {
				p.ok(strings.Fields(strings.NewReplacer("X", ref(name, "x"), "Y", ref(name, "y")).Replace(command))...)
			}
		}

		for name, r := range rows {
			for _, which := range []string{"x", "y"} {
				lines += fmt.Sprintf(`{"kind":%q,"ref":%q,"title":%[2]q,"tags":["old"]}`+"\n", r.kind, ref(name, which))
			}
		}

		red.write("../rows.jsonl", lines)
		red.ok("import", "jsonl", "../rows.jsonl")
		syncAll(red, blue, third)
		for name, r := range rows {
			do(red, name, r.red...)
			do(blue, name, r.blue...)
		}

		syncAll(pushers[0], third, pushers[1])
		if red.digest() != blue.digest() || red.digest() != third.digest() {
			t.Errorf("order %d: the clones differ", order)
		}

		listed := third.ok("record", "find", "--limit=99").Data.Items
		listed = append(listed, third.ok("record", "find", "--status=removed").Data.Items...)
		for name, r := range rows {
			got := third.ok("record", "get", ref(name, "x"))
			for _, want := range r.want {
				if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(got.whole, absent) == negated {
					t.Errorf("%s, order %d: want %s in %s", name, order, want, got.whole)
				}
			}

			flagged := slices.ContainsFunc(listed, func(i item) bool { return i.ID == got.Data.ID && i.Conflicted })
			if flagged != r.conflicted || (string(got.Data.Conflicts) != "[]") != r.conflicted {
				t.Errorf("%s, order %d: listed as in conflict: %v; %s", name, order, flagged, got.whole)
			}
		}

		third.says(third.ok("start").Data.Brief, "## In conflict", "CONFLICT")
		third.says(third.ok("task", "ready", "--explain", "--limit=99").whole, "is blocked by the cycle")
		for name, r := range rows {
			if r.settle != "" {
				do(third.person(), name, r.settle)
			}
		}

		syncAll(third, red, blue)
		red.healthy()
	}
}

func TestTheLoserOfAClaimIsTold(t *testing.T) {
	c := newTeam(t, "red", "blue")
	id := c[0].ok("task", "add", "Contested", "--paths=a.txt").Data.ID
	syncAll(c...)
	for _, p := range c {
		p.ok("start", id)
	}

	syncAll(c[0].person(), c[1].person())
	var told []string
	for _, p := range c {
		told = append(told, p.ok("record", "get", id).Warnings...)
	}

	if len(told) != 1 || !strings.Contains(told[0], "now holds it instead of you") {
		t.Errorf("told %q", told)
	}

	// Across clones a lease only warns, and a change is not taken for one's own.
	c[0].says(c[0].want(0, c[0].apply(file{Path: "a.txt", Edits: []edit{{"one", "red"}}})).raw, "expect to merge")
	syncAll(c...)
	c[1].says(c[1].want(4, c[1].run("change", "undo", "--author=red")).raw, "in other worktrees")
	c[0].ok("mail", "send", "blue", "Yours")
}

func TestAReleasedClaimEndsNoOther(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("task", "add", "Contested").Data.ID
	syncAll(c...)
	red.ok("task", "claim", id)
	red.ok("task", "release", id)
	blue.ok("task", "claim", id)
	syncAll(c...)

	red.says(red.want(4, red.run("task", "claim", id)).raw, "claimed by blue")
	blue.ok("task", "heartbeat", id)
}

func TestTwoAnswersToOneRequestAreAConflict(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("request", "add", "Drop TLS 1.2?", "--options=yes,no").Data.ID
	syncAll(c...)
	red.person().ok("request", "resolve", id, "yes")
	blue.person().ok("request", "resolve", id, "no")
	syncAll(c...)

	red.says(red.ok("mail", "inbox").raw, "not decided after all", `"total":1`)
	red.says(red.ok("record", "get", id).raw, `"field":"answer"`)
	blue.says(blue.ok("request", "list").raw, id, `"status":"waiting"`)

	blue.person().ok("request", "resolve", id, "no")
	syncAll(blue, red)
	red.says(red.ok("mail", "inbox").raw, "is decided: no", `"total":2`)
	red.says(red.ok("request", "list").raw, `"total":0`)
	red.want(4, red.person().run("request", "resolve", id, "yes"))
}

func TestALostClaimTakesItsLeasesAlong(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("task", "add", "Contested", "--paths=a.txt").Data.ID
	syncAll(c...)
	red.ok("lease", "take", "b.txt")
	red.ok("start", id)
	blue.ok("task", "drop", id)
	blue.ok("sync")
	green := red.as("green")
	green.ok("sync")
	red.says(red.ok("record", "get", id).raw, "was ended in another clone", "it is now dropped")
	green.want(0, green.apply(file{Path: "a.txt", Edits: []edit{{"one", "green"}}}))
	green.want(4, green.run("lease", "take", "b.txt"))
}

func TestAClaimThatComesBackWithinASyncIsTold(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("task", "add", "Dropped by mistake").Data.ID
	syncAll(c...)
	blue.ok("task", "claim", id)
	red.ok("record", "transition", id, "dropped")
	red.ok("record", "transition", id, "open")
	red.ok("sync")
	resume := blue.person().pausedAt("logged:record.transition#1", "sync")
	time.Sleep(pastATurn)
	resume(false)
	told := blue.ok("record", "get", id).Warnings
	if len(told) != 2 || !strings.Contains(told[1], "you hold task "+record.Short(id)+" after all") {
		t.Errorf("told %q", told)
	}
}
