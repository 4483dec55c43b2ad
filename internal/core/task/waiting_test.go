package task

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func readyTitles(t *testing.T, ws *workspace.Workspace) []string {
	var titles []string
	for _, item := range mustWrite(t, ws, ready, readyInput{}).Items {
		titles = append(titles, item.Title)
	}
	return titles
}

func TestAnEpicAndItsPartsWaitForEachOther(t *testing.T) {
	ws := newWorkspace(t)
	id := map[string]string{"": ""}
	for _, task := range [][2]string{{"other", ""}, {"epic", ""}, {"story", "epic"}, {"leaf", "story"}} {
		id[task[0]] = mustWrite(t, ws, add, addInput{Title: task[0], Priority: 2, Parent: id[task[1]]}).ID
	}

	status, after, parent := record.Status.Given, record.After.Given, record.Parent.Given
	for i, step := range []struct {
		task    string
		value   record.Value
		refusal fault.Code
		want    []string
	}{
		{"epic", status(record.Deferred), "", []string{"other"}},
		{"epic", status(record.Blocked), "", []string{"other"}},
		{"epic", status(record.Dropped), "", []string{"other"}},
		{"epic", status(record.Open), "", []string{"other", "leaf"}},
		{"leaf", after(id["epic"]), fault.Invalid, []string{"other", "leaf"}},
		{"epic", after(id["leaf"]), "", []string{"other", "leaf"}},
		{"epic", after(id["other"]), "", []string{"other"}},
		{"other", after(id["leaf"]), fault.Invalid, []string{"other"}},
		{"other", parent(id["story"]), "", []string{"other", "leaf"}},
		{"other", parent(), "", []string{"other"}},
		{"other", status(record.Done), "", []string{"leaf"}},
		{"leaf", status(record.Done), "", []string{"story"}},
		{"story", record.Removed.Given("true"), "", []string{"epic"}},
		{"story", record.Removed.Given(), "", []string{"story"}},
		{"epic", status(record.Done), "", []string{"story"}},
	} {
		err := ws.Update(t.Context(), func(tx *store.Tx) error {
			task, err := tx.Load(id[step.task])
			if err != nil {
				return err
			}
			tx.Edit(task).Replace(step.value.Field, step.value.Values...)
			return nil
		})
		if got := readyTitles(t, ws); codeOf(err) != step.refusal || !slices.Equal(got, step.want) {
			t.Fatalf("step %d: ready are %v, with the error %v; want %v", i, got, err, step.want)
		}
	}

	wstest.View(t, ws, func(tx *store.Tx) error {
		same, err := tx.MatchesLog(t.Context())
		if !same {
			t.Error("a replay gives another queue")
		}
		return err
	})
}

func TestATaskAndItsPartsWaitUntilTheirTime(t *testing.T) {
	ws := newWorkspace(t)
	epic := addTask(t, ws, "epic")
	part := mustWrite(t, ws, add, addInput{Title: "part", Parent: epic}).ID
	until := time.Now().Add(time.Hour)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		task, err := tx.Load(epic)
		if err == nil {
			tx.Edit(task).Set(record.NotBefore, until.UTC().Format(time.RFC3339Nano))
		}
		return err
	})

	for _, id := range []string{epic, part} {
		if err := claimTask(t, ws, id); err == nil || !strings.Contains(err.Error(), "is put off until") {
			t.Errorf("a claim: %v", err)
		}
	}
	for wait, want := range map[time.Duration]int{-time.Second: 0, 0: 1} {
		wstest.View(t, ws, func(tx *store.Tx) error {
			tx.Now = until.Add(wait)
			ids, err := tx.IDs(Ready(tx))
			if len(ids) != want {
				t.Errorf("%s from its time, %d are ready", wait, len(ids))
			}
			return err
		})
	}

	mustWrite(t, ws, reopen, moveInput{ID: epic})
	if got := readyTitles(t, ws); !slices.Equal(got, []string{"part"}) {
		t.Errorf("once it is reopened, %v are ready", got)
	}
}
