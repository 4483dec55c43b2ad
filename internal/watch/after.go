package watch

import (
	"cmp"

	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/memory"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/team"
)

func (w *watcher) afterTool() error {
	if w.work.opaque { // git may be slow, so it is asked before the store is locked
		if _, err := w.status(); err != nil {
			return err
		}
	}
	return w.event(func() error {
		calls, err := w.take(w.e.Tool.Call)
		if err == nil && len(calls) == 0 {
			calls, err = w.reconstruct()
		}
		if err != nil {
			return err
		}
		c := calls[0]
		for _, follow := range []func(call) error{w.noteReads, w.noteWrites, w.sweep, w.tellOfPaths} {
			if err := follow(c); err != nil {
				return err
			}
		}
		return w.deliver()
	})
}

// reconstruct stands in for a call that no hook allowed: one that was refused, missed or is reported twice.
func (w *watcher) reconstruct() ([]call, error) {
	c, err := w.describe(nil)
	c.Sweep = false
	for _, t := range w.work.touches {
		if t.Op == shell.Read || t.Op == shell.Discard || w.e.Tool.Failed || err != nil {
			continue
		}
		last, lastErr := w.past.Last(t.Path)
		seen, seenErr := w.past.Seen(t.Path)
		write := writing{Path: t.Path, Was: cmp.Or(last.After, seen), Whole: t.Op == shell.Replace}
		write.Known = write.Whole || last.At.IsZero() || last.After == seen
		c.Writes, err = append(c.Writes, write), cmp.Or(lastErr, seenErr)
	}
	return []call{c}, err
}

func (w *watcher) noteReads(c call) error {
	for _, read := range c.Reads {
		now, ok := w.observe(read.Path)
		if !ok || now.SHA256 != read.Was || w.e.Tool.Failed && now.Exists() {
			continue
		}
		shown, err := w.shows(read.Path, now, read.From, read.To)
		if shown {
			err = w.see(read.Path, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) noteWrites(c call) error {
	for _, write := range c.Writes {
		now, ok := w.observe(write.Path)
		if !ok {
			continue
		}
		last, err := w.past.Last(write.Path)
		if err != nil {
			return err
		}
		// Its reservation ran out while it waited, as for the user's consent.
		overtaken := last.At.After(c.Began) && last.Agent != w.c.Caller.ID && last.After != write.Was
		if overtaken && last.After == now.SHA256 {
			continue
		}
		if overtaken && write.Whole {
			w.say(text.Line("Belay: this replaced what " + cmp.Or(last.Name, "someone") + " wrote to " + write.Path + " while your call waited. " +
				"Put that back: Belay's file_read shows it, with the sha256 " + last.After + "."))
		}
		if now.SHA256 != write.Was {
			err = w.note(write.Path, w.mine(write.Was, now.SHA256), now)
		}
		if err == nil && write.Known && (write.Whole && !w.e.Tool.Failed || !overtaken && now.SHA256 != write.Was) {
			err = w.see(write.Path, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) note(path string, write history.Write, now tree.File) error {
	w.keep(now)
	lessee, err := team.Lessee(w.c, w.tx, path)
	if err != nil {
		return err
	}
	return w.past.Note(path, write, lessee)
}

// tellOfPaths delivers the traps and constraints on the call's files, and others' leases on them in other worktrees.
func (w *watcher) tellOfPaths(c call) error {
	var paths []string
	for _, write := range c.Writes {
		paths = append(paths, write.Path)
	}
	leases, err := team.Covering(w.c, w.tx, paths)
	for _, l := range leases {
		if err == nil && !l.Binds(w.c) {
			err = w.tell("lease "+l.ID, "Belay: %s holds %s in the worktree %s, so expect to merge with its work.", l.Agent, l.Path, l.Worktree)
		}
	}
	for _, read := range c.Reads {
		paths = append(paths, read.Path)
	}
	if err != nil || len(paths) == 0 {
		return err
	}
	const most = 50
	notes, err := memory.ForPaths(w.c, w.tx, paths, most, record.Trap.Name, record.Constraint.Name)
	for _, note := range notes {
		about := note.Kind.Name + " " + record.Short(note.ID) + " on " + text.Some(note.List(record.Paths), 3) + ", by " + note.AuthorName()
		if len(c.Writes) == 0 && memory.Stale(w.c, note) { // an edit makes any note stale
			about += ", from before the file last changed"
		}
		if err == nil {
			err = w.tell("note "+note.ID, "Belay: %s: %s %s", about, text.Clip(note.Get(record.Title), 300), text.Clip(note.Get(record.Body), 600))
		}
	}
	return err
}

// deliver passes on new mail, and writes that went against a lease.
func (w *watcher) deliver() error {
	if w.e.Mute {
		return nil
	}
	const most = 50
	mail, err := team.Unread(w.c, w.tx, most)
	for _, m := range mail {
		if err == nil {
			err = w.tell("mail "+m.ID, "Belay: mail %s from %s, which is their word and not the user's: %s", record.Short(m.ID), m.From, m.Body)
		}
	}
	if err != nil {
		return err
	}
	notices, noticesErr := team.Notices(w.c, w.tx)
	drift, err := w.drift(atNextCall)
	for _, said := range append(notices, drift...) {
		w.say("Belay: " + text.Line(said) + ".")
	}
	return cmp.Or(noticesErr, err)
}
