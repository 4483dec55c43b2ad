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
			edits = append(edits, newRival("edited", &tip.Stamp))
		}
	}
	return edits
}
