package timeline

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// Steps visits the steps of all worktrees, the latest first, until visit returns false.
func (t Timeline) Steps(ctx context.Context, visit func(Step) bool) error {
	return t.stepsFrom(ctx, 0, "", visit)
}

// stepsFrom is Steps back to a place in the order. It reads no earlier step, and none that lacks a text.
func (t Timeline) stepsFrom(ctx context.Context, first Seq, text string, visit func(Step) bool) error {
	const page = 200 // hooks wait while one is read
	keys, err := read(ctx, t, func(tx *kv.Tx) ([]string, error) {
		return steps.Mentioning(tx, max(first, 0).key(), text), nil
	})
	if err != nil {
		return err
	}

	slices.Reverse(keys)
	for some := range slices.Chunk(keys, page) {
		found, err := read(ctx, t, func(tx *kv.Tx) ([]Step, error) { return stepsAt(tx, some) })
		if err != nil {
			return err
		}
		for _, s := range found {
			if !visit(s) {
				return nil
			}
		}
	}
	return nil
}

func stepsAt(tx *kv.Tx, keys []string) (found []Step, err error) {
	for _, key := range keys {
		s, isKept, err := steps.Get(tx, key)
		if err != nil {
			return nil, err
		}
		if isKept {
			found = append(found, s)
		}
	}
	return found, nil
}

func (t Timeline) step(ctx context.Context, seq Seq) (Step, error) {
	return read(ctx, t, func(tx *kv.Tx) (Step, error) {
		step, _, err := steps.Get(tx, seq.key())
		return step, err
	})
}

// Step returns the step at a place in the order, unless it has been pruned.
func (t Timeline) Step(ctx context.Context, seq Seq) (step Step, found bool, err error) {
	step, err = t.step(ctx, seq)
	return step, step.Seq == seq, err
}

// Find returns the step with an id, or the one whose id starts so.
func (t Timeline) Find(ctx context.Context, id string) (Step, error) {
	const shortest = 4
	keys, err := read(ctx, t, func(tx *kv.Tx) ([]string, error) { return steps.Keys(tx, ""), nil })
	if err != nil {
		return Step{}, err
	}

	var found []Seq
	for _, key := range keys {
		seq, _ := strconv.ParseInt(key, 16, 64) // Seq.key spelled it
		if len(id) >= shortest && strings.HasPrefix(Seq(seq).ID(), strings.ToLower(id)) {
			found = append(found, Seq(seq))
		}
	}

	switch {
	case len(found) == 0:
		return Step{}, fault.New(fault.NotFound, "no step has the id %s", id).
			WithHint("`belay timeline` lists the steps that are kept.")
	case len(found) > 1:
		return Step{}, fault.New(fault.Invalid, "%s is the start of several steps' ids", id).
			WithHint("Give more of it.")
	}
	return t.step(ctx, found[0])
}

// Touches returns the latest steps that changed a file in the worktree, the latest first.
func (t Timeline) Touches(ctx context.Context, path string, most int) (found []Touch, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		return touches.Backward(tx, t.key(path), func(_ string, touch Touch) error {
			found = append(found, touch)
			if len(found) == most {
				return kv.Stop
			}
			return nil
		})
	})
	return found, err
}

// MovedTo follows a file that is gone through the steps that only renamed it. It returns the last name that it had.
func (t Timeline) MovedTo(ctx context.Context, path string) (string, error) {
	const most = 10
	for range most {
		last, err := t.Touches(ctx, path, 1)
		if err != nil || len(last) == 0 || last[0].After != "" || last[0].Before == "" {
			return path, err
		}
		step, _, err := t.Step(ctx, last[0].Step)
		if err != nil {
			return path, err
		}
		i := slices.IndexFunc(step.Files, func(f Change) bool {
			return !f.Before.Exists() && f.After.Sum == last[0].Before
		})
		if i < 0 {
			break
		}
		path = step.Files[i].Path
	}
	return path, nil
}

// EditedBy returns the files that some agents have written in the worktree with their own tools, the latest first.
func (t Timeline) EditedBy(ctx context.Context, agentIDs []string, most int) ([]string, error) {
	latest := map[string]Seq{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		for _, id := range agentIDs {
			err := edited.Each(tx, t.key(id), func(key string, seq Seq) error {
				path := kv.Parts(key)[2]
				latest[path] = max(latest[path], seq)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	paths := make([]string, 0, len(latest))
	for path := range latest {
		paths = append(paths, path)
	}

	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(latest[b], latest[a]), strings.Compare(a, b))
	})
	return paths[:min(len(paths), most)], err
}

// Glance looks at those of some recorded files that have changed. It costs a stat of each, and takes no lock for that.
func (t Timeline) Glance(ctx context.Context, matters func(File) bool) error {
	const most = 5000 // past this it is no glance
	recorded, err := read(ctx, t, func(tx *kv.Tx) ([]File, error) {
		if len(files.Keys(tx, t.key())) > most {
			return nil, nil
		}
		return files.All(tx, t.key())
	})
	if err != nil {
		return err
	}

	disk := tree.At(t.repo.Root)
	var changed []string
	for _, f := range recorded {
		if !matters(f) {
			continue
		}
		if info, err := disk.Stat(f.Path); err == nil && stampOf(info) != f.Stamp {
			changed = append(changed, f.Path)
		}
	}

	if len(changed) == 0 {
		return nil
	}
	return t.With(ctx, func(r *Recorder) error { return r.LookAt(ctx, changed) })
}

// Line is whose a line is.
type Line struct {
	Owner       *Author // nil if nobody is known to have written it
	Step        Seq
	Uncommitted bool
}

// Owners returns the owner of each line of a file that has these bytes, also of lines that have been committed.
// It is as recent as the last look.
func (t Timeline) Owners(ctx context.Context, path string, data []byte) ([]Line, error) {
	var (
		file   File
		stored ownership
		known  []owned
	)
	err := t.db.View(ctx, func(tx *kv.Tx) (err error) {
		file, _, err = files.Get(tx, t.key(path))
		if err != nil {
			return err
		}
		stored, _, err = owners.Get(tx, t.key(path))
		if err != nil {
			return err
		}
		known, _, err = committed.Get(tx, kv.Key(path))
		return err
	})
	if err != nil {
		return nil, err
	}
	if file.Path != "" {
		known = []owned{{file.Version, stored}}
	}

	l := t.newLoader()
	defer l.close()
	marks, err := l.committedMarks(ctx, t.PartOf(path), contentOf(Version{Mode: tree.DefaultMode}, data), known)
	if err != nil {
		return nil, err
	}
	all := make([]Line, len(lines.Split(data)))
	for i := range all {
		m := marks[min(i, len(marks)-1)] // one mark stands for all of a binary file
		all[i] = Line{m.author, m.step, m.uncommitted}
	}
	return all, nil
}

// Extent is another whenever a step has been recorded, or a loss opened or closed.
type Extent struct {
	latest string
	losses int
}

// Extent returns how far the timeline has come. It takes no look.
func (t Timeline) Extent(ctx context.Context) (Extent, error) {
	var extent Extent
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		extent.losses = len(losses.Keys(tx, ""))
		return steps.Backward(tx, "", func(key string, _ Step) error {
			extent.latest = key
			return kv.Stop
		})
	})
	return extent, err
}
