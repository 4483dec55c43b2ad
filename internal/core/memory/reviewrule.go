package memory

import (
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// NotesAreReviewed returns the rule that no write takes a note past the person who is to see it first. With isUpkeep,
// an agent may change an active note all the same; that is for the actions which declare action.NoteUpkeep.
func NotesAreReviewed(ws *workspace.Workspace, isUpkeep bool) store.Rule {
	return func(_ *store.Tx, d *record.Draft) error {
		if d.Base.Kind.Family != record.Notes {
			return nil
		}

		isElsewhere := d.Get(record.Home) != ""
		isStandIn := isElsewhere && (d.IsNew() || d.Base.Get(record.Home) != "")
		arrives := !isElsewhere && (d.IsNew() || d.Touches(record.Home))
		switch {
		case isStandIn: // no agent is shown one
			return nil
		case arrives:
			holdUncurated(ws.Caller, ws.Config.Memory, ws.Console, d)
			return nil
		default:
			return reviewEdit(ws.Caller, ws.Config.Memory, d, isUpkeep)
		}
	}
}

// holdUncurated keeps a note that an agent brings in without curation, as by an import or a move, from bypassing a
// person's review.
func holdUncurated(caller workspace.Caller, policy config.Memory, console *workspace.Console, d *record.Draft) {
	if caller.Person {
		return
	}

	// What an agent imports is not known to be a person's.
	if d.Touches(record.Imported) && d.Get(record.Source) == record.ByPerson {
		d.Set(record.Source, record.ByAgent)
	}

	if needsReview(caller, policy) && d.Get(record.Status) == record.Active {
		makePending(d)
		console.Warn("the notes wait for a person: `belay memory pending`")
	}
}

// needsReview reports whether what the caller writes must wait for a person.
func needsReview(caller workspace.Caller, policy config.Memory) bool {
	return !policy.AutoPromote && !hasPrivilege(caller, policy, mayPromote)
}

// makePending has a new note wait for a person. Until it is promoted, it only proposes to supersede others.
func makePending(d *record.Draft) {
	older := d.Written(record.Supersedes)
	d.Set(record.Status, record.Pending)
	d.Replace(record.Supersedes)
	d.Add(record.Proposes, older...)
}

// reviewEdit checks a write to a note that is here already. If the write promotes the note, that supersedes what it
// proposed to.
func reviewEdit(caller workspace.Caller, policy config.Memory, d *record.Draft, isUpkeep bool) error {
	if err := checkPathsAllowed(policy, d.Written(record.Paths)); err != nil {
		return err
	}

	id := record.Short(d.Base.ID)
	from := d.Base.Get(record.Status)
	to := d.Get(record.Status)
	wasKeptOut := from == record.Pending || from == record.Rejected
	if wasKeptOut && to == record.Active {
		if err := checkPrivilege(caller, policy, mayPromote); err != nil {
			return err
		}
		d.Add(record.Supersedes, d.Base.List(record.Proposes)...)
		d.Replace(record.Proposes)
		return nil
	}
	if wasKeptOut && len(d.Written(record.Supersedes)) > 0 {
		return fault.New(fault.Refused, "note %s has not been let in, so it cannot supersede another", id)
	}

	isOrWasActive := from == record.Active || to == record.Active
	if needsReview(caller, policy) && !isUpkeep && isOrWasActive && changesWhatAgentsSee(d) {
		return fault.New(fault.Refused, "notes wait for a person here, and so do changes to note %s", id).
			WithHint("Propose a new one with `belay remember`, and have it supersede this.")
	}
	return nil
}

// changesWhatAgentsSee reports whether a draft changes what a note says, or to whom, where and when it is shown.
func changesWhatAgentsSee(d *record.Draft) bool {
	return touchesAny(d,
		record.Status, record.Title, record.Body, record.Supersedes, record.KindField,
		record.Paths, record.Expires, record.Removed, record.Audience, record.Home,
	)
}
