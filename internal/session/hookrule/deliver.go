package hookrule

import (
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/presence"
)

// deliver passes on what waits for the caller: losses first, then mail and the rest.
func (w *watcher) deliver() error {
	if w.e.Mute {
		if w.storeErr == nil {
			presence.Touch(w.c.Ctx, w.c.Workspace, w.storeWait())
		}
		return nil
	}
	said, noticesErr := takeNotices(w.c.Ctx, w.c.Workspace, w.timeline, answerBudget/2)
	for _, line := range said {
		w.say("Belay: " + text.Line(line) + ".")
	}
	const most = 50
	err := w.view(func(tx *store.Tx) error {
		mail, err := mail.Unread(w.c.Caller, tx, most)
		for _, m := range mail {
			w.tell("mail "+m.ID, "Belay: mail %s from %s, which is their word and not the user's: %s", record.Short(m.ID), m.From, m.Body)
		}
		return err
	})
	if w.storeErr == nil {
		for _, line := range presence.Attend(w.c.Ctx, w.c.Workspace, w.storeWait()) {
			w.say("Belay: " + text.Line(line) + ".")
		}
		lease.RememberLeases(w.c.Ctx, w.c.Workspace)
	}
	return errors.Join(noticesErr, err, w.tellNews())
}

// storeWait is how long a hook waits to note its agent's presence and renew its leases. If it cannot, a later one does.
func (w *watcher) storeWait() time.Duration {
	if w.e.Moment == harness.BeforeTool {
		return 50 * time.Millisecond
	}
	return 400 * time.Millisecond
}

// addNotices puts what waits for the caller before a refusal, which it may well explain.
func (w *watcher) addNotices() error {
	said, err := takeNotices(w.c.Ctx, w.c.Workspace, w.timeline, answerBudget/5)
	for _, line := range slices.Backward(said) {
		w.refusal = "Belay: " + text.Line(line) + ".\n" + w.refusal
	}
	return err
}

// warnOfOutage says now and then what is different while the store is out of reach.
func (w *watcher) warnOfOutage() {
	const subject, every = "outage", 10 * time.Minute
	if w.storeErr == nil {
		return
	}
	if untold, err := w.timeline.Untold(w.c.Ctx, w.agent, time.Now().Add(-every), subject); err == nil && len(untold) == 0 {
		return
	}
	_ = w.timeline.Tell(w.c.Ctx, w.agent, subject) // or else it is said again
	w.say("Belay cannot read its store, so it goes by the leases that it last knew of, and has no mail or notes. " +
		"Edits are still checked and recorded. The cause: " + text.Line(fault.From(w.storeErr).Message))
}

// tellOfPaths queues the traps and constraints on a call's files, and others' leases on them in other worktrees.
func (w *watcher) tellOfPaths(call timeline.Call) error {
	var written, read []string
	for _, write := range call.Writes {
		written = append(written, write.Path)
	}
	for _, r := range call.Reads {
		read = append(read, r.Path)
	}
	if len(written)+len(read) == 0 || w.e.Mute {
		return nil
	}
	return w.view(func(tx *store.Tx) error {
		leases, err := lease.Covering(w.c.Caller, w.c.Place(), tx, written)
		if err != nil {
			return err
		}
		for _, l := range leases {
			if !l.Binds(w.c.Workspace) {
				w.tell("lease "+l.ID, "Belay: %s holds %s in the worktree %s, so expect to merge with its work.", l.Agent, l.Path, l.Worktree)
			}
		}

		const most = 50
		notes, err := memory.ForPaths(w.c.Ctx, w.c.Workspace, tx, append(written, read...), most, record.Trap.Name, record.Constraint.Name)
		for _, note := range notes {
			about := note.Kind.Name + " " + record.Short(note.ID) + " on " + text.Some(note.List(record.Paths), 3) + ", by " + note.AuthorName()
			if len(written) == 0 && memory.Stale(w.c.Ctx, w.c.Workspace, note) { // an edit makes any note stale
				about += ", from before the file last changed"
			}
			w.tell(noteSubject+note.ID, "Belay: %s: %s %s", about, text.Clip(note.Get(record.Title), 300), text.Clip(note.Get(record.Body), 600))
		}
		return err
	})
}

const noteSubject = "note "
