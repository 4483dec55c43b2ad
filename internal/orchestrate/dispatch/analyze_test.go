package dispatch

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// standingOf says where a task is in an analysis, and why.
func standingOf(a analysis, id string) string {
	if slices.Contains(a.Parallel, id) {
		return "starts"
	}

	groups := map[string][]taskState{
		"later": a.Ready, "running": a.Running, "blocked": a.Blocked, "in review": a.InReview, "finished": a.Finished,
	}
	for name, group := range groups {
		for _, state := range group {
			if state.ID == id {
				return withDetail(name, state.Why)
			}
		}
	}
	return "nowhere"
}

func TestWhereATaskStands(t *testing.T) {
	ws := wstest.New(t)
	hard := taskSpec{title: "b", hardAfter: "a"}
	soft := taskSpec{title: "b", softAfter: "a"}

	for _, tt := range []struct {
		name  string
		tasks []taskSpec // of which the last is asked about
		want  string
	}{
		{"open", []taskSpec{{title: "a"}}, "starts"},
		{"begun, and held by nobody", []taskSpec{{title: "a", status: record.InProgress}}, "starts"},
		{"claimed", []taskSpec{{title: "a", claimedBy: "blue"}}, "running: held by blue"},
		{"blocked", []taskSpec{{title: "a", status: record.Blocked}}, "blocked: is blocked"},
		{"submitted", []taskSpec{{title: "a", status: record.InReview}}, "in review: waits for a reviewer"},
		{"passed", []taskSpec{{title: "a", status: record.InHumanReview}}, "in review: waits for a person"},
		{"done in a lane", []taskSpec{{title: "a", status: record.Done, hasLane: true}}, "finished: not landed yet"},
		{"dropped in a lane", []taskSpec{{title: "a", status: record.Dropped, hasLane: true}}, "finished"},

		{"hard after an open task", []taskSpec{{title: "a"}, hard}, `blocked: waits for a "a", open`},
		{"hard after a done task", []taskSpec{{title: "a", status: record.Done}, hard}, "starts"},
		{
			"hard after a lane that is not judged yet",
			[]taskSpec{{title: "a", status: record.InReview, hasLane: true}, hard},
			`blocked: waits for a "a", in_review`,
		},
		{
			"hard after a lane that has passed",
			[]taskSpec{{title: "a", status: record.InHumanReview, hasLane: true}, hard},
			"starts",
		},
		{
			"hard after a pass with no lane to start from",
			[]taskSpec{{title: "a", status: record.InHumanReview}, hard},
			`blocked: waits for a "a", in_human_review`,
		},

		{"softly after one that is about to run", []taskSpec{{title: "a"}, soft}, "later: softly after a"},
		{"softly after one that runs", []taskSpec{{title: "a", claimedBy: "blue"}, soft}, "later: softly after a"},
		{"softly after a blocked one", []taskSpec{{title: "a", status: record.Blocked}, soft}, "starts"},
		{"softly after one that waits", []taskSpec{{title: "z"}, {title: "a", hardAfter: "z"}, soft}, "starts"},

		{"scopes apart", []taskSpec{{title: "a", scope: "db"}, {title: "b", scope: "dbx"}}, "starts"},
		{"one scope", []taskSpec{{title: "a", scope: "db"}, {title: "b", scope: "db"}}, "later: overlaps a in db"},
		{
			"a scope inside that of one that runs",
			[]taskSpec{{title: "a", scope: "db", claimedBy: "blue"}, {title: "b", scope: "api db/x.sql"}},
			"later: overlaps a in db/x.sql",
		},
		{"no scope", []taskSpec{{title: "a", scope: "db"}, {title: "b"}}, "starts"},
		{
			"one that is held back holds back no other",
			[]taskSpec{{title: "a", scope: "db"}, {title: "b", scope: "db api"}, {title: "c", scope: "api"}},
			"starts",
		},
	} {
		withTasks(t, ws, tt.tasks, func(tx *store.Tx, tasks []*record.Record) error {
			a, err := groupTasks(t.Context(), ws, tx, tasks, everyTask)
			got := byTitle(standingOf(a, tasks[len(tasks)-1].ID), tasks)
			if got != tt.want {
				t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
			}
			return err
		})
	}
}

func TestAMissionHoldsItsTaskUntilItEnds(t *testing.T) {
	ws := wstest.New(t)
	for status, wantHeld := range map[string]bool{
		record.Running: true, record.Blocked: true, record.Failed: false, record.Cancelled: false,
	} {
		withTasks(t, ws, []taskSpec{{title: "a"}}, func(tx *store.Tx, tasks []*record.Record) error {
			mission := tx.Create(record.Mission)
			mission.Set(record.Title, "A goal")
			mission.Set(record.Status, status)
			mission.Set(record.ForTask, tasks[0].ID)

			d := tx.Edit(tasks[0])
			d.Add(record.Related, mission.Base.ID)
			task, err := tx.Saved(d)
			if err != nil {
				return err
			}

			a, err := groupTasks(t.Context(), ws, tx, []*record.Record{task}, everyTask)
			if isHeld := len(a.Running) == 1; isHeld != wantHeld {
				t.Errorf("the task of a mission that is %s: %s", status, standingOf(a, task.ID))
			}
			return err
		})
	}
}

func everyTask(*record.Record) bool { return true }
