package oplog

import (
	"iter"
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

	// BeganAsStandIn says that First only made a stand-in. The record's own first op, if it comes, takes its place.
	BeganAsStandIn bool `json:"stand_in,omitempty"`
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
//
// It changes the entries in place. To keep an earlier version of the state, apply to a Clone.
func (s *State) Apply(op *Op, place int) {
	change := op.Header.Changes[place]
	entry := Entry{Stamp: op.Stamp(), Tip: true, Writes: slices.Grow([]Survivor(nil), len(change.Writes))}
	for n, w := range change.Writes {
		entry.Writes = append(entry.Writes, Survivor{N: n, Field: w.Field, Value: op.Value(w)})
	}

	s.dropReplaced(change)
	at, _ := slices.BinarySearchFunc(s.Entries, entry, func(a, b Entry) int { return a.Compare(b.Stamp) })
	s.Entries = slices.Insert(s.Entries, at, entry)

	if len(change.Saw) == 0 || s.First.Op == "" {
		s.offerFirst(entry.Stamp, place, change.makesStandIn())
	}

	if op.Header.Action == Renewal {
		return
	}
	s.Version++
	if entry.Time.After(s.Updated) {
		s.Updated = entry.Time
	}
}

// offerFirst weighs an op that made the record. There are several if projects that each had it were joined.
func (s *State) offerFirst(stamp Stamp, place int, isStandIn bool) {
	isBetter := stamp.Compare(s.First) < 0
	if isStandIn != s.BeganAsStandIn {
		isBetter = !isStandIn
	}

	if s.First.Op == "" || isBetter {
		s.First = stamp
		s.Place = place
		s.BeganAsStandIn = isStandIn
	}
}

// Clone returns a state that Apply can change without changing this one.
func (s *State) Clone() State {
	clone := *s
	clone.Entries = slices.Clone(s.Entries)
	return clone
}

// dropReplaced takes out the writes that a change replaces. An entry goes once it has been seen and has no write left.
func (s *State) dropReplaced(change Change) {
	named := map[string]bool{} // the ops whose entries are yet to be found
	for _, op := range change.Saw {
		named[op] = true
	}
	replacedIn := map[WriteID]string{} // a write can replace only those of its own field
	for _, w := range change.Writes {
		for _, id := range w.Replaces {
			replacedIn[id] = w.Field
			named[id.Op()] = true
		}
	}

	// A change mostly names the latest entries, so its cost does not grow with the record.
	from := len(s.Entries)
	for from > 0 && len(named) > 0 {
		from--
		entry := &s.Entries[from]
		if !named[entry.Op] {
			continue
		}
		delete(named, entry.Op)

		if slices.Contains(change.Saw, entry.Op) {
			entry.Tip = false
		}
		entry.Writes = slices.DeleteFunc(slices.Clone(entry.Writes), func(w Survivor) bool {
			field, isNamed := replacedIn[writeID(entry.Op, w.N)]
			return isNamed && field == w.Field
		})
	}

	kept := slices.DeleteFunc(s.Entries[from:], func(e Entry) bool { return !e.Tip && len(e.Writes) == 0 })
	s.Entries = s.Entries[:from+len(kept)]
}

// Heads returns a field's heads, oldest first.
func (s *State) Heads(field string) []Head { return slices.Collect(s.EachHead(field)) }

// EachHead is Heads without a list.
func (s *State) EachHead(field string) iter.Seq[Head] {
	return func(yield func(Head) bool) {
		for i := range s.Entries {
			entry := &s.Entries[i]
			for n := range entry.Writes {
				w := &entry.Writes[n]
				if w.Field == field && !yield(Head{Stamp: &entry.Stamp, Value: w.Value, n: w.N}) {
					return
				}
			}
		}
	}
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
