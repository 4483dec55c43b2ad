package record

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// Conflict is a field that writers changed without seeing each other. It ends
// with any write to the field.
type Conflict struct {
	Field  string  `json:"field"`
	Shown  string  `json:"shown"`
	Values []Rival `json:"values"`
}

// edited is the side of a conflict that wrote to a record which the other side removed.
const edited = "edited"

// Rival is one side of a conflict.
type Rival struct {
	Value  string    `json:"value"`
	Author string    `json:"author"`
	At     time.Time `json:"at"`
}

func newRival(value string, by *oplog.Stamp) Rival {
	return Rival{Value: value, Author: by.Actor.Name, At: by.Time}
}

// Conflicts returns the conflicts among the record's own ops, in the fields that a caller can settle.
func (r *Record) Conflicts() []Conflict {
	conflicts := []Conflict{}
	if len(r.Entries) < 2 {
		return conflicts
	}

	for _, f := range r.Kind.Fields {
		if !canConflict(f) {
			continue
		}
		rivals := r.rivalsIn(f)
		if len(rivals) > 1 {
			head, _ := r.Shown(f)
			conflicts = append(conflicts, Conflict{Field: f.Name, Shown: rivalValue(f, head), Values: rivals})
		}
	}
	return conflicts
}

// canConflict reports whether a field has one value, which a caller has a way to choose.
func canConflict(f *Field) bool {
	if f.Many {
		return false
	}
	return !f.Managed || f == Removed || f == ClaimField || f == Home || f == Answer
}

// rivalsIn returns the distinct values that a field has.
func (r *Record) rivalsIn(f *Field) []Rival {
	var rivals []Rival
	for _, head := range r.Heads(f.Name) {
		if f == ClaimField && head.Value == "" { // a release ends only the claim that it saw
			continue
		}

		value := rivalValue(f, head)
		isListed := slices.ContainsFunc(rivals, func(other Rival) bool { return other.Value == value })
		if !isListed {
			rivals = append(rivals, newRival(value, head.Stamp))
		}
	}

	if f == Removed && len(rivals) == 1 && r.IsRemoved() {
		rivals = append(rivals, r.editsBesideRemoval()...)
	}
	return rivals
}

// rivalValue gives a claim as its holder, since one agent's two renewals do not disagree.
func rivalValue(f *Field, head oplog.Head) string {
	if f != ClaimField {
		return head.Value
	}

	var claim Claim
	if err := json.Unmarshal([]byte(head.Value), &claim); err != nil {
		return head.Value // a release, or an erased claim
	}
	return claim.Name + " (" + Short(claim.Agent) + ")"
}

// editsBesideRemoval finds the edits that no removal saw. Nothing edits a record that it knows to be removed, so they
// are the tips that remove nothing.
func (r *Record) editsBesideRemoval() []Rival {
	var edits []Rival
	for _, tip := range r.Tips() {
		removes := slices.ContainsFunc(tip.Writes, func(w oplog.Survivor) bool { return w.Field == Removed.Name })
		if !removes {
			edits = append(edits, newRival(edited, &tip.Stamp))
		}
	}
	return edits
}

// Keep ends a field's conflict in favour of one side, given as Conflicts has it.
func (d *Draft) Keep(f *Field, side string) {
	kind := d.Base.Kind
	switch {
	case f == ClaimField:
		d.Set(f, d.Base.longestClaimOf(side))
	case f == Removed && side == edited:
		d.Set(f, "")
	case f == Status && kind == Task:
		d.Set(f, side)
		d.keepRoundOf(side)
	default:
		d.Set(f, side)
	}

	// Any other write to a removed record would be in conflict with its removal.
	if f != Removed && d.Base.IsRemoved() {
		d.put(Removed, d.Base.Get(Removed), d.Base.Heads(Removed.Name))
	}

	removes := f == Removed && d.Get(f) != ""
	endsWork := f == Status && side != InProgress && kind.State(side).Claimed == ""
	if (removes || endsWork) && kind.Field(ClaimField.Name) != nil {
		d.Set(ClaimField, "")
	}
}

// keepRoundOf makes the round of review that gave a task a status its last one, if each side has come with its own.
func (d *Draft) keepRoundOf(status string) {
	rounds := d.Base.Heads(LastReview.Name)
	if len(rounds) < 2 {
		return
	}

	for _, head := range d.Base.Heads(Status.Name) {
		at := slices.IndexFunc(rounds, func(round oplog.Head) bool { return round.Op == head.Op })
		if head.Value == status && at >= 0 {
			d.Set(LastReview, rounds[at].Value)
			return
		}
	}
}

// longestClaimOf returns the stored claim of a holder, who may have renewed it in several clones.
func (r *Record) longestClaimOf(holder string) string {
	longest := ""
	for _, head := range r.Heads(ClaimField.Name) {
		if rivalValue(ClaimField, head) == holder && !endOfClaim(longest).After(endOfClaim(head.Value)) {
			longest = head.Value
		}
	}
	return longest
}
