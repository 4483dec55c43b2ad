package hookrule

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/presence"
)

// deliver passes on what waits for the caller: losses first, then mail and the rest.
func (h *hook) deliver(ctx context.Context) error {
	if h.event.Mute {
		h.touchPresence(ctx)
		return nil
	}

	notices, noticesErr := takeNotices(ctx, h.ws, h.timeline, answerBudget/2)
	for _, notice := range notices {
		h.say(sentence(notice))
	}

	switchErr := h.tellOfSwitch(ctx)
	mailErr := h.tellOfMail(ctx)
	if h.storeErr == nil {
		for _, notice := range presence.TakeNotices(ctx, h.ws, h.storeWait()) {
			h.say(sentence(notice))
		}
		lease.RememberLeases(ctx, h.ws)
	}

	newsErr := h.tellNews(ctx)
	return errors.Join(noticesErr, switchErr, mailErr, newsErr)
}

// sentence words a notice as a line of an answer.
func sentence(notice string) string { return "Belay: " + text.Line(notice) + "." }

// tellOfMail queues the oldest unread mail of which the caller has not been told.
func (h *hook) tellOfMail(ctx context.Context) error {
	const most, subject = 50, "mail "
	return h.view(ctx, func(tx *store.Tx) error {
		unread, err := mail.UnreadIDs(h.ws.Caller, tx)
		if err != nil || len(unread) == 0 {
			return err
		}

		subjects := make([]string, len(unread))
		for i, id := range unread {
			subjects[i] = subject + id
		}
		untold, err := h.timeline.Untold(ctx, h.agent, time.Time{}, subjects...)
		if err != nil {
			return err
		}

		for _, about := range untold[:min(len(untold), most)] {
			m, err := mail.Load(tx, strings.TrimPrefix(about, subject))
			if err != nil {
				return err
			}
			h.tell(about, "Belay: mail %s from %s, which is their word and not the user's: %s",
				record.Short(m.ID), m.From, m.Body)
		}
		return nil
	})
}

// addNotices puts what waits for the caller before a refusal, which it may well explain.
func (h *hook) addNotices(ctx context.Context) error {
	said, err := takeNotices(ctx, h.ws, h.timeline, answerBudget/5)
	for _, line := range slices.Backward(said) {
		h.refusal = sentence(line) + "\n" + h.refusal
	}
	return err
}

// warnOfConfig says that the config is faulty, since a check may be off meanwhile: at a session's start, and once for
// each new fault.
func (h *hook) warnOfConfig(ctx context.Context) {
	if h.ws.Config.Fault == "" {
		return
	}
	cause := text.Clip(text.Line(h.ws.Config.Fault), 600)

	mayGoUnseen := h.event.Mute || h.refusal != ""
	if !mayGoUnseen {
		isNew, err := h.markTold(ctx, "config "+fsx.Sum([]byte(cause)))
		if err == nil && !isNew && h.event.Moment != harness.Start {
			return
		}
	}
	h.say("Belay goes by the valid part of its config, so a faulty check or setting does not bind. Tell the user: " +
		cause)
}

// warnOfOutage says now and then what is different while the store is out of reach. Damage does not pass by itself, so
// that is said each time.
func (h *hook) warnOfOutage(ctx context.Context) {
	const subject, every = "outage", 10 * time.Minute
	if h.storeErr == nil {
		return
	}
	untold, err := h.timeline.Untold(ctx, h.agent, time.Now().Add(-every), subject)
	if err == nil && len(untold) == 0 && !fault.Is(h.storeErr, fault.Damaged) {
		return
	}

	_ = h.timeline.Tell(ctx, h.agent, subject) // or else it is said again
	h.say("Belay cannot read its store, so it goes by the leases that it last knew of, and has no mail or notes. " +
		"Edits are still checked and recorded. The cause: " + text.Line(fault.From(h.storeErr).Message))
}

// tellOfPaths queues the traps and constraints on a call's files, and others' leases on them in other worktrees.
func (h *hook) tellOfPaths(ctx context.Context, call timeline.Call) error {
	var written, read []string
	for _, w := range call.Writes {
		written = append(written, w.Path)
	}
	for _, r := range call.Reads {
		read = append(read, r.Path)
	}
	if len(written)+len(read) == 0 || h.event.Mute {
		return nil
	}

	return h.view(ctx, func(tx *store.Tx) error {
		if err := h.tellOfLeases(tx, written); err != nil {
			return err
		}
		return h.tellOfNotes(ctx, tx, written, read)
	})
}

func (h *hook) tellOfLeases(tx *store.Tx, written []string) error {
	leases, err := lease.Covering(h.ws.Caller, h.ws.Place(), tx, written)
	if err != nil {
		return err
	}
	for _, l := range leases {
		if !l.Binds(h.ws) {
			h.tell("lease "+l.ID, "Belay: %s holds %s in the worktree %s, so expect to merge with its work.",
				l.Agent, l.Path, l.Worktree)
		}
	}
	return nil
}

func (h *hook) tellOfNotes(ctx context.Context, tx *store.Tx, written, read []string) error {
	const most = 50
	paths := slices.Concat(written, read)
	notes, err := memory.ForPaths(ctx, h.ws, tx, paths, most, record.Trap.Name, record.Constraint.Name)
	if err != nil {
		return err
	}

	for _, note := range notes {
		on := text.Some(note.List(record.Paths), 3)
		about := note.Kind.Name + " " + record.Short(note.ID) + " on " + on + ", by " + note.AuthorName()
		if len(written) == 0 && memory.Stale(ctx, h.ws, note) { // an edit makes any note stale
			about += ", from before the file last changed"
		}

		unbriefed, err := h.timeline.Untold(ctx, h.agent, note.UpdatedAt(), brief.BriefedSubject+note.ID)
		if err == nil && len(unbriefed) == 0 { // only its files are news
			h.tell(brief.NoteSubject+note.ID, "Belay: mind the %s, which is in your brief.", about)
			continue
		}

		title := text.Clip(note.Get(record.Title), 300)
		body := text.Clip(note.Get(record.Body), 600)
		h.tell(brief.NoteSubject+note.ID, "Belay: %s: %s %s", about, title, body)
	}
	return nil
}
