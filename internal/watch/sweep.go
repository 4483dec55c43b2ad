package watch

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/manifest"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/team"
)

// someAgent names the writer of a file that changed while several agents' commands ran.
const someAgent = "one of the agents whose commands overlapped"

// sweep accounts for the files that changed while a command ran.
func (w *watcher) sweep(c call) error {
	if !c.Sweep {
		return nil
	}
	dirty, dirtyErr := w.status()
	rivals, rivalsErr := w.othersRunning()
	reserved, err := team.Reserved(w.c, w.tx)
	if err := cmp.Or(dirtyErr, rivalsErr, err); err != nil {
		return err
	}
	changed := slices.DeleteFunc(slices.Clone(dirty), func(e git.Entry) bool {
		return manifest.IsOwn(e.Path) || reserved[e.Path].Agent != "" || fsx.LastChange(w.tree.Name(e.Path)).Before(c.At)
	})
	for _, entry := range changed[:min(len(changed), maxFiles)] {
		if err := w.attribute(c, entry, rivals); err != nil {
			return err
		}
	}
	for _, entry := range dirty {
		delete(c.Known, entry.Path)
	}
	for file, known := range c.Known { // these are as git has them, so the command restored or committed them
		restored := slices.ContainsFunc(w.work.touches, func(t touch) bool {
			return t.Op == shell.Discard && t.discards(git.Entry{Path: file, Untracked: !t.Tracked})
		})
		if now, ok := w.observe(file); ok && now.SHA256 != known && (restored && !w.work.opaque || w.meant(file)) {
			if err := w.see(file, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// attribute takes a changed file for the command's work. If another agent's command ran too, only a lease can tell whose it is.
func (w *watcher) attribute(c call, entry git.Entry, rivals []string) error {
	writes, inHead, err := w.uncommitted(entry)
	now, ok := w.observe(entry.Path)
	known := c.Known[entry.Path]
	if err != nil || !ok || now.SHA256 == known && known != "" {
		return err
	}
	last := append(writes, history.Write{After: inHead})[0]
	knewIt := (known != "" || len(writes) == 0) && last.At.Before(c.Began)
	if now.SHA256 == last.After {
		if knewIt && last.Agent == w.c.Caller.ID { // its own work is back, as from a stash
			return w.see(entry.Path, now)
		}
		return nil
	}
	holder, err := team.Holder(w.c, w.tx, entry.Path)
	if err != nil || slices.Contains(rivals, holder) {
		return err
	}
	write := w.mine(cmp.Or(known, last.After), now.SHA256)
	if len(rivals) > 0 && !w.c.Caller.Under(holder) {
		write.Agent, write.Name = "", someAgent
	}
	if err := w.note(entry.Path, write, now); err != nil || write.Agent == "" || !knewIt {
		return err
	}
	return w.seeOwn(entry.Path, now, known != "")
}

// seeOwn counts a command's output as seen, unless a person may as well have saved that file meanwhile.
func (w *watcher) seeOwn(file string, now tree.File, wasKnown bool) error {
	seen, err := w.past.Seen(file)
	if err != nil || seen != "" && !wasKnown || !w.meant(file) && !now.IsBinary() {
		return err
	}
	return w.see(file, now)
}

// meant reports whether the command is one that would change a file.
func (w *watcher) meant(file string) bool {
	return w.work.opaque && (strings.Contains(w.e.Tool.Text, path.Base(file)) || formats(w.e.Tool.Text))
}
