package oplog

import (
	"slices"
	"time"
)

// State is the fold of one record's ops. One rule serves every field: its
// heads are the writes that nobody replaced. A single value has one head, or
// several in a conflict; a set has one for each member.
type State struct {
	First   Stamp     `json:"first"`   // the op that made the record
	Place   int       `json:"place"`   // the record's position in that op
	Updated time.Time `json:"updated"` // the latest wall time
	Version int       `json:"version"` // how many ops changed it
	Entries []Entry   `json:"entries"` // in op order
}

// Entry is what is left of one op on the record.
type Entry struct {
	Stamp
	Tip    bool       `json:"tip,omitempty"` // no op has seen it
	Writes []Survivor `json:"writes,omitempty"`
}

// Survivor is a write that nobody replaced.
type Survivor struct {
	N     int    `json:"n"`
	Field string `json:"f"`
	Value string `json:"v,omitempty"`
}

// Head is a surviving write together with its op.
type Head struct {
	*Stamp
	Value string
	n     int
}

// ID returns the name by which a later write replaces the head.
func (h Head) ID() WriteID { return writeID(h.Op, h.n) }

// Apply folds in the op's change at the given position. The caller applies
// each op once, after the ops it needs; in every such order the result is the same.
func (s *State) Apply(op *Op, place int) {
	change, entry := op.Header.Changes[place], Entry{Stamp: op.Stamp(), Tip: true}
	replaced := map[WriteID]string{}
	for n, w := range change.Writes {
		entry.Writes = append(entry.Writes, Survivor{N: n, Field: w.Field, Value: op.Value(w)})
		for _, id := range w.Replaces {
			replaced[id] = w.Field
		}
	}

	entries := make([]Entry, 0, len(s.Entries)+1)
	for _, old := range s.Entries {
		old.Tip = old.Tip && !slices.Contains(change.Saw, old.Op)
		if len(replaced) > 0 {
			old.Writes = slices.DeleteFunc(slices.Clone(old.Writes), func(w Survivor) bool {
				return replaced[writeID(old.Op, w.N)] == w.Field
			})
		}
		if old.Tip || len(old.Writes) > 0 {
			entries = append(entries, old)
		}
	}
	at, _ := slices.BinarySearchFunc(entries, entry, func(a, b Entry) int { return a.Compare(b.Stamp) })
	s.Entries = slices.Insert(entries, at, entry)

	if s.First.Op == "" || entry.Compare(s.First) < 0 {
		s.First, s.Place = entry.Stamp, place
	}
	if op.Header.Action != Renewal {
		s.Version++
		if entry.Time.After(s.Updated) {
			s.Updated = entry.Time
		}
	}
}

// Heads returns a field's heads, oldest first.
func (s *State) Heads(field string) []Head {
	var heads []Head
	for i := range s.Entries {
		for _, w := range s.Entries[i].Writes {
			if w.Field == field {
				heads = append(heads, Head{Stamp: &s.Entries[i].Stamp, Value: w.Value, n: w.N})
			}
		}
	}
	return heads
}

// Tips returns the ops on the record that no other op has seen.
func (s *State) Tips() []Entry {
	var tips []Entry
	for _, entry := range s.Entries {
		if entry.Tip {
			tips = append(tips, entry)
		}
	}
	return tips
}
