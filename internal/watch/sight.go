package watch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/git"
)

// gap is work in a file that the caller has not seen.
type gap struct {
	base tree.File // the version that lacks it
	by   string
}

const byAnyone = "by a person or a program"

// see makes a version the one that the caller knows.
func (w *watcher) see(path string, file tree.File) error {
	w.keep(file)
	return history.See(w.c, w.tx, path, file.SHA256)
}

func (w *watcher) keep(file tree.File) {
	if file.Exists() {
		_ = history.KeepBase(w.c.Repo, file) // without it, a diff starts from less
	}
}

// status asks git once which files differ from HEAD.
func (w *watcher) status() (_ []git.Entry, err error) {
	if !w.asked {
		w.dirty, err = w.c.Repo.Dirty(w.c.Ctx)
		w.asked = err == nil
	}
	return w.dirty, err
}

// missed returns what the caller would not know that it overwrites or deletes, or nil.
func (w *watcher) missed(s *step) (*gap, error) {
	path, now, deleting := s.Path, s.Before, !s.After.Exists()
	g, hasBase, err := w.sinceSeen(path, now)
	switch {
	case err != nil || g == nil && hasBase:
		return nil, err
	case hasBase && g.by == byAnyone && (s.rough || deleting) && len(w.c.Repo.Ignored(w.c.Ctx, []string{path})) > 0: // such as a log
		return nil, nil
	case hasBase, g != nil && !deleting:
		return g, nil
	}
	// The caller never read the file. If git has all of it, nothing can be lost.
	dirty, err := w.status()
	i, isDirty := slices.BinarySearchFunc(dirty, path, func(e git.Entry, path string) int { return strings.Compare(e.Path, path) })
	if !isDirty {
		return nil, err
	} else if g != nil {
		return g, nil
	}
	head, err := tree.FromGit(w.past.Objects, dirty[i])
	if head.Exists() && sameButForFormat(path, head.Data, now.Data) {
		return nil, err
	}
	return &gap{head, byAnyone}, err
}

// sinceSeen returns how a file differs from the version that the caller knows. If
// it knows none, only another agent's writes count.
func (w *watcher) sinceSeen(path string, now tree.File) (g *gap, hasBase bool, err error) {
	seen, at, err := w.past.SeenAt(path)
	if err != nil || seen == now.SHA256 {
		return nil, true, err
	}
	writes, err := w.past.Writes(path)
	if err != nil {
		return nil, false, err
	}
	var others []string
	from := seen
	for _, write := range writes {
		// A change is recorded before it reaches the files, so a later read may still have missed it.
		if write.At.Before(at) && (write.Change == "" || write.Before != seen) {
			break
		}
		if write.Name != "" && write.Agent != w.c.Caller.ID && !slices.Contains(others, write.Name) {
			others = append(others, write.Name)
		}
		if seen == "" {
			from = write.Before
		}
	}
	if seen == "" && len(others) == 0 {
		return nil, false, nil
	}
	g = &gap{by: byAnyone}
	if len(others) > 0 {
		g.by = "by " + strings.Join(others, " and ")
	}
	var found bool
	if from != "" {
		g.base, found, err = w.past.Version(path, from)
	}
	if !found { // the diff then shows the whole file
		return g, seen != "", err
	}
	if g.base.Mode = cmp.Or(now.Mode, tree.DefaultMode); len(others) == 0 && sameButForFormat(path, g.base.Data, now.Data) {
		g = nil
	}
	return g, seen != "", err
}

// shows reports whether reading some lines of a file shows all that the caller did not know of it.
func (w *watcher) shows(path string, now tree.File, from, to int) (bool, error) {
	lines := slices.Collect(bytes.Lines(now.Data))
	if from < 0 {
		from += len(lines) + 1
	}
	if to = cmp.Or(to, len(lines)); from <= 1 && to >= len(lines) {
		return true, nil
	}
	seen, err := w.past.Seen(path)
	if seen == "" || seen == now.SHA256 {
		return false, err
	}
	base, found, err := w.past.Version(path, seen)
	old := slices.Collect(bytes.Lines(base.Data))
	first, last := 1, len(lines)
	for ; first <= last && len(old) > 0 && bytes.Equal(old[0], lines[first-1]); first++ {
		old = old[1:]
	}
	for ; first <= last && len(old) > 0 && bytes.Equal(old[len(old)-1], lines[last-1]); last-- {
		old = old[:len(old)-1]
	}
	return found && from <= first && to >= last, err
}
