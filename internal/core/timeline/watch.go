package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// Watch is a source file of which an agent has read or written some part, and on whose definitions it may rely.
type Watch struct {
	Path  string    `cbor:"1,keyasint"`
	Known Version   `cbor:"2,keyasint"` // it has been told of all changes up to this one
	At    time.Time `cbor:"3,keyasint"` // when the file was that
	First time.Time `cbor:"4,keyasint"` // when the agent first read it
	Stamp stamp     `cbor:"5,keyasint"` // while the file has this one, there is nothing to tell

	Gone []symbols.Origin `cbor:"6,keyasint,omitempty"` // the names that others have taken out of it

	was stamp // as it is stored
}

// noStamp is one that no file has.
var noStamp = stamp{Size: -1}

// WatchOf returns the watch of someone who has always known a file in one version.
func WatchOf(path string, known Version) Watch {
	return Watch{Path: path, Known: known, Stamp: noStamp}
}

// stampNow returns a file's stamp, or noStamp if the file may have changed since it was just read.
func stampNow(disk *tree.Tree, path string) stamp {
	info, err := disk.Stat(path)
	s := stampOf(info)
	if err != nil || s.isYoung(time.Now().Add(-time.Second)) {
		return noStamp
	}
	return s
}

// watch begins an agent's watch on a file. One that has begun stays, since it may have changes to tell.
func (t Timeline) watch(batch *kv.Batch, agent Agent, path, sum string) {
	if agent.Person || sum == "" || !symbols.CanParse(symbols.Language(path)) {
		return
	}
	now := time.Now()
	key := t.key(agent.ID, path)
	w := Watch{Path: path, Known: Version{Sum: sum, Mode: tree.DefaultMode}, At: now, First: now}
	w.Stamp = stampNow(tree.At(t.repo.Root), path)

	batch.Add(func(tx *kv.Tx) error {
		if watches.Has(tx, key) {
			return nil
		}
		return watches.Put(tx, key, w)
	})
}

// readOn moves the watches of a change's author, and of the agents above it, past that change.
func (l *look) readOn(d *diff, agent Agent) {
	bringsCommits := d.isMerged && !d.part.authored[inPart(d.Part, d.Path)]
	if symbols.Language(d.Path) == "" || d.step.Author.MayBePerson() || bringsCommits {
		return
	}
	before, after, path := d.before.Sum, d.after.Version, d.Path
	stamped := d.Stamp
	if d.Young {
		stamped = noStamp
	}

	for _, id := range append([]string{agent.ID}, agent.Ancestors...) {
		l.batch.Add(func(tx *kv.Tx) error {
			w, isRead, err := watches.Get(tx, l.key(id, path))
			if err != nil || !isRead || w.Known.Sum != before {
				return err
			}
			w.Known, w.Stamp, w.At = after, stamped, time.Now()
			return watches.Put(tx, l.key(id, path), w)
		})
	}
	if d.step.Author.Tool {
		l.watch(&l.batch, agent, path, after.Sum)
	}
}

// Watches returns an agent's watches in the worktree, in order of path.
func (t Timeline) Watches(ctx context.Context, agent Agent) ([]Watch, error) {
	return read(ctx, t, func(tx *kv.Tx) ([]Watch, error) { return watches.All(tx, t.key(agent.ID)) })
}

// Restamp reports, at the cost of a stat, whether the file may have changed. Its caller then reads it.
func (w *Watch) Restamp(disk *tree.Tree) (mayDiffer bool) {
	w.was = w.Stamp
	info, err := disk.Stat(w.Path)
	if err != nil || stampOf(info) == w.Stamp {
		return false
	}
	w.Stamp = stampNow(disk, w.Path)
	return true
}

// HasSettled reports whether saving the watch would spare the next call from reading the file.
func (w Watch) HasSettled() bool { return w.Stamp != w.was && w.Stamp != noStamp }

// Progress is a watch, and the version that it had when it was loaded.
type Progress struct {
	Watch
	From string
}

// SaveWatches stores watches, and returns the paths of those which no other call has moved on meanwhile.
func (t Timeline) SaveWatches(ctx context.Context, agent Agent, all []Progress) (saved []string, err error) {
	err = t.db.Update(ctx, func(tx *kv.Tx) error {
		for _, p := range all {
			stored, _, err := watches.Get(tx, t.key(agent.ID, p.Path))
			if err != nil {
				return err
			}
			if stored.Known.Sum != p.From {
				continue
			}
			if err := watches.Put(tx, t.key(agent.ID, p.Path), p.Watch); err != nil {
				return err
			}
			saved = append(saved, p.Path)
		}
		return nil
	})
	return saved, err
}

// OthersFiles returns the files in which other agents had uncommitted work at the last look.
func (t Timeline) OthersFiles(ctx context.Context, agent Agent) ([]File, error) {
	all, err := read(ctx, t, func(tx *kv.Tx) ([]File, error) { return files.All(tx, t.key()) })
	isOther := func(a Author) bool { return !a.MayBePerson() && !a.Concerns(agent) }
	return slices.DeleteFunc(all, func(f File) bool { return !slices.ContainsFunc(f.Holders, isOther) }), err
}

// IsHidden reports whether a file's content may be shown nowhere: it is a local file, or began as a copy of one.
func (t Timeline) IsHidden(ctx context.Context, path string) (bool, error) {
	return read(ctx, t, func(tx *kv.Tx) (bool, error) {
		f, _, err := files.Get(tx, t.key(path))
		return f.IsSecret || t.IsLocal(path), err
	})
}
