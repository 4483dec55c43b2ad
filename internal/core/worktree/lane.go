// Package worktree gives a task a branch and a worktree of its own, and takes them away once nothing is lost by that.
package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Folder holds the worktrees, under the main one. Git ignores it.
const Folder = ".belay/worktrees"

// Prefix starts the name of each lane's branch.
const Prefix = "belay/"

// Lane is a task's branch and worktree in the caller's clone.
type Lane struct {
	ID       string `json:"id"`
	Task     string `json:"task"`
	Branch   string `json:"branch"`
	Dir      string `json:"worktree"`
	Onto     string `json:"onto"`
	Base     string `json:"-"`
	Worktree string `json:"-"` // git's name for it
	Status   string `json:"-"`
}

// Place returns the folder for a worktree of this name.
func Place(repo git.Repo, name string) string {
	if main, ok := repo.Sibling(git.MainWorktree); ok {
		return filepath.Join(main.Path(Folder), name)
	}
	return filepath.Join(statedir.Of(repo).Worktrees(), name) // the repository is bare
}

// Find returns the lanes of the caller's clone that a query selects.
func Find(ws *workspace.Workspace, tx *store.Tx, q store.Query) (lanes []Lane, err error) {
	records, err := tx.Records(q)
	for _, r := range records {
		if name := r.Get(record.Worktree); r.Get(record.Clone) == ws.Clone && name == filepath.Base(name) {
			lanes = append(lanes, Lane{r.ID, r.Get(record.ForTask), r.Get(record.Branch), Place(ws.Repo, name), r.Get(record.Onto), r.Get(record.Base), name, r.Standing()})
		}
	}
	return lanes, err
}

// Of returns a task's lane that has neither landed nor been discarded, or nil.
func Of(ws *workspace.Workspace, tx *store.Tx, task string) (*Lane, error) {
	lanes, err := Find(ws, tx, store.Belonging(task, record.Lane).And("status = ?", record.Active))
	if len(lanes) == 0 {
		return nil, err
	}
	return &lanes[0], err
}

// End marks a lane as landed with a commit, or as discarded. Its branch and its worktree stay.
func (l Lane) End(tx *store.Tx, status, commit string) error {
	r, err := tx.Load(l.ID)
	if err == nil {
		tx.Edit(r).Set(record.Status, status)
		tx.Edit(r).Set(record.Commit, commit)
	}
	return err
}

// SetAside discards a task's lane, if it has one, so that its next starts anew.
func SetAside(ws *workspace.Workspace, tx *store.Tx, task string) error {
	l, err := Of(ws, tx, task)
	if l == nil {
		return err
	}
	return l.End(tx, record.Discarded, "")
}

// Exists reports whether the lane has a folder.
func (l Lane) Exists() bool {
	_, err := os.Lstat(l.Dir)
	return err == nil
}

// Repo returns the lane's worktree. Git run in a broken one would find the user's own, above it, so nothing else may hand it out.
func (l Lane) Repo(ws *workspace.Workspace) (git.Repo, error) {
	repo, err := git.Find(l.Dir)
	switch {
	case !l.Exists():
		return git.Repo{}, fault.New(fault.IO, "the worktree %s is gone", l.Dir).WithHint("Its commits are on the branch %s.", l.Branch)
	case err != nil || repo.CommonDir != ws.Repo.CommonDir || repo.Worktree != l.Worktree:
		return git.Repo{}, fault.New(fault.IO, "the worktree %s is broken: git no longer knows it as one", l.Dir).WithHint("Its files are untouched. `git worktree repair` mends it.")
	case repo.Branch() != l.Branch:
		return git.Repo{}, fault.New(fault.IO, "the worktree %s has left its branch %s", l.Dir, l.Branch).WithHint("Bring its work back to that branch.")
	}
	return repo, nil
}

// Head returns the commit at the tip of the lane's branch.
func (l Lane) Head(ctx context.Context, repo git.Repo) (string, error) {
	return repo.Commit(ctx, "refs/heads/"+l.Branch)
}

// Start returns the commit that the lane's own work starts from: its base, or what it has merged of its target since.
func (l Lane) Start(ctx context.Context, repo git.Repo) string {
	fork, err := repo.Fork(ctx, "refs/heads/"+l.Onto, "refs/heads/"+l.Branch)
	if later, _ := repo.Contains(ctx, fork, l.Base); later && err == nil { // on a failure, more counts as its own
		return fork
	}
	return l.Base
}

// Open returns a task's lane, with its worktree in place. A new one starts from the caller's
// branch, together with the work of those prerequisites that have not landed yet.
func Open(ctx context.Context, ws *workspace.Workspace, task *record.Record) (l *Lane, err error) {
	err = alone(ctx, ws, func() error {
		var earlier []Lane
		err := ws.View(ctx, func(tx *store.Tx) (err error) {
			if l, err = Of(ws, tx, task.ID); l == nil && err == nil {
				earlier, err = beneath(ws, tx, task)
			}
			return err
		})
		if l == nil && err == nil {
			l, err = create(ctx, ws, task, earlier)
		}
		if err != nil || ws.DryRun {
			return err
		}
		return l.checkOut(ctx, ws)
	})
	return l, err
}

// Worktree is Open for a caller that only needs to know where it is.
func Worktree(ctx context.Context, ws *workspace.Workspace, task *record.Record) (dir, branch string, err error) {
	l, err := Open(ctx, ws, task)
	if err != nil {
		return "", "", err
	}
	return l.Dir, l.Branch, nil
}

