package worktree

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Open returns a task's lane, with its worktree in place. A new one starts from the caller's branch, together with
// the work of those prerequisites that have not landed yet.
func Open(ctx context.Context, ws *workspace.Workspace, task *record.Record) (*Lane, error) {
	return OpenOn(ctx, ws, task, "")
}

// OpenOn is Open, but a new lane starts from a commit if one is given, which has its prerequisites' work already.
func OpenOn(ctx context.Context, ws *workspace.Workspace, task *record.Record, base string) (*Lane, error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return nil, err
	}
	defer unlock()

	l, err := findOrCreate(ctx, ws, task, base)
	if err != nil {
		return nil, err
	}
	if ws.DryRun {
		return l, nil
	}

	if err := l.restoreFolder(ctx, ws.Repo); err != nil {
		return nil, err
	}
	if _, err := l.Repo(ws); err != nil {
		return nil, err
	}
	return l, nil
}

// restoreFolder checks the lane out unless it has a folder. A branch that is missing starts at the lane's base.
func (l Lane) restoreFolder(ctx context.Context, repo git.Repo) error {
	if l.Exists() {
		return nil
	}

	from := ""
	if _, err := l.Head(ctx, repo); err != nil {
		from = l.Base
	}
	_, err := checkOut(ctx, repo, l.Dir, l.Branch, from)
	return err
}

func findOrCreate(ctx context.Context, ws *workspace.Workspace, task *record.Record, base string) (*Lane, error) {
	var existing *Lane
	var prerequisites []Lane
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		existing, err = Of(ws, tx, task.ID)
		if err != nil || existing != nil {
			return err
		}
		prerequisites, err = prerequisiteLanes(ws, tx, task)
		return err
	})
	if err != nil || existing != nil {
		return existing, err
	}

	if base == "" {
		base, err = makeBase(ctx, ws, prerequisites)
		if err != nil {
			return nil, err
		}
	}
	return create(ctx, ws, task, base)
}

// prerequisiteLanes returns the lanes that a task's own is built on: those of its predecessors that are done, and of
// its hard prerequisites that have passed their review.
func prerequisiteLanes(ws *workspace.Workspace, tx *store.Tx, task *record.Record) ([]Lane, error) {
	hard := task.List(record.After)
	predecessors, err := tx.Predecessors(task)
	if err != nil {
		return nil, err
	}

	var lanes []Lane
	for _, id := range slices.Concat(predecessors, task.List(record.SoftAfter)) {
		prerequisite, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		if prerequisite == nil {
			continue
		}
		hasPassed := prerequisite.Standing() == record.InHumanReview && slices.Contains(hard, id)
		if prerequisite.Standing() != record.Done && !hasPassed {
			continue
		}

		l, err := Of(ws, tx, id)
		if err != nil {
			return nil, err
		}
		if l != nil {
			lanes = append(lanes, *l)
		}
	}
	return lanes, nil
}

// makeBase returns a commit that has the caller's HEAD and the work of some lanes.
func makeBase(ctx context.Context, ws *workspace.Workspace, prerequisites []Lane) (string, error) {
	base, err := ws.Repo.Commit(ctx, "HEAD")
	if fault.Is(err, fault.NotFound) {
		ws.Warn("this repository has no commit, so the worktree starts empty")
		noFiles := func(func(string, []byte) error) error { return nil }
		base, err = ws.Repo.Build(ctx, "", "Start", noFiles)
	}
	if err != nil {
		return "", err
	}

	for _, prerequisite := range prerequisites {
		base, err = mergeInto(ctx, ws, base, prerequisite)
		if err != nil {
			return "", err
		}
	}
	return base, nil
}

// mergeInto returns a commit that has a base and a lane's work. It makes one only if neither has the other.
func mergeInto(ctx context.Context, ws *workspace.Workspace, base string, l Lane) (string, error) {
	tip, err := l.SignedTip(ctx, ws, base)
	if err != nil {
		return "", err
	}

	baseHasAll, err := ws.Repo.Contains(ctx, base, tip)
	if err != nil || baseHasAll {
		return base, err
	}
	tipHasAll, err := ws.Repo.Contains(ctx, tip, base)
	if err != nil || tipHasAll {
		return tip, err
	}

	tree, conflicts, err := ws.Repo.Merge(ctx, base, tip)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		const message = "the work of its prerequisite %s conflicts with the rest in %s"
		return "", fault.New(fault.Conflict, message, record.Short(l.Task), text.Some(conflicts, 5)).
			WithHint("Land the prerequisites first, with `belay dispatch land`.")
	}
	return CommitMerge(ctx, ws, tree, "Merge "+l.Branch, base, tip)
}

// CommitMerge makes the user's commit of a merged tree. A dry run makes one of Belay's own, and so asks for no key.
func CommitMerge(ctx context.Context, ws *workspace.Workspace, tree, message, ours, theirs string) (string, error) {
	if ws.DryRun {
		return ws.Repo.CommitTree(ctx, tree, ws.Caller.Name, message, ours, theirs)
	}
	return ws.Repo.CommitTreeAsUser(ctx, tree, ws.Caller.Name, message, ours, theirs)
}

// create writes a lane's record. That comes first, so that whatever git makes afterwards is known to be a lane's.
func create(ctx context.Context, ws *workspace.Workspace, task *record.Record, base string) (*Lane, error) {
	l := &Lane{Task: task.ID, Onto: ws.Repo.Branch(), Base: base, Status: record.Active}
	err := ws.Update(ctx, func(tx *store.Tx) error {
		d := tx.Create(record.Lane)
		l.ID = d.Base.ID
		l.Worktree = laneName(cmp.Or(task.Get(record.LaneName), task.Get(record.Title)), l.ID)
		l.Branch = Prefix + l.Worktree
		l.Dir = Place(ws.Repo, l.Worktree)

		return tx.Fill(d, record.Values{
			record.Title.Given(l.Branch),
			record.ForTask.Given(l.Task),
			record.Worktree.Given(l.Worktree),
			record.Clone.Given(ws.Clone),
			record.Branch.Given(l.Branch),
			record.Onto.Given(l.Onto),
			record.Base.Given(l.Base),
		})
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// laneName joins the first words of a title and the start of an id, in letters that are safe in any branch or folder.
func laneName(title, id string) string {
	const maxWords, maxLength, idLength = 4, 30, 6

	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(title), maxWords)
	slug := strings.Join(words, "-")
	if slug == "" {
		return id[:idLength]
	}
	if len(slug) > maxLength {
		slug = strings.TrimSuffix(slug[:maxLength], "-")
	}
	return slug + "-" + id[:idLength]
}
