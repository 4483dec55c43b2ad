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

func rival(value string, by *oplog.Stamp) Rival {
	return Rival{Value: value, Author: by.Actor.Name, At: by.Time}
}

// Conflicts returns the conflicts among the record's own ops, in the fields that a caller can settle.
func (r *Record) Conflicts() []Conflict {
	conflicts := []Conflict{}
	if len(r.Entries) < 2 {
		return conflicts
	}
	for _, f := range r.Kind.Fields {
		if f.Many || f.Managed && f != Removed && f != ClaimField && f != Home {
			continue
		}
		var rivals []Rival
		for _, head := range r.Heads(f.Name) {
			if !slices.ContainsFunc(rivals, func(other Rival) bool { return other.Value == shown(f, head) }) {
				rivals = append(rivals, rival(shown(f, head), head.Stamp))
			}
		}
		if f == Removed && len(rivals) == 1 && r.IsRemoved() {
			rivals = append(rivals, r.editsBesideRemoval()...)
		}
		if len(rivals) > 1 {
			head, _ := r.Shown(f)
			conflicts = append(conflicts, Conflict{Field: f.Name, Shown: shown(f, head), Values: rivals})
		}
	}
	return conflicts
}

// shown gives a claim as its holder, since one agent's two renewals do not disagree.
func shown(f *Field, head oplog.Head) string {
	var claim Claim
	if f == ClaimField && json.Unmarshal([]byte(head.Value), &claim) == nil {
		return claim.Name + " (" + Short(claim.Agent) + ")"
	}
	return head.Value
}

// editsBesideRemoval finds the edits that no removal saw. Nothing edits a
// record that it knows to be removed, so they are the tips that remove nothing.
func (r *Record) editsBesideRemoval() (edits []Rival) {
	for _, tip := range r.Tips() {
		if !slices.ContainsFunc(tip.Writes, func(w oplog.Survivor) bool { return w.Field == Removed.Name }) {
			edits = append(edits, rival("edited", &tip.Stamp))
		}
	}
	return edits
}
