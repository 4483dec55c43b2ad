package timeline

import (
	"reflect"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// store adds all that the look has found to the Recorder's batch.
func (l *look) store(began time.Duration) {
	for _, d := range l.diffs {
		l.storeFile(d)
	}

	l.steps = slices.DeleteFunc(l.steps, func(s *Step) bool { return s.isEmpty() })
	if len(l.openings) > 0 {
		l.steps = append(l.steps, &Step{
			Seq:      l.openedAt,
			At:       l.openedAt.Time(),
			Worktree: l.repo.Worktree,
			Author:   outside(),
			Files:    l.openings,
		})
	}
	for _, s := range l.steps {
		l.storeStep(s)
	}

	l.storeLosses()
	for _, c := range l.changed {
		l.batch.Add(func(tx *kv.Tx) error { return l.postChange(tx, c) })
	}
	for _, c := range l.progressed {
		l.update(c)
	}
	l.storeWorktree(began)
}

// storeWorktree writes the worktree's own state, unless the look has found nothing new.
func (l *look) storeWorktree(began time.Duration) {
	was := l.tree
	if l.isWhole {
		l.advance(began)
	}
	l.tree.Name = l.repo.Worktree

	switch {
	case l.isGone:
		worktrees.Unset(&l.batch, l.key())
	case len(l.diffs)+len(l.steps) > 0, l.hasSwitched,
		l.isWhole && (was.Root != l.repo.Root || !reflect.DeepEqual(was, l.tree)):
		l.tree.Root = l.repo.Root
		worktrees.Set(&l.batch, l.key(), l.tree)
	}
}

// advance makes a whole look the last one.
func (l *look) advance(began time.Duration) {
	l.looked = moment{began, l.began, fsx.Uptime() - began}
	l.tree.Behind = l.isBehind
	l.afterward = append(l.afterward, func() error {
		l.noteLook(l.looked)
		return nil
	})
	l.tree.Parts = map[string]part{}
	for folder, p := range l.parts {
		if !p.isGone {
			l.tree.Parts[folder] = p.now
		}
	}
	for _, c := range l.UnderWay() {
		if c.isOverdue() || l.isGone {
			l.End(c)
		}
	}
}

func (l *look) storeFile(d *diff) {
	if !l.keeps(d) {
		delete(l.files, d.Path)
		if d.isKnown {
			files.Unset(&l.batch, l.key(d.Path))
			owners.Unset(&l.batch, l.key(d.Path))
		}
		return
	}
	l.files[d.Path] = d.File
	files.Set(&l.batch, l.key(d.Path), d.File)
	owners.Set(&l.batch, l.key(d.Path), d.after.pack())
}

// keeps reports whether a file is still to be watched.
func (l *look) keeps(d *diff) bool {
	switch {
	case l.isGone:
		return false
	case !l.isWhole, l.isAboutToBeEdited(d.Path):
		return true
	case d.isClean:
		return false
	case !d.Version.Exists():
		return d.Base.Exists() || d.Staged.Exists()
	}
	return !d.Ignored || d.Local || slices.ContainsFunc(d.Holders, func(a Author) bool { return a.Tool }) || d.wasWork()
}

// wasWork recognises a file that someone wrote before git was told to ignore it.
func (d *diff) wasWork() bool {
	isKept := d.was.Compared && d.was.Version.Sum == d.Version.Sum && !isScratch(d.Path) && !isOutput(d.Path)
	return isKept && slices.ContainsFunc(d.Holders, func(a Author) bool { return !a.builds() })
}

func (l *look) isAboutToBeEdited(path string) bool {
	return slices.ContainsFunc(l.calls, func(c *Call) bool {
		return c.Kind != Running && !c.isOverdue() && c.write(path) != nil
	})
}

func (l *look) storeStep(s *Step) {
	isRunning := slices.ContainsFunc(l.calls, (*Call).runsCommand)
	for _, p := range l.sortedParts() {
		if p.was.Head != p.now.Head && !p.isGone && (s.Kind == Running || !isRunning && s.Author.IsOutside()) {
			s.Moves = append(s.Moves, Move{Part: p.folder, From: p.was.Head, To: p.now.Head, Branch: p.now.Branch})
		}
	}
	if slices.ContainsFunc(s.Files, func(f Change) bool { return f.Local }) {
		s.Via = Unquoted(s.Via)
	}
	s.index(&l.batch)
	if agent, isKnown := s.Author.One(); isKnown && s.Via != "" {
		agents.Set(&l.batch, agent.ID, presence{Agent: agent, At: s.At})
	}
	if s.IsEdit() {
		unchecked.Set(&l.batch, l.key(s.Seq.key()), s.Seq)
	}
}
