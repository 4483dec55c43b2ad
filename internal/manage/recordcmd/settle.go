package recordcmd

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// conflict is a disagreement on a record, as callers see it.
type conflict struct {
	record.Conflict
	Digest string `json:"digest"` // of its sides

	// DecidedBy is the command that ends it, if that takes more than keeping a side.
	DecidedBy string `json:"decided_by,omitempty"`
}

// conflictsOf returns the conflicts among a record's own writes and, for a note, that with its rivals.
func conflictsOf(tx *store.Tx, r *record.Record) ([]conflict, error) {
	conflicts := []conflict{}
	for _, own := range r.Conflicts() {
		var values []string
		for _, side := range own.Values {
			values = append(values, side.Value)
		}
		conflicts = append(conflicts, conflict{own, digestOf(values), decidedBy(r.Kind, own.Field)})
	}

	rivals, err := tx.Rivals(r)
	if err != nil || len(rivals) == 0 {
		return conflicts, err
	}

	rivalry := record.Conflict{Field: record.Supersedes.Name, Shown: r.ID}
	var versions []string
	for _, id := range append(rivals, r.ID) {
		note, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		side := record.Rival{Value: id, Author: note.AuthorName(), At: note.CreatedAt()}
		rivalry.Values = append(rivalry.Values, side)
		versions = append(versions, fmt.Sprint(id, " ", note.Version))
	}
	return append(conflicts, conflict{Conflict: rivalry, Digest: digestOf(versions)}), nil
}

func digestOf(sides []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", sides))
	return fmt.Sprintf("%x", sum[:8])
}

// decidedBy names the command for a decision that has effects: an answer is mailed, and a proposal is adopted.
func decidedBy(kind *record.Kind, field string) string {
	switch {
	case kind == record.Request && (field == record.Status.Name || field == record.Answer.Name):
		return "request resolve"
	case kind == record.Proposal && field == record.Status.Name:
		return "proposal approve"
	default:
		return ""
	}
}

type settleInput struct {
	idInput
	Field  string `json:"field" is:"required word" doc:"The field that is in conflict"`
	Side   int    `json:"side" is:"required min=1" doc:"The number of the side to keep, as record get lists them"`
	Digest string `json:"digest" is:"word" doc:"Settle it only if the conflict still has this digest"`
}

func settle(c *action.Call, tx *store.Tx, in settleInput) (view, error) {
	r, err := tx.Get(in.ID, "")
	if err != nil {
		return view{}, err
	}
	found, err := findConflict(tx, r, in)
	if err != nil {
		return view{}, err
	}
	kept := found.Values[in.Side-1].Value

	if found.Field == record.Supersedes.Name {
		err = archiveRivals(tx, found.Values, kept)
	} else {
		err = keepValue(c, tx, r, r.Kind.Field(found.Field), kept)
	}
	if err != nil {
		return view{}, err
	}
	return sealAndView(c.Ctx, c.Workspace, tx, r.ID)
}

// findConflict returns the conflict that the caller means, if it is as the caller saw it and has the side to keep.
func findConflict(tx *store.Tx, r *record.Record, in settleInput) (conflict, error) {
	conflicts, err := conflictsOf(tx, r)
	if err != nil {
		return conflict{}, err
	}

	name := r.Kind.Name + " " + record.Short(r.ID)
	hint := fmt.Sprintf("`belay record get %s` shows how it stands.", record.Short(r.ID))
	at := slices.IndexFunc(conflicts, func(c conflict) bool { return c.Field == in.Field })
	if at < 0 {
		return conflict{}, fault.New(fault.Conflict, "%s has no conflict in %s", name, in.Field).WithHint("%s", hint)
	}

	found := conflicts[at]
	isOfRemoval := func(c conflict) bool { return c.Field == record.Removed.Name }
	switch {
	case r.IsRemoved() && !isOfRemoval(found) && slices.ContainsFunc(conflicts, isOfRemoval):
		return conflict{}, fault.New(fault.Conflict, "one side has removed %s, so settle that first", name).
			WithHint("%s", hint)
	case in.Digest != "" && in.Digest != found.Digest:
		return conflict{}, fault.New(fault.Stale, "the sides of the conflict in %s have changed", name).
			WithHint("%s", hint)
	case in.Side > len(found.Values):
		return conflict{}, fault.New(fault.Invalid, "the conflict has only %d sides", len(found.Values)).
			WithHint("%s", hint)
	case found.DecidedBy != "":
		return conflict{}, fault.New(fault.Refused, "%s must be decided once more", name).
			WithHint("See `belay %s --help`.", found.DecidedBy)
	default:
		return found, nil
	}
}

func archiveRivals(tx *store.Tx, sides []record.Rival, keptID string) error {
	for _, side := range sides {
		if side.Value == keptID {
			continue
		}
		note, err := tx.Load(side.Value)
		if err != nil {
			return err
		}

		d := tx.Edit(note)
		d.Set(record.Status, record.Archived)
		// Of two notes that supersede each other, the one that is kept must stay in force.
		older := slices.DeleteFunc(note.List(record.Supersedes), func(id string) bool { return id == keptID })
		d.Replace(record.Supersedes, older...)
	}
	return nil
}

func keepValue(c *action.Call, tx *store.Tx, r *record.Record, f *record.Field, value string) error {
	d := tx.Edit(r)
	d.Keep(f, value)

	held, wasClaimed := r.Claim()
	changesHolder := f == record.ClaimField && wasClaimed && d.Get(f) != r.Get(f)
	if changesHolder && r.Kind == record.Task {
		return lease.Forfeit(c.Workspace, tx, r.ID, held.Agent)
	}
	return nil
}