// alone keeps changes to the set of worktrees apart. Git itself may stumble over one that is half made.
func alone(ctx context.Context, ws *workspace.Workspace, fn func() error) error {
	if ws.Nested != "" {
		return fault.New(fault.Refused, "a nested project has only records, and no worktrees")
	}
	unlock, err := fsx.Lock(ctx, statedir.Of(ws.Repo).LanesLock(), fsx.Forever)
	if err != nil {
		return err
	}
	defer unlock()
	return fn()
}

func beneath(ws *workspace.Workspace, tx *store.Tx, task *record.Record) (lanes []Lane, err error) {
	for _, id := range slices.Concat(task.List(record.After), task.List(record.SoftAfter)) {
		first, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		if first == nil || first.Standing() != record.Done && (first.Standing() != record.InHumanReview || !slices.Contains(task.List(record.After), id)) {
			continue
		}
		if l, err := Of(ws, tx, id); err != nil {
			return nil, err
		} else if l != nil {
			lanes = append(lanes, *l)
		}
	}
	return lanes, nil
}

// create writes the record first, so that whatever git makes afterwards is known to be a lane's.
func create(ctx context.Context, ws *workspace.Workspace, task *record.Record, earlier []Lane) (*Lane, error) {
	l := &Lane{Task: task.ID, Onto: ws.Repo.Branch(), Status: record.Active}
	base, err := ws.Repo.Commit(ctx, "HEAD")
	if fault.Is(err, fault.NotFound) {
		ws.Warn("this repository has no commit, so the worktree starts empty")
		base, err = ws.Repo.Build(ctx, "", "Start", func(func(string, []byte) error) error { return nil })
	}
	for _, first := range earlier {
		if err == nil {
			base, err = stack(ctx, ws, base, first)
		}
	}
	if l.Base = base; err != nil {
		return nil, err
	}
	return l, ws.Update(ctx, func(tx *store.Tx) error {
		d := tx.Create(record.Lane)
		words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(cmp.Or(task.Get(record.LaneName), task.Get(record.Title))), 4)
		slug := strings.Join(words, "-")
		l.ID, l.Worktree = d.Base.ID, strings.TrimLeft(strings.TrimRight(slug[:min(len(slug), 30)], "-")+"-"+d.Base.ID[:6], "-")
		l.Branch, l.Dir = Prefix+l.Worktree, Place(ws.Repo, l.Worktree)
		return tx.Fill(d, record.Values{
			record.Title.Given(l.Branch), record.ForTask.Given(l.Task), record.Worktree.Given(l.Worktree), record.Clone.Given(ws.Clone),
			record.Branch.Given(l.Branch), record.Onto.Given(l.Onto), record.Base.Given(l.Base),
		})
	})
}

func stack(ctx context.Context, ws *workspace.Workspace, base string, first Lane) (string, error) {
	head, err := first.Tip(ctx, ws)
	if err != nil {
		return "", err
	}
	if has, err := ws.Repo.Contains(ctx, base, head); has || err != nil {
		return base, err
	}
	if has, err := ws.Repo.Contains(ctx, head, base); has || err != nil {
		return head, err
	}
	tree, conflicts, err := ws.Repo.Merge(ctx, base, head)
	if len(conflicts) > 0 {
		err = fault.New(fault.Conflict, "the work of its prerequisite %s conflicts with the rest in %s", record.Short(first.Task), text.Some(conflicts, 5)).
			WithHint("Land the prerequisites first, with `belay dispatch land`.")
	}
	if err != nil {
		return "", err
	}
	return ws.Repo.CommitTree(ctx, tree, ws.Caller.Name, "Merge "+first.Branch, base, head)
}

// Tip commits whatever the lane's worktree holds beyond its branch, and returns the branch's last commit.
// A dry run makes that commit without moving the branch.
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

func (l Lane) checkOut(ctx context.Context, ws *workspace.Workspace) (err error) {
	if !l.Exists() {
		from := ""
		if _, err := l.Head(ctx, ws.Repo); err != nil {
			from = l.Base
		}
		if err = cmp.Or(prepare(l.Dir), forget(ctx, ws.Repo, l.Dir)); err == nil {
			_, err = ws.Repo.AddWorktree(ctx, l.Dir, l.Branch, from)
		}
	}
	if err == nil {
		_, err = l.Repo(ws)
	}
	return err
}

// forget has git drop a worktree whose folder is gone, so that a new one gets the same name.
func forget(ctx context.Context, repo git.Repo, dir string) error {
	if _, err := os.Stat(filepath.Join(repo.CommonDir, "worktrees", filepath.Base(dir))); err != nil {
		return nil
	}
	return repo.RemoveWorktree(ctx, dir, true)
}

func prepare(dir string) error {
	ignore := filepath.Join(filepath.Dir(dir), ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return fsx.Save(ignore, []byte("*\n"))
}

// Scratch checks a commit out, on no branch, for a reader. Discard deletes it with whatever was written there.
func Scratch(ctx context.Context, ws *workspace.Workspace, name, commit string) (repo git.Repo, err error) {
	err = alone(ctx, ws, func() (err error) {
		if err = prepare(Place(ws.Repo, name)); err == nil {
			repo, err = ws.Repo.AddWorktree(ctx, Place(ws.Repo, name), "", commit)
		}
		return err
	})
	return repo, err
}

// Discard deletes what Scratch made.
func Discard(ctx context.Context, ws *workspace.Workspace, name string) error {
	dir := Place(ws.Repo, name)
	return alone(ctx, ws, func() error { return cmp.Or(os.RemoveAll(dir), forget(ctx, ws.Repo, dir)) })
}
