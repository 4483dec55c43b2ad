package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// NoteTasks returns the pending work with Tasks set in the owners of its lines.
func (t Timeline) NoteTasks(ctx context.Context, pending Pending) (Pending, error) {
	noter := taskNoter{timeline: t, known: map[Seq][]string{}}
	pending.Files = slices.Clone(pending.Files)
	for i, f := range pending.Files {
		if f.Ignored {
			continue
		}
		noted, err := noter.note(ctx, f)
		if err != nil {
			return Pending{}, err
		}
		pending.Files[i].owners = noted
	}
	return pending, nil
}

// taskNoter finds the tasks of steps, and reads each step once.
type taskNoter struct {
	timeline Timeline
	known    map[Seq][]string
}

func (n taskNoter) note(ctx context.Context, f PendingFile) (o ownership, err error) {
	o = f.owners
	o.Authors, o.Runs, o.Ghosts = slices.Clone(o.Authors), slices.Clone(o.Runs), slices.Clone(o.Ghosts)

	for i, r := range o.Runs {
		if !r.Uncommitted {
			continue
		}
		o.Runs[i].Author, err = n.number(ctx, &o, r.Author, r.Step)
		if err != nil {
			return ownership{}, err
		}
	}
	for i, r := range o.Ghosts {
		o.Ghosts[i].Author, err = n.number(ctx, &o, r.Author, r.Step)
		if err != nil {
			return ownership{}, err
		}
	}
	if o.Shaper == 0 {
		return o, nil
	}

	const most = 20
	latest, err := n.timeline.Touches(ctx, f.Path, most)
	if err != nil {
		return ownership{}, err
	}
	shaping := slices.IndexFunc(latest, func(touch Touch) bool { return touch.Author.equal(*o.author(o.Shaper)) })
	if shaping >= 0 {
		o.Shaper, err = n.number(ctx, &o, o.Shaper, latest[shaping].Step)
	}
	return o, err
}

// number returns that of an author with the tasks of one step, and adds it to the ownership if need be.
func (n taskNoter) number(ctx context.Context, o *ownership, plain int, seq Seq) (int, error) {
	if plain == 0 {
		return 0, nil
	}
	if _, isKnown := n.known[seq]; !isKnown {
		step, err := n.timeline.step(ctx, seq)
		if err != nil {
			return 0, err
		}
		n.known[seq] = step.Tasks
	}

	author := *o.author(plain)
	author.Tasks = n.known[seq]
	i := slices.IndexFunc(
		o.Authors,
		func(a Author) bool { return a.equal(author) && slices.Equal(a.Tasks, author.Tasks) },
	)
	if i >= 0 {
		return i + 1, nil
	}
	o.Authors = append(o.Authors, author)
	return len(o.Authors), nil
}

// stepTasks is the table of steps for a reader who needs none of their files.
const stepTasks = kv.Table[struct {
	Tasks []string `cbor:"9,keyasint,omitempty"`
}](steps)

// RecentTouches returns the steps on a file, latest first: those since a time, and back to the oldest that is not
// committed. Each Author has its step's Tasks.
func (t Timeline) RecentTouches(ctx context.Context, path string, since time.Time) (found []Touch, err error) {
	const most = 5000
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		uncommitted, err := t.uncommittedSteps(tx, path)
		if err != nil {
			return err
		}

		return touches.Backward(tx, t.key(path), func(_ string, touch Touch) error {
			isPending := len(uncommitted) > 0 && touch.Step >= uncommitted[0]
			if len(found) == most || !isPending && touch.Step.Time().Before(since) {
				return kv.Stop
			}

			step, isKept, err := stepTasks.Get(tx, touch.Step.key())
			if isKept {
				touch.Author.Tasks = step.Tasks
				found = append(found, touch)
			}
			return err
		})
	})
	return found, err
}

// WrittenSince returns, in order, the files that the steps which count have written in the worktree since a time. It
// leaves out local files, and what builds and tests have left behind.
func (t Timeline) WrittenSince(ctx context.Context, since time.Time, counts func(Step) bool) ([]string, error) {
	return t.written(ctx, since, "", counts)
}

// WrittenFor is WrittenSince for the steps of a task. It decodes no others.
func (t Timeline) WrittenFor(ctx context.Context, task string, since time.Time) ([]string, error) {
	return t.written(ctx, since, task, func(s Step) bool { return s.IsFor(task) })
}

func (t Timeline) written(ctx context.Context, since time.Time, text string, counts func(Step) bool) ([]string, error) {
	var paths []string
	err := t.stepsFrom(ctx, Seq(since.UnixNano()), text, func(s Step) bool {
		if s.Worktree != t.repo.Worktree || s.Kind == Reverting || s.Author.MayBePerson() || !counts(s) {
			return true
		}

		for _, f := range s.Files {
			isWork := File{Path: f.Path, Untracked: !f.Base.Exists()}.IsWork(s.Author)
			if isWork && !f.Local && !f.Checkout && !f.Cosmetic && f.Place == InTree {
				paths = append(paths, f.Path)
			}
		}
		return true
	})

	slices.Sort(paths)
	return slices.Compact(paths), err
}

// IsFor reports whether the step's agent held a task.
func (s Step) IsFor(task string) bool { return slices.Contains(s.Tasks, task) }
