package hookrule

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// plannedWrite is what a tool call would do to one file.
type plannedWrite struct {
	tree.Step
	whole  bool // nothing of the old bytes is kept
	rough  bool // After has only some of the new bytes
	isCopy bool // of another file, which its agent need not have seen
}

// newPlannedWrite returns a write that leaves a file as it is, until effects are applied to it.
func newPlannedWrite(path string, file tree.File) *plannedWrite {
	return &plannedWrite{Step: tree.Step{Path: path, Before: file, After: file}}
}

func pathsOf(writes []*plannedWrite) []string {
	paths := make([]string, len(writes))
	for i, w := range writes {
		paths[i] = w.Path
	}
	return paths
}

// observe reads a file, unless that would hold the agent up.
func (h *hook) observe(path string) (file tree.File, ok bool) {
	file, _, ok = h.observeWithTime(path)
	return file, ok
}

// observeWithTime also returns when the file last changed, in Unix nanoseconds, or 0 if there is none.
func (h *hook) observeWithTime(path string) (file tree.File, changed int64, ok bool) {
	if info, err := os.Lstat(h.tree.Name(path)); err == nil {
		if info.Size() > timeline.MaxBytes || info.IsDir() {
			return tree.File{}, 0, false
		}
		changed = fsx.Changed(info).UnixNano()
	}
	file, err := h.tree.Observe(path)
	return file, changed, err == nil
}

// plan returns every file that the tool writes, and the writes to those that can be followed.
func (h *hook) plan(ctx context.Context) (paths []string, writes []*plannedWrite, err error) {
	writeOf := map[string]*plannedWrite{} // nil for a file that cannot be followed
	addPath := func(path string) {
		paths = append(paths, path)
		writeOf[path] = nil
		if len(writes) == maxFiles {
			return
		}
		if file, ok := h.observe(path); ok {
			writeOf[path] = newPlannedWrite(path, file)
			writes = append(writes, writeOf[path])
		}
	}

	for _, e := range h.work.effects {
		files, err := h.filesOf(ctx, e)
		if err != nil {
			return nil, nil, err
		}
		for _, path := range files {
			if _, isKnown := writeOf[path]; !isKnown {
				addPath(path)
			}
			if w := writeOf[path]; w != nil {
				w.apply(ctx, e)
			}
		}
	}

	// Deleting what is not there writes nothing.
	isVoid := func(w *plannedWrite) bool { return w != nil && !w.Before.Exists() && !w.After.Exists() }
	paths = slices.DeleteFunc(paths, func(path string) bool { return isVoid(writeOf[path]) })
	writes = slices.DeleteFunc(writes, isVoid)
	return paths, writes, nil
}

// filesOf lists the files that an effect writes: its path, or those of a folder that it removes.
func (h *hook) filesOf(ctx context.Context, e effect) ([]string, error) {
	switch {
	case !e.writesFile():
		return nil, nil
	case !isFolder(h.tree.Name(e.Path)):
		return []string{e.Path}, nil
	case e.removes():
		return h.ws.Repo.Files(ctx, e.Path)
	}
	return nil, nil
}

// apply adds one more effect to the write.
func (w *plannedWrite) apply(ctx context.Context, e effect) {
	if e.removes() {
		w.After = tree.File{}
		w.whole = e.Op == shell.Delete
		w.rough = false
		return
	}

	data := w.After.Data
	switch {
	case e.Op == shell.Replace:
		var isKnown bool
		data, isKnown = replacement(e)
		w.whole = true
		w.rough = !isKnown
		w.isCopy = e.Source != ""
	case e.Text != nil:
		data = slices.Concat(data, []byte(*e.Text))
	case e.edit != nil:
		data = w.edited(data, *e.edit)
	case e.hunks == nil:
		w.rough = true
	}

	if len(e.hunks) > 0 {
		data = w.patched(ctx, data, e.hunks)
	}
	w.After = tree.NewFile(data, cmp.Or(w.Before.Mode, tree.DefaultMode))
}

// replacement returns the bytes that take a file's place, if they can be told.
func replacement(e effect) (data []byte, known bool) {
	if e.Text != nil {
		return []byte(*e.Text), true
	}
	info, err := os.Stat(e.Source)
	if err != nil || !info.Mode().IsRegular() || info.Size() > timeline.MaxBytes {
		return nil, false
	}
	data, err = fsx.Read(e.Source, info.Size())
	return data, err == nil
}

// edited makes an edit. A harness may match text more loosely; the new text is then still judged.
func (w *plannedWrite) edited(data []byte, edit harness.Replacement) []byte {
	if edit.Old == "" && !w.After.Exists() {
		return []byte(edit.New)
	}

	if edit.Old != "" {
		if edit.All && bytes.Contains(data, []byte(edit.Old)) {
			return bytes.ReplaceAll(data, []byte(edit.Old), []byte(edit.New))
		}
		if edited, err := patch.Replace(data, edit.Old, edit.New); err == nil {
			return edited
		}
	}

	w.rough = true
	return slices.Concat(data, []byte("\n"+edit.New))
}

// patched applies hunks. If they do not fit, the lines that they add are still judged.
func (w *plannedWrite) patched(ctx context.Context, data []byte, hunks []patch.Hunk) []byte {
	patched, _, errs := patch.Apply(ctx, data, hunks)
	if len(errs) == 0 {
		return patched
	}

	w.rough = true
	return slices.Concat(data, added(hunks))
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
