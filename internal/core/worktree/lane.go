package worktree

import (
	"context"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Prefix starts the name of each lane's branch.
const Prefix = "belay/"

// Lane is a task's branch and worktree in the caller's clone.
type Lane struct {
	ID       string `json:"id"`
	Task     string `json:"task"`
	Branch   string `json:"branch"`
	Dir      string `json:"worktree"`
	Onto     string `json:"onto"` // the branch that it is to land on
	Base     string `json:"-"`    // the commit that it was made from
	Worktree string `json:"-"`    // git's name for it
	Status   string `json:"-"`
	Commit   string `json:"-"` // as which it has landed
}

// Lanes returns the lanes of the caller's clone that have one of some statuses, or all of them, oldest first.
func Lanes(ws *workspace.Workspace, tx *store.Tx, statuses ...string) ([]Lane, error) {
	return find(ws, tx, store.Of(record.Lane, statuses...))
}

// Of returns a task's lane that has neither landed nor been discarded, or nil.
func Of(ws *workspace.Workspace, tx *store.Tx, task string) (*Lane, error) {
	lanes, err := find(ws, tx, activeLanesOf(task))
	if err != nil || len(lanes) == 0 {
		return nil, err
	}
	return &lanes[0], nil
}

func find(ws *workspace.Workspace, tx *store.Tx, q store.Query) ([]Lane, error) {
	records, err := tx.Records(q)
	if err != nil {
		return nil, err
	}

	var lanes []Lane
	for _, r := range records {
		name := r.Get(record.Worktree)
		leadsElsewhere := name != filepath.Base(name)
		if r.Get(record.Clone) != ws.Clone || leadsElsewhere {
			continue
		}
		lanes = append(lanes, Lane{
			ID:       r.ID,
			Task:     r.Get(record.ForTask),
			Branch:   r.Get(record.Branch),
			Dir:      Place(ws.Repo, name),
			Onto:     r.Get(record.Onto),
			Base:     r.Get(record.Base),
			Worktree: name,
			Status:   r.Standing(),
			Commit:   r.Get(record.Commit),
		})
	}
	return lanes, nil
}

// End marks a lane as landed with a commit, or as discarded. Its branch and its worktree stay.
func (l Lane) End(tx *store.Tx, status, commit string) error {
	r, err := tx.Load(l.ID)
	if err != nil {
		return err
	}

	d := tx.Edit(r)
	d.Set(record.Status, status)
	d.Set(record.Commit, commit)
	return nil
}

// SetAside discards a task's lane, if it has one, so that its next starts anew.
func SetAside(ws *workspace.Workspace, tx *store.Tx, task string) error {
	l, err := Of(ws, tx, task)
	if err != nil || l == nil {
		return err
	}
	return l.End(tx, record.Discarded, "")
}

// Exists reports whether the lane has a folder.
func (l Lane) Exists() bool { return exists(l.Dir) }

// Repo returns the lane's worktree. Git run in a broken one would find the user's own, above it, so nothing else may
// hand it out.
func (l Lane) Repo(ws *workspace.Workspace) (git.Repo, error) {
	if !l.Exists() {
		return git.Repo{}, fault.New(fault.IO, "the worktree %s is gone", l.Dir).
			WithHint("Its commits are on the branch %s.", l.Branch)
	}

	repo, err := git.Find(l.Dir)
	if err != nil || repo.CommonDir != ws.Repo.CommonDir || repo.Worktree != l.Worktree {
		return git.Repo{}, fault.New(fault.IO, "the worktree %s is broken: git no longer knows it as one", l.Dir).
			WithHint("Its files are untouched. `git worktree repair` mends it.")
	}
	if repo.Branch() != l.Branch {
		return git.Repo{}, fault.New(fault.IO, "the worktree %s has left its branch %s", l.Dir, l.Branch).
			WithHint("Bring its work back to that branch.")
	}
	return repo, nil
}

// Head returns the last commit of the lane's branch.
func (l Lane) Head(ctx context.Context, repo git.Repo) (string, error) {
	return repo.Commit(ctx, branchRef(l.Branch))
}

// Tip commits whatever the lane's worktree holds beyond its branch, and returns the branch's last commit. A dry run
// makes that commit without moving the branch.
func (l Lane) Tip(ctx context.Context, ws *workspace.Workspace) (string, error) {
	if !l.Exists() {
		return l.Head(ctx, ws.Repo)
	}
	repo, err := l.Repo(ws)
	if err != nil {
		return "", err
	}

	message := "Work on task " + record.Short(l.Task)
	if ws.DryRun {
		return repo.Snapshot(ctx, ws.Caller.Name, message)
	}
	return repo.CommitAll(ctx, ws.Caller.Name, message)
}

// SignedTip is Tip for work that is about to join a commit. If the user signs, the branch's commits that this lacks get
// a signature where they have none. That gives them new ids, so it comes before another lane is built on them.
func (l Lane) SignedTip(ctx context.Context, ws *workspace.Workspace, joins string) (string, error) {
	tip, err := l.Tip(ctx, ws)
	if err != nil || ws.DryRun {
		return tip, err
	}
	signs, err := ws.Repo.Signs(ctx)
	if err != nil || !signs {
		return tip, err
	}

	signed, err := ws.Repo.Signed(ctx, tip, joins, Prefix, ws.Caller.Name)
	if err != nil || signed == tip {
		return signed, err
	}
	return signed, ws.Repo.MoveBranch(ctx, l.Branch, tip, signed)
}

func branchRef(branch string) string { return "refs/heads/" + branch }
