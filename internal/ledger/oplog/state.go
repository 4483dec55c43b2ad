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
	N     int    `json:"n"` // its position in its op's change
	Field string `json:"f"`
	Value string `json:"v,omitempty"`
}

// Head is a surviving write together with its op.
type Head struct {
	*Stamp
	Value string
	n     int // its position in its op's change
}

// ID returns the name by which a later write replaces the head.
func (h Head) ID() WriteID { return writeID(h.Op, h.n) }

// Apply folds in the op's change at the given position. The caller applies
// each op once, after the ops it needs; in every such order the result is the same.
func (s *State) Apply(op *Op, place int) {
	change := op.Header.Changes[place]
	entry := Entry{Stamp: op.Stamp(), Tip: true}
	for n, w := range change.Writes {
		entry.Writes = append(entry.Writes, Survivor{N: n, Field: w.Field, Value: op.Value(w)})
	}

	entries := s.entriesLeftBy(change)
	at, _ := slices.BinarySearchFunc(entries, entry, func(a, b Entry) int { return a.Compare(b.Stamp) })
	s.Entries = slices.Insert(entries, at, entry)

	if s.First.Op == "" || entry.Compare(s.First) < 0 {
		s.First = entry.Stamp
		s.Place = place
	}

	if op.Header.Action == Renewal {
		return
	}
	s.Version++
	if entry.Time.After(s.Updated) {
		s.Updated = entry.Time
	}
}

// entriesLeftBy returns the entries without the writes that a change replaces. An entry goes once it has been seen and
// has no write left. The result is a copy, since an earlier version of the state may share the entries.
func (s *State) entriesLeftBy(change Change) []Entry {
	replacedIn := map[WriteID]string{} // a write can replace only those of its own field
	for _, w := range change.Writes {
		for _, id := range w.Replaces {
			replacedIn[id] = w.Field
		}
	}

	entries := make([]Entry, 0, len(s.Entries)+1)
	for _, entry := range s.Entries {
		if slices.Contains(change.Saw, entry.Op) {
			entry.Tip = false
		}
		if len(replacedIn) > 0 {
			entry.Writes = slices.DeleteFunc(slices.Clone(entry.Writes), func(w Survivor) bool {
				return replacedIn[writeID(entry.Op, w.N)] == w.Field
			})
		}
		if entry.Tip || len(entry.Writes) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Heads returns a field's heads, oldest first.
func (s *State) Heads(field string) []Head {
	var heads []Head
	for i := range s.Entries {
		entry := &s.Entries[i]
		for _, w := range entry.Writes {
			if w.Field == field {
				heads = append(heads, Head{Stamp: &entry.Stamp, Value: w.Value, n: w.N})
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
