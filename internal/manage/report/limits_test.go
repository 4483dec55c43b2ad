package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestRepeatedBreachesHideNoOther(t *testing.T) {
	by := timeline.Author{Certainty: timeline.Sure, Agents: []timeline.Agent{{Name: "red"}}}
	breaches := slices.Repeat([]timeline.Breach{{Path: "a", By: by}}, maxBreaches)
	found := breachConflicts(append(breaches, timeline.Breach{Path: "b", By: by}))
	if len(found) != 2 {
		t.Errorf("%d conflicts: %v", len(found), found)
	}
}

func fileTask(t *testing.T, ws *workspace.Workspace, title string) {
	t.Helper()
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Create(record.Task).Set(record.Title, title)
		return nil
	})
}

func TestAnAuditFindsWhatItAsksFor(t *testing.T) {
	red := wstest.New(t)
	for _, name := range []string{"Zoë", `a"b`, "<c>"} {
		fileTask(t, wstest.As(red, wstest.Agent(name)), "early")
	}
	breaker := red.Fork()
	breaker.Terms.Action = "task.break"
	fileTask(t, breaker, "broken")
	renewer := red.Fork()
	renewer.Terms.Action = oplog.Renewal
	fileTask(t, renewer, "renewed")
	fileTask(t, red, "late")

	for _, tt := range []struct {
		in   auditInput
		want int
	}{
		{auditInput{}, 5},
		{auditInput{By: "ZOË"}, 1},
		{auditInput{By: `a"b`}, 1},
		{auditInput{By: "<c>"}, 1},
		{auditInput{Action: "Task_Break"}, 1},
		{auditInput{Action: "task"}, 1},
		{auditInput{Action: "tas"}, 0},
		{auditInput{Action: oplog.Renewal}, 1},
		{auditInput{By: "blue"}, 0},
		{auditInput{Overrides: true}, 1},
		{auditInput{Since: "1h"}, 5},
		{auditInput{Since: "2999-01-01"}, 0},
	} {
		wstest.View(t, red, func(tx *store.Tx) error {
			tt.in.Limit = 1
			got, err := audit(&action.Call{Ctx: t.Context(), Workspace: red}, tx, tt.in)
			if err != nil {
				return err
			}

			if got.Total != tt.want || len(got.Items) != min(tt.want, 1) {
				t.Errorf("%+v: %d of %d entries", tt.in, len(got.Items), got.Total)
			}
			return nil
		})
	}
}

func TestOldOpsThatArriveLateHideNothingFromADigest(t *testing.T) {
	ws := wstest.New(t)
	fileTask(t, ws, "recent")
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Now = tx.Now.Add(-48 * time.Hour)
		tx.Create(record.Task).Set(record.Title, "ancient")
		return tx.Seal()
	})

	got, err := showDigest(&action.Call{Ctx: t.Context(), Workspace: ws}, digestInput{Since: "24h"})
	if err != nil || !strings.Contains(got.Markdown, "recent") || strings.Contains(got.Markdown, "ancient") {
		t.Errorf("the error is %v, and the digest:\n%s", err, got.Markdown)
	}
}

func TestTasksWithoutAnEstimateHideNoneWithOne(t *testing.T) {
	ws := wstest.New(t)
	ws.DryRun = true
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range sampleSize + 1 {
			d := tx.Create(record.Task)
			d.Set(record.Title, "task")
			d.Set(record.Status, record.Done)
			if i == 0 {
				d.Set(record.Estimate, "1h")
			}
		}
		if err := tx.Seal(); err != nil {
			return err
		}

		got, err := compareEstimates(&action.Call{Ctx: t.Context(), Workspace: ws}, tx, action.Paging{Limit: 1})
		if got.NeverClaimed != 1 {
			t.Errorf("got %+v", got)
		}
		return err
	})
}

func TestADigestStopsCountingNewRecords(t *testing.T) {
	ws := wstest.New(t)
	fileTask(t, ws, "finished")
	wstest.Update(t, ws, func(tx *store.Tx) error {
		first, err := tx.First(store.Of(record.Task))
		if err != nil {
			return err
		}
		tx.Edit(first).Set(record.Status, record.Done)
		return tx.Seal()
	})
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for range store.CountCap + 1 {
			tx.Create(record.Task).Set(record.Title, "imported")
		}
		return nil
	})

	got, err := showDigest(&action.Call{Ctx: t.Context(), Workspace: ws}, digestInput{Since: "24h"})
	for _, want := range []string{"## Done (1)", "## New tasks (over 1000)", "and over 985 more"} {
		if err != nil || !strings.Contains(got.Markdown, want) {
			t.Errorf("the error is %v, and the digest lacks %q:\n%s", err, want, got.Markdown)
		}
	}
}
