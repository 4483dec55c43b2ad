package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func writeIn(t *testing.T, l *Lane, path, content string) {
	t.Helper()
	if err := fsx.Save(filepath.Join(l.Dir, path), []byte(content)); err != nil {
		t.Fatal(err)
	}
}

// taskAfter gives the tasks of some lanes a status, and returns a new task that links to them.
func taskAfter(
	t *testing.T,
	ws *workspace.Workspace,
	link *record.Field,
	status string,
	lanes ...*Lane,
) *record.Record {
	t.Helper()
	var task *record.Record
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, "Go on")
		for _, l := range lanes {
			prerequisite, err := tx.Load(l.Task)
			if err != nil {
				return err
			}
			tx.Edit(prerequisite).Set(record.Status, status)
			d.Add(link, l.Task)
		}

		var err error
		task, err = tx.Saved(d)
		return err
	})
	return task
}

func TestWhichPrerequisitesALaneIsBuiltOn(t *testing.T) {
	ws := newProject(t)
	first := openNewLane(t, ws)

	for _, tt := range []struct {
		link   *record.Field
		status string
		want   bool
	}{
		{record.After, record.InReview, false},
		{record.After, record.InHumanReview, true},
		{record.SoftAfter, record.InHumanReview, false},
		{record.After, record.Done, true},
		{record.SoftAfter, record.Done, true},
		{record.After, record.Open, false}, // reopened
		{record.After, record.Dropped, false},
	} {
		task := taskAfter(t, ws, tt.link, tt.status, first)
		wstest.View(t, ws, func(tx *store.Tx) error {
			lanes, err := prerequisiteLanes(ws, tx, task)
			if got := len(lanes) == 1; got != tt.want {
				t.Errorf("%s one that is %s: got %t", tt.link.Name, tt.status, got)
			}
			return err
		})
	}
}

func TestAPartIsBuiltOnWhatItsEpicCameAfter(t *testing.T) {
	ws := newProject(t)
	epic := taskAfter(t, ws, record.After, record.Done, openNewLane(t, ws))

	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, "Part")
		d.Set(record.Parent, epic.ID)
		part, err := tx.Saved(d)
		if err != nil {
			return err
		}

		lanes, err := prerequisiteLanes(ws, tx, part)
		if len(lanes) != 1 {
			t.Errorf("it is built on %d lanes", len(lanes))
		}
		return err
	})
}

func TestALaneStartsFromItsPrerequisitesTogether(t *testing.T) {
	ws := newProject(t)
	wstest.WriteFile(t, ws, "uncommitted.txt", "mine\n")
	left := openNewLane(t, ws)
	right := openNewLane(t, ws)
	writeIn(t, left, "left.txt", "left\n")
	writeIn(t, right, "right.txt", "right\n")

	l, err := Open(t.Context(), ws, taskAfter(t, ws, record.After, record.Done, left, right))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{"left.txt": true, "right.txt": true, "uncommitted.txt": false} {
		if got := exists(filepath.Join(l.Dir, file)); got != want {
			t.Errorf("it has %s: %t", file, got)
		}
	}

	writeIn(t, right, "left.txt", "right\n")
	_, err = Open(t.Context(), ws, taskAfter(t, ws, record.After, record.Done, left, right))
	if !fault.Is(err, fault.Conflict) {
		t.Errorf("prerequisites that conflict give %v", err)
	}
}

func TestALandedLaneGoesWithItsCaches(t *testing.T) {
	ws := newProject(t)
	l := openNewLane(t, ws)
	writeIn(t, l, "new.txt", "work\n")
	writeIn(t, l, "node_modules/build.log", "noise\n")
	tip, err := l.Tip(t.Context(), ws)
	if err != nil {
		t.Fatal(err)
	}
	wstest.Git(t, ws, "merge", "--quiet", tip)
	l.Status = record.Landed

	dryRun := ws.Fork()
	dryRun.DryRun = true
	for _, step := range []struct {
		ws       *workspace.Workspace
		wantKept bool
	}{{dryRun, true}, {ws, false}} {
		removal, err := l.Remove(t.Context(), step.ws)
		holds := removal.Unmerged
		hasBranch := wstest.Git(t, ws, "branch", "--list", l.Branch) != ""
		if err != nil || holds != "" || l.Exists() != step.wantKept || hasBranch != step.wantKept {
			t.Errorf("Remove = %q, %v; the folder is kept: %t, and the branch: %t", holds, err, l.Exists(), hasBranch)
		}
	}
}

func TestCatchingUpLeavesConflictsForTheNextWorker(t *testing.T) {
	ws := newProject(t)
	l := openNewLane(t, ws)
	writeIn(t, l, "a.txt", "theirs\n")
	wstest.WriteFile(t, ws, "a.txt", "ours\n")
	wstest.Git(t, ws, "add", "a.txt")
	wstest.Git(t, ws, "commit", "--quiet", "--message=Ours")

	for range 2 { // the second finds the merge under way
		if err := l.CatchUp(t.Context(), ws); err != nil {
			t.Fatal(err)
		}
	}

	data, err := os.ReadFile(filepath.Join(l.Dir, "a.txt"))
	if err != nil || !strings.Contains(string(data), "theirs\n=======\nours\n") {
		t.Errorf("the file has %q, %v", data, err)
	}
}

func TestABrokenLaneNeverStandsForTheUsersWorktree(t *testing.T) {
	ws := newProject(t)
	wstest.WriteFile(t, ws, "uncommitted.txt", "mine\n")
	l := openNewLane(t, ws)
	if err := os.Remove(filepath.Join(l.Dir, ".git")); err != nil {
		t.Fatal(err)
	}

	if _, err := l.Tip(t.Context(), ws); !fault.Is(err, fault.IO) {
		t.Errorf("committing in it gives %v", err)
	}
	if _, err := l.Remove(t.Context(), ws); err == nil || !l.Exists() {
		t.Errorf("removing it gives %v", err)
	}
	if last, err := l.Discard(t.Context(), ws); err != nil || last != l.Base || l.Exists() {
		t.Errorf("discarding it gives %q, %v", last, err)
	}
	if got := wstest.Git(t, ws, "status", "--short", "uncommitted.txt"); got != "?? uncommitted.txt\n" {
		t.Errorf("the user's file has the status %q", got)
	}
}
