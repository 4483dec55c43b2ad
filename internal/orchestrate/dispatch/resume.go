package dispatch

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// keepUnended is how long after its start a dispatch that was cut short can be resumed.
const keepUnended = 7 * 24 * time.Hour

// Unended is a dispatch of this worktree's clone that runs, or was cut short. Its assignments cannot tell that: there
// are none while it waits for a limit or for the guards, and they do not say what else it was to do.
type Unended struct {
	Began    time.Time `json:"began"`
	Tasks    []string  `json:"tasks"`
	Worktree string    `json:"worktree"` // whose branch its lanes are for
	Input    runInput  `json:"input"`
	Why      string    `json:"why,omitempty"` // it has stopped by itself, at a budget or a limit

	IsAlive bool `json:"-"`
	queue   queue.Queue
	file    string
}

func (u Unended) lock() supervisor.Lock { return supervisor.Lock(u.file + ".lock") }

// forget may fail, which at worst offers to resume a dispatch that has nothing to do.
func (u Unended) forget() {
	_ = os.Remove(u.file)
	_ = os.Remove(string(u.lock()))
}

// Reviews reports whether it has submitted work reviewed.
func (u Unended) Reviews() bool { return u.Input.Intent == Review || len(u.Input.ReviewBy) > 0 }

// Left returns those of its tasks that it would still work on, review, queue or land.
func (u Unended) Left(tx *store.Tx) ([]record.Item, error) {
	tasks, err := tx.ItemsOf(u.Tasks)
	if err != nil {
		return nil, err
	}

	return slices.DeleteFunc(tasks, func(t record.Item) bool {
		needsWork := (t.Status == record.Open || t.Status == record.InProgress) && u.Input.Intent == Assign
		needsReview := t.Status == record.InReview && u.Reviews()
		return !needsWork && !needsReview && !u.needsQueue(t)
	}), nil
}

// needsQueue reports whether a task that was handed in is yet to join the merge queue, or to land by itself.
func (u Unended) needsQueue(t record.Item) bool {
	_, isQueued := u.queue.Entry(t.ID)
	_, isHeld := u.queue.Hold(t.ID)
	isHandedIn := t.Status == record.InReview || t.Status == record.InHumanReview
	return isHandedIn && !isHeld && (!isQueued || u.Input.Accept)
}

// AllUnended returns them, the latest first.
func AllUnended(ctx context.Context, repo git.Repo) []Unended {
	dir := statedir.Of(repo).Dispatches()
	entries, _ := os.ReadDir(dir) // there may be none

	var all []Unended
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		u := Unended{file: filepath.Join(dir, entry.Name())}
		u.queue, _ = queue.Load(repo)    // one that cannot be read has nothing
		u.IsAlive = u.lock().IsHeld(ctx) // first, since one that ends removes its note before it lets go

		data, err := os.ReadFile(u.file)
		if err == nil && json.Unmarshal(data, &u) == nil {
			all = append(all, u)
		}
	}

	slices.SortFunc(all, func(a, b Unended) int { return b.Began.Compare(a.Began) })
	return all
}

// CanBeResumed reports whether `belay dispatch run --resume` in a worktree would consider it.
func (u Unended) CanBeResumed(repo git.Repo) bool {
	return !u.IsAlive && u.Worktree == repo.Worktree && time.Since(u.Began) < keepUnended
}

// inputToResume returns that of the latest dispatch which was cut short with work left. Where it runs is the caller's
// choice.
func inputToResume(ctx context.Context, ws *workspace.Workspace, given terms) (runInput, error) {
	var in runInput
	err := ws.View(ctx, func(tx *store.Tx) error {
		for _, u := range AllUnended(ctx, ws.Repo) {
			left, err := u.Left(tx)
			if err != nil {
				return err
			}
			if len(left) > 0 && u.CanBeResumed(ws.Repo) {
				in = u.Input
				return nil
			}
		}
		return fault.New(fault.NotFound, "no dispatch in this worktree was cut short with work left").
			WithHint("`belay status` shows what runs, and what needs a person.")
	})

	in.Fresh = false // or else the work so far would be set aside
	in.Detach = given.Detach
	in.Notify = given.Notify
	return in, err
}

// note keeps the request for as long as it has not run to its end. The caller calls end when it returns, with the
// reason if it leaves work that it was asked for.
func (r request) note(ctx context.Context, ws *workspace.Workspace) (end func(leftBecause error), err error) {
	if ws.DryRun || r.Manual || !r.Intent.isExclusive() {
		return func(error) {}, nil
	}

	u := Unended{Began: time.Now().UTC(), Worktree: ws.Repo.Worktree, Input: r.runInput}
	u.file = filepath.Join(statedir.Of(ws.Repo).Dispatches(), store.NewID()+".json")
	u.Input.To = worker.Names(r.workers)
	u.Input.ReviewBy = append([]string{}, worker.Names(r.reviewers)...) // nil would stand for the project's

	err = ws.View(ctx, func(tx *store.Tx) error {
		tasks, err := r.tasks(tx)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			u.Tasks = append(u.Tasks, t.ID)
		}
		return u.takeOver(ctx, ws.Repo, tx)
	})
	if err != nil {
		return nil, err
	}

	unlock, err := u.lockAndWrite(ctx)
	if err != nil {
		return nil, err
	}
	return func(leftBecause error) {
		defer unlock()

		switch {
		case leftBecause != nil:
			u.Why = leftBecause.Error()
			_ = u.write() // or else the note only lacks its reason
		case ctx.Err() == nil: // an interrupt, as at a shutdown, cuts it short too
			u.forget()
		}
	}, nil
}

func (u Unended) write() error {
	data, err := json.Marshal(u)
	if err != nil {
		return err
	}
	return fsx.Save(u.file, data)
}

// lockAndWrite locks the note before anyone can read it.
func (u Unended) lockAndWrite(ctx context.Context) (unlock func(), err error) {
	unlock, err = u.lock().Take(ctx, 0)
	if err != nil {
		return nil, err
	}

	if err := u.write(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// takeOver forgets the dispatches that were cut short, and have left nothing but what this one does.
func (u Unended) takeOver(ctx context.Context, repo git.Repo, tx *store.Tx) error {
	for _, old := range AllUnended(ctx, repo) {
		if old.IsAlive {
			continue
		}
		left, err := old.Left(tx)
		if err != nil {
			return err
		}

		hasOtherWork := slices.ContainsFunc(left, func(t record.Item) bool { return !slices.Contains(u.Tasks, t.ID) })
		if !hasOtherWork || time.Since(old.Began) > keepUnended {
			old.forget()
		}
	}
	return nil
}
