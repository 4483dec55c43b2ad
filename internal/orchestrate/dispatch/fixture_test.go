package dispatch

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// taskSpec is a task that a test starts with. It names other tasks by their titles, and those must come before it.
type taskSpec struct {
	title     string
	status    string // open by default
	scope     string
	hardAfter string
	softAfter string
	parent    string
	step      string
	rank      int
	claimedBy string
	hasLane   bool // as a record, with nothing in git
}

func addTasks(t *testing.T, ws *workspace.Workspace, tx *store.Tx, specs ...taskSpec) []*record.Record {
	t.Helper()
	ids := map[string]string{}

	var tasks []*record.Record
	for _, s := range specs {
		d := tx.Create(record.Task)
		ids[s.title] = d.Base.ID
		d.Set(record.Title, s.title)
		d.Set(record.Status, cmp.Or(s.status, record.Open))
		d.Add(record.Paths, strings.Fields(s.scope)...)
		d.Add(record.After, ids[s.hardAfter])
		d.Add(record.SoftAfter, ids[s.softAfter])
		d.Set(record.Parent, ids[s.parent])
		d.Add(record.Steps, s.step)
		if s.rank > 0 {
			d.Set(record.Rank, strconv.Itoa(s.rank))
		}
		if s.claimedBy != "" {
			d.Hold(wstest.Agent(s.claimedBy).Actor, tx.Now, time.Hour)
		}
		if s.hasLane {
			lane := tx.Create(record.Lane)
			lane.Set(record.Title, s.title)
			lane.Set(record.ForTask, d.Base.ID)
			lane.Set(record.Worktree, s.title)
			lane.Set(record.Clone, ws.Clone)
		}

		r, err := tx.Saved(d)
		if err != nil {
			t.Fatal(err)
		}
		tasks = append(tasks, r)
	}
	return tasks
}

// withTasks runs a test in a transaction that is rolled back, so that a table's rows can share one store.
func withTasks(t *testing.T, ws *workspace.Workspace, specs []taskSpec, test func(*store.Tx, []*record.Record) error) {
	t.Helper()
	dryRun := ws.Fork()
	dryRun.DryRun = true
	wstest.Update(t, dryRun, func(tx *store.Tx) error { return test(tx, addTasks(t, ws, tx, specs...)) })
}

func saveTask(t *testing.T, ws *workspace.Workspace, spec taskSpec) *record.Record {
	t.Helper()
	var task *record.Record
	wstest.Update(t, ws, func(tx *store.Tx) error {
		task = addTasks(t, ws, tx, spec)[0]
		return nil
	})
	return task
}

// byTitle puts the tasks' titles in the place of their short ids.
func byTitle(message string, tasks []*record.Record) string {
	for _, task := range tasks {
		message = strings.ReplaceAll(message, record.Short(task.ID), task.Get(record.Title))
	}
	return message
}

// assignNewTask offers a new task to the worker "fast", and starts nothing.
func assignNewTask(t *testing.T, ws *workspace.Workspace, intent Intent) Assignment {
	t.Helper()
	var a Assignment
	wstest.Update(t, ws, func(tx *store.Tx) error {
		task := addTasks(t, ws, tx, taskSpec{title: "task", hasLane: true})[0]
		j := job{intent: intent, task: task, worker: workersNamed("fast")[0], order: order{Timeout: time.Hour}}

		var err error
		a, err = j.write(ws, tx)
		return err
	})
	return a
}

func workersNamed(names ...string) []worker.Worker {
	var workers []worker.Worker
	for _, name := range names {
		workers = append(workers, worker.Worker{Worker: config.Worker{Name: name, Model: name}})
	}
	return workers
}

// newProject returns a workspace whose one commit has the file a.txt.
func newProject(t *testing.T) *workspace.Workspace {
	t.Helper()
	ws := wstest.New(t)
	commitFile(t, ws, "a.txt", lines("1 2 3 4 5"))
	return ws
}

func lines(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func commitFile(t *testing.T, ws *workspace.Workspace, path, content string) {
	t.Helper()
	wstest.WriteFile(t, ws, path, content)
	wstest.Git(t, ws, "add", path)
	wstest.Git(t, ws, "commit", "--quiet", "--message=Write "+path)
}

// laneWith makes a task, and a lane in which a file is written and not committed.
func laneWith(t *testing.T, ws *workspace.Workspace, spec taskSpec, path, content string) *worktree.Lane {
	t.Helper()
	lane, err := worktree.Open(t.Context(), ws, saveTask(t, ws, spec))
	if err != nil {
		t.Fatal(err)
	}
	if err := fsx.Save(filepath.Join(lane.Dir, path), []byte(content)); err != nil {
		t.Fatal(err)
	}
	return lane
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
