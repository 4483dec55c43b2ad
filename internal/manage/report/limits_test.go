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

func TestAnAuditParsesOnlyWhatItMayTake(t *testing.T) {
	red := wstest.New(t)
	for _, name := range []string{"Zoë", `a"b`, "<c>"} {
		fileTask(t, wstest.As(red, wstest.Agent(name)), "early")
	}
	breaker := red.Fork()
	breaker.Terms.Action = "task.break"
	fileTask(t, breaker, "broken")
	fileTask(t, red, "late")

	for _, tt := range []struct {
		in               auditInput
		want, wantParsed int // the op with < in it is parsed unless it is too old
	}{
		{auditInput{}, 5, 5},
		{auditInput{By: "ZOË"}, 1, 2},
		{auditInput{By: `a"b`}, 1, 5},
		{auditInput{By: "<c>"}, 1, 1},
		{auditInput{Action: "Task_Break"}, 1, 2},
		{auditInput{Overrides: true}, 1, 2},
		{auditInput{Since: "1h"}, 5, 5},
		{auditInput{Since: "2999-01-01"}, 0, 0},
	} {
		wstest.View(t, red, func(tx *store.Tx) error {
			tt.in.Limit = 1
			got, err := audit(&action.Call{Ctx: t.Context(), Workspace: red}, tx, tt.in)
			if err != nil {
				return err
			}

			parsed := 0
			err = tx.BackAmong("", tt.in.filter(tx.Now).mayTake, func(*oplog.Op) bool {
				parsed++
				return false
			})
			if got.Total != tt.want || len(got.Items) != min(tt.want, 1) || parsed > tt.wantParsed {
				t.Errorf("%+v: %d entries, of %d ops that were parsed", tt.in, got.Total, parsed)
			}
			return err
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
