package hookrule

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// step is what a tool call would do to one file.
type step struct {
	tree.Step
	whole  bool // nothing of the old bytes is kept
	rough  bool // After has only some of the new bytes
	isCopy bool // of another file, which its agent need not have seen
}

func pathsOf(steps []*step) []string {
	paths := make([]string, len(steps))
	for i, s := range steps {
		paths[i] = s.Path
	}
	return paths
}

// observe reads a file, unless that would hold the agent up.
func (w *watcher) observe(path string) (file tree.File, ok bool) {
	if info, err := os.Lstat(w.tree.Name(path)); err == nil && (info.Size() > timeline.MaxBytes || info.IsDir()) {
		return file, false
	}
	file, err := w.tree.Observe(path)
	return file, err == nil
}

// plan returns every file that the tool writes, and the steps of those that can be followed.
func (w *watcher) plan() (paths []string, steps []*step, err error) {
	stepOf := map[string]*step{}
	for _, t := range w.work.touches {
		if !t.writesFile() {
			continue
		}
		files := []string{t.Path}
		if isFolder(w.tree.Name(t.Path)) {
			if t.Op != shell.Delete && t.Op != shell.MoveAway {
				continue
			}
			if files, err = w.c.Repo.Files(w.c.Ctx, t.Path); err != nil {
				return nil, nil, err
			}
		}
		for _, path := range files {
			s, known := stepOf[path]
			if !known && len(steps) < maxFiles {
				if file, ok := w.observe(path); ok {
					s = &step{Step: tree.Step{Path: path, Before: file, After: file}}
					steps = append(steps, s)
				}
			}
			if stepOf[path] = s; !known {
				paths = append(paths, path)
			}
			if s != nil {
				s.take(t)
			}
		}
	}
	// Deleting what is not there writes nothing.
	isVoid := func(s *step) bool { return s != nil && !s.Before.Exists() && !s.After.Exists() }
	return slices.DeleteFunc(paths, func(path string) bool { return isVoid(stepOf[path]) }), slices.DeleteFunc(steps, isVoid), nil
}

func (s *step) take(t touch) {
	data := s.After.Data
	switch {
	case t.Op == shell.Delete, t.Op == shell.MoveAway:
		s.After, s.whole, s.rough = tree.File{}, t.Op == shell.Delete, false
		return
	case t.Op == shell.Replace:
		var known bool
		data, known = replacement(t)
		s.whole, s.rough, s.isCopy = true, !known, t.Source != ""
	case t.Text != nil:
		data = slices.Concat(data, []byte(*t.Text))
	case t.edit != nil:
		data = s.edited(data, t.edit.Old, t.edit.New, t.edit.All)
	case t.hunks == nil:
		s.rough = true
	}
	if patched, _, errs := patch.Apply(data, t.hunks); len(t.hunks) > 0 && len(errs) == 0 {
		data = patched
	} else if len(t.hunks) > 0 {
		data, s.rough = slices.Concat(data, added(t.hunks)), true
	}
	s.After = tree.NewFile(data, cmp.Or(s.Before.Mode, tree.DefaultMode))
}

func replacement(t touch) (data []byte, known bool) {
	if t.Text != nil {
		return []byte(*t.Text), true
	}
	info, err := os.Stat(t.Source)
	if err != nil || !info.Mode().IsRegular() || info.Size() > timeline.MaxBytes {
		return nil, false
	}
	data, err = fsx.Read(t.Source, info.Size())
	return data, err == nil
}

// edited makes an edit. A harness may match text more loosely; the new text is then still judged.
func (s *step) edited(data []byte, old, replacement string, all bool) []byte {
	switch {
	case old == "" && !s.After.Exists():
		return []byte(replacement)
	case old == "":
	case all && bytes.Contains(data, []byte(old)):
		return bytes.ReplaceAll(data, []byte(old), []byte(replacement))
	default:
		if edited, err := patch.Replace(data, old, replacement); err == nil {
			return edited
		}
	}
	s.rough = true
	return slices.Concat(data, []byte("\n"+replacement))
}

func added(hunks []patch.Hunk) (lines []byte) {
	for _, h := range hunks {
		for _, line := range h.Lines {
			if line.Op == '+' {
				lines = append(lines, "\n"+line.Text...)
			}
		}
	}
	return lines
}
