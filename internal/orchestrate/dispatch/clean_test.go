package dispatch

import (
	"os"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

func TestWhichLanesAreInUse(t *testing.T) {
	ws := wstest.New(t)
	active := worktree.Lane{Worktree: "lane", Status: record.Active}
	landed := worktree.Lane{Worktree: "lane", Status: record.Landed}
	own := worktree.Lane{Worktree: ws.Repo.Worktree, Status: record.Landed}

	for _, tt := range []struct {
		lane      worktree.Lane
		task      taskSpec
		hasWorker bool
		want      string
	}{
		{active, taskSpec{title: "idle"}, false, ""},
		{active, taskSpec{title: "done", status: record.Done}, false, ""},
		{active, taskSpec{title: "submitted", status: record.InReview}, false, "it is in review"},
		{active, taskSpec{title: "passed", status: record.InHumanReview}, false, "it is in review"},
		{active, taskSpec{title: "begun", status: record.InProgress}, false, "it is in progress"},
		{active, taskSpec{title: "dispatched"}, true, "a worker has it"},
		{active, taskSpec{title: "claimed", claimedBy: "blue"}, false, "blue works in it"},
		{landed, taskSpec{title: "reopened after it landed", claimedBy: "blue"}, true, ""},
		{own, taskSpec{title: "the caller's", status: record.Done}, false, "you are in it"},
	} {
		withTasks(t, ws, []taskSpec{tt.task}, func(tx *store.Tx, tasks []*record.Record) error {
			tt.lane.Task = tasks[0].ID
			live := []Assignment{{Task: "another"}}
			if tt.hasWorker {
				live = append(live, Assignment{Task: tasks[0].ID})
			}

			got, err := whyInUse(ws.Repo, tx, tt.lane, live)
			if got != tt.want {
				t.Errorf("%s: got %q, want %q", tt.task.title, got, tt.want)
			}
			return err
		})
	}
}

func TestOnlyShelvingRemovesAFolderWithWork(t *testing.T) {
	ws := newProject(t)
	lane := laneWith(t, ws, taskSpec{title: "a"}, "new.txt", "work\n")

	for _, step := range []struct {
		shelve     bool
		want       cleanOutcome
		wantFolder bool
	}{
		{false, "kept", true},
		{true, "shelved", false},
		{true, "kept", false},
	} {
		l := cleanedLane{Lane: *lane, Outcome: laneKept}
		err := l.clean(t.Context(), ws, step.shelve)
		if err != nil || l.Outcome != step.want || l.Exists() != step.wantFolder {
			t.Fatalf("got %+v, %v; want %+v", l, err, step)
		}
	}

	if got := wstest.Git(t, ws, "show", lane.Branch+":new.txt"); got != "work\n" {
		t.Errorf("its branch has %q", got)
	}
}

func TestOnlyOldLogsOfEndedRunsArePruned(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		id       string
		age      time.Duration
		wantKept bool
	}{
		{"recent", time.Minute, true},
		{"old", 2 * time.Hour, false},
		{"live", 2 * time.Hour, true},
	} {
		dir := string(statedir.Of(ws.Repo).Run(tt.id))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(dir, time.Time{}, time.Now().Add(-tt.age)); err != nil {
			t.Fatal(err)
		}

		pruneLogs(ws.Repo, time.Hour, []Assignment{{Item: record.Item{ID: "live"}}})
		if _, err := os.Stat(dir); (err == nil) != tt.wantKept {
			t.Errorf("the log of the %s run is kept: %t", tt.id, err == nil)
		}
	}
}
