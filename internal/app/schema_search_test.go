package app_test

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
)

func TestPlainWordsFindAnAction(t *testing.T) {
	a := app.New()
	found := func(query string) (names []string) {
		list, _ := run(t, a, "schema", `{"query":"`+query+`","limit":5}`).Data.(action.List[app.Described])
		for _, d := range list.Items {
			names = append(names, d.Name)
		}
		return names
	}

	for query, want := range map[string]string{
		"undo my edit":                    "change.undo",
		"who changed this line":           "why",
		"run the tests":                   "test",
		"commit only my work":             "commit",
		"rename a file":                   "change.apply",
		"replace every occurrence":        "change.apply",
		"back up the store":               "export",
		"lock a file":                     "lease.take",
		"send a message to another agent": "mail.send",
		"what should I work on next":      "task.next",
		"get back my overwritten work":    "restore",
		"where is this function defined":  "code.find",
		"save a decision for later":       "remember",
		"close a ticket":                  "task.done",
		"ask a human to decide":           "request.add",
		"who else is working here":        "who",
		"are my dependencies vulnerable?": "deps.check",
	} {
		got := found(query)
		t.Log(query, got)
		if !slices.Contains(got, want) {
			t.Errorf("%q finds %v, and not %s", query, got, want)
		}
	}
	if got := found("the zebra"); len(got) > 0 {
		t.Errorf("words that no action has find %v", got)
	}
}
