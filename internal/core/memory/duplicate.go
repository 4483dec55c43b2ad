package memory

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// maxConfirmations is where duplicates stop adding to a note's count.
const maxConfirmations = 1000

// findDuplicate returns the live note that says what a proposal does, to the same agents, or nil.
func findDuplicate(tx *store.Tx, proposed *record.Draft) (*record.Record, error) {
	candidates, err := tx.Records(notesLike(tx, proposed))
	if err != nil {
		return nil, err
	}

	check := proposed.Get(record.Rule)
	for _, note := range candidates {
		bringsNewCheck := check != "" && check != note.Get(record.Rule)
		forSameAgents := fsx.Fold(note.Get(record.Audience)) == fsx.Fold(proposed.Get(record.Audience))
		if isComparable(proposed, note) && forSameAgents && !bringsNewCheck {
			return note, nil
		}
	}
	return nil, nil
}

// confirmDuplicate counts a proposal as a confirmation of the note that says the same. What else the proposal brings
// is added to the note, unless that would bypass a person's review, or share what was to stay private.
func confirmDuplicate(
	caller workspace.Caller,
	console *workspace.Console,
	tx *store.Tx,
	existing *record.Record,
	proposed *record.Draft,
	mustWait bool,
) (Outcome, error) {
	isPending := existing.Standing() == record.Pending
	samePrivacy := proposed.IsPrivate() == (existing.Get(record.Private) == "true")
	takesExtras := samePrivacy && (isPending || !mustWait)

	if takesExtras && !isPending {
		if err := checkNotSuperseded(tx, newlySuperseded(existing, proposed)); err != nil {
			return Outcome{}, err
		}
	}

	d := tx.Edit(existing)
	if samePrivacy && !isAutomatic(proposed) && existing.Confirmations() < maxConfirmations {
		d.Add(record.Confirmed, "true")
	}
	if takesExtras {
		addExtras(d, proposed)
	} else if touchesAny(proposed, record.Tags, record.Paths, record.Supersedes) {
		console.Warn("its tags, paths and supersessions were not added to note %s", record.Short(existing.ID))
	}

	receipt, err := leaveReceipt(caller, tx, proposed, Receipt{
		Cause:    causeDuplicate,
		Detail:   "note " + record.Short(existing.ID) + " says the same",
		Existing: existing.ID,
		Next:     "If it is wrong, remember what is right and supersede it.",
	})
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{ID: existing.ID, Outcome: Duplicate, Receipt: receipt}, nil
}

func isAutomatic(d *record.Draft) bool { return d.Get(record.Source) == record.Automatic }

// newlySuperseded returns the notes that a proposal supersedes, and the existing note does not yet.
func newlySuperseded(existing *record.Record, proposed *record.Draft) []string {
	already := existing.List(record.Supersedes)
	return slices.DeleteFunc(proposed.Written(record.Supersedes), func(id string) bool {
		return slices.Contains(already, id)
	})
}

// addExtras gives an existing note a duplicate's tags, paths and supersessions. A note that expires also takes the
// duplicate's expiry, which may be none.
func addExtras(d, duplicate *record.Draft) {
	d.Add(record.Tags, duplicate.Written(record.Tags)...)
	d.Add(record.Paths, duplicate.Written(record.Paths)...)

	link := record.Supersedes
	if d.Base.Standing() == record.Pending {
		link = record.Proposes
	}
	d.Add(link, duplicate.Written(record.Supersedes)...)

	if d.Base.Get(record.Expires) != "" && !isAutomatic(duplicate) {
		d.Set(record.Expires, duplicate.Get(record.Expires))
	}
}
