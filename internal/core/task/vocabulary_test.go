package task

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestOnlyAnEditedListOfWordsIsEnforced(t *testing.T) {
	ws := newWorkspace(t)
	mustWrite(t, ws, addWord, addWordInput{wordInput: wordInput{Of: typeList, Name: "Spike"}})
	mustWrite(t, ws, archiveWord, wordInput{Of: typeList, Name: "epic"})

	for _, c := range []struct {
		taskType, severity string
		want               fault.Code
	}{
		{"bug", "", ""},
		{"spike", "", ""},
		{"story", "", fault.Invalid},
		{"epic", "", fault.Invalid},
		{"bug", "cosmetic", ""},
	} {
		_, err := write(t, ws, add, addInput{Title: "A task", Type: c.taskType, Severity: c.severity})
		if codeOf(err) != c.want {
			t.Errorf("type %q, severity %q: got %v, want %q", c.taskType, c.severity, err, c.want)
		}
	}
}

func TestWhichStatusAWordMeans(t *testing.T) {
	ws := newWorkspace(t)
	mustWrite(
		t,
		ws,
		addWord,
		addWordInput{wordInput: wordInput{Of: statusList, Name: "Icebox"}, Means: record.Deferred},
	)

	wstest.View(t, ws, func(tx *store.Tx) error {
		for _, c := range []struct {
			given, status, name string
			code                fault.Code
		}{
			{"done", "done", "", ""},
			{"In-Progress", "in_progress", "", ""},
			{"icebox", "deferred", "Icebox", ""},
			{"someday", "", "", fault.Invalid},
		} {
			status, name, err := Status(tx, c.given)
			if status != c.status || name != c.name || codeOf(err) != c.code {
				t.Errorf("got %q, %q, %v; want %+v", status, name, err, c)
			}
		}
		return nil
	})
}
