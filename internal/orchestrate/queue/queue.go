// Package queue is the merge queue: work that has passed, as a straight line of commits apart from the user's branch.
//
// Each task is one commit. The guards have passed on the line's tip, so new lanes start from there. A queue is one file,
// which is replaced as a whole under the landing lock, and a ref that keeps its commits. All in it follows from the
// lanes, so a process that dies loses only the tests that it was running.
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Queue is the work that waits to land on one branch.
type Queue struct {
	Branch  string  `json:"branch"`
	Entries []Entry `json:"entries"` // in the order of their commits
	Held    []Hold  `json:"held"`

	// Landing is saved before the user's branch moves to it, so that a landing which is killed is not made twice.
	Landing *Entry `json:"landing,omitempty"`
}

// Tested says what the guards have seen of a commit.
type Tested string

// What the guards have seen. Before they have run, it is "".
const (
	Alone   Tested = "alone"    // they passed on exactly its files
	InBatch Tested = "in_batch" // they passed on a later commit, which has its work
	NoGuard Tested = "no_guard" // none applies to it
)

// Entry is a task's commit in the queue.
type Entry struct {
	Task   string         `json:"task"`
	Lane   string         `json:"lane"`
	Commit string         `json:"commit"`
	Parent string         `json:"parent"` // the same as Commit if the task adds nothing
	Tested Tested         `json:"tested"`
	Checks []check.Result `json:"checks,omitempty"`

	// What it was made from. While these stay the same, so do its commit and its test.
	Source     Source `json:"source"`
	ParentTree string `json:"parent_tree"`
	Tree       string `json:"tree"`
	Policy     string `json:"policy"`   // a digest of the checks
	Identity   string `json:"identity"` // a digest of its message, and of who commits

	guards []config.Check // that are due on it, unless it is proven
}

// IsProven reports whether no guard has anything more to say of the commit.
func (e Entry) IsProven() bool { return e.Tested == Alone || e.Tested == NoGuard }

// Source is a lane's own work: the step from one commit to another.
type Source struct {
	Start  string `json:"start"`
	Tip    string `json:"tip"`
	Digest string `json:"digest,omitempty"` // of its review
}

// Hold is a task that the queue could not take.
type Hold struct {
	Task     string `json:"task"`
	Lane     string `json:"lane"`
	Reason   string `json:"reason"`             // one line
	Evidence string `json:"evidence,omitempty"` // such as a guard's output
	Review   string `json:"review,omitempty"`   // the task's last round; a later one ends the hold

	IsMendable bool `json:"mendable,omitempty"` // by a worker, in the lane
}

// Ref names the tip of a branch's queue.
func Ref(branch string) string { return "refs/belay/queue/" + url.PathEscape(branch) }

// Current returns the queue of the caller's branch, without the tasks that have since landed, been sent back or been
// handed in anew. It starts no process.
func Current(ws *workspace.Workspace, tx *store.Tx) (Queue, error) {
	stored, err := Load(ws.Repo)
	if err != nil {
		return Queue{}, err
	}

	q := Queue{Branch: stored.Branch}
	for _, e := range stored.Entries {
		t, err := taskOfLane(ws, tx, e.Task, e.Lane)
		if err != nil {
			return Queue{}, err
		}
		if t != nil && (t.IsInReview() || t.Standing() == record.Done) {
			q.Entries = append(q.Entries, e)
		}
	}
	for _, h := range stored.Held {
		t, err := taskOfLane(ws, tx, h.Task, h.Lane)
		if err != nil {
			return Queue{}, err
		}
		if t != nil && t.Standing() != record.Dropped && t.Get(record.LastReview) == h.Review {
			q.Held = append(q.Held, h)
		}
	}
	return q, nil
}

// taskOfLane returns a task if a lane is still its own, or else nil.
func taskOfLane(ws *workspace.Workspace, tx *store.Tx, task, laneID string) (*record.Record, error) {
	lane, err := worktree.Of(ws, tx, task)
	if err != nil || lane == nil || lane.ID != laneID {
		return nil, err
	}
	return tx.Load(task)
}

// Load returns the queue of a worktree's branch as it was last saved.
func Load(repo git.Repo) (Queue, error) {
	q := Queue{Branch: repo.Branch()}
	name := statedir.Of(repo).MergeQueue(q.Branch)
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return q, nil
	}
	if err != nil {
		return Queue{}, err
	}

	if err := json.Unmarshal(data, &q); err != nil {
		return Queue{}, fault.New(fault.IO, "the merge queue in %s cannot be read: %v", name, err).
			WithHint("Delete that file. The queue is then made again from the lanes.")
	}
	return q, nil
}

// Save replaces the stored queue. The caller holds the landing lock.
func (q Queue) Save(ctx context.Context, repo git.Repo) error {
	if err := repo.SetRef(ctx, Ref(q.Branch), q.Tip()); err != nil {
		return err
	}
	data, err := json.Marshal(q)
	if err != nil {
		return err
	}
	return fsx.Save(statedir.Of(repo).MergeQueue(q.Branch), data)
}

// Tip returns the last commit, or "" if the queue is empty.
func (q Queue) Tip() string {
	if len(q.Entries) == 0 {
		return ""
	}
	return q.Entries[len(q.Entries)-1].Commit
}

// Entry returns a task's entry, if it has one.
func (q Queue) Entry(task string) (Entry, bool) {
	i := slices.IndexFunc(q.Entries, func(e Entry) bool { return e.Task == task })
	if i < 0 {
		return Entry{}, false
	}
	return q.Entries[i], true
}

// Hold returns why a task is held, if it is.
func (q Queue) Hold(task string) (Hold, bool) {
	i := slices.IndexFunc(q.Held, func(h Hold) bool { return h.Task == task })
	if i < 0 {
		return Hold{}, false
	}
	return q.Held[i], true
}

// Remove forgets a task, whether it has an entry or is held.
func (q *Queue) Remove(task string) {
	q.Entries = slices.DeleteFunc(slices.Clone(q.Entries), func(e Entry) bool { return e.Task == task })
	q.Held = slices.DeleteFunc(slices.Clone(q.Held), func(h Hold) bool { return h.Task == task })
}
