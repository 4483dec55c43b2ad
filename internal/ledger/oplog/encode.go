package oplog

import (
	"encoding/json"
	"strconv"
	"time"
)

// Encode returns the bytes that json.Marshal would, in a third of the time. Clones compare them in their digests, so
// they must not differ.
func (s *State) Encode() ([]byte, error) {
	e := encoder{out: make([]byte, 0, s.roughSize())}

	e.raw(`{"first":`)
	e.stamp(&s.First)
	e.number(`},"place":`, int64(s.Place))
	e.time(`,"updated":`, s.Updated)
	e.number(`,"version":`, int64(s.Version))
	e.raw(`,"entries":`)
	encodeList(&e, s.Entries, e.entry)
	e.flag(`,"stand_in":true`, s.BeganAsStandIn)
	e.raw(`}`)
	return e.out, e.err
}

func (s *State) roughSize() int {
	const perStamp, perWrite = 320, 40

	size := perStamp
	for i := range s.Entries {
		size += perStamp
		for _, w := range s.Entries[i].Writes {
			size += perWrite + len(w.Value)
		}
	}
	return size
}

// encoder's methods take what comes before the value as well.
type encoder struct {
	out []byte
	err error
}

// stamp leaves its object open, since an entry has more.
func (e *encoder) stamp(s *Stamp) {
	e.text(`{"op":`, s.Op)
	e.number(`,"clock":`, s.Clock)
	e.time(`,"time":`, s.Time)
	e.text(`,"actor":{"id":`, s.Actor.ID)
	e.text(`,"name":`, s.Actor.Name)
	e.flag(`,"person":true`, s.Actor.Person)
	e.textIfAny(`,"harness":`, s.Actor.Harness)
	e.textIfAny(`,"model":`, s.Actor.Model)
	e.raw(`}`)
}

func (e *encoder) entry(entry *Entry) {
	e.stamp(&entry.Stamp)
	e.flag(`,"tip":true`, entry.Tip)
	if len(entry.Writes) > 0 {
		e.raw(`,"writes":`)
		encodeList(e, entry.Writes, e.survivor)
	}
	e.raw(`}`)
}

func (e *encoder) survivor(w *Survivor) {
	e.number(`{"n":`, int64(w.N))
	e.text(`,"f":`, w.Field)
	e.textIfAny(`,"v":`, w.Value)
	e.raw(`}`)
}

func encodeList[T any](e *encoder, items []T, encode func(*T)) {
	if items == nil {
		e.raw(`null`)
		return
	}

	e.raw(`[`)
	for i := range items {
		e.flag(`,`, i > 0)
		encode(&items[i])
	}
	e.raw(`]`)
}

func (e *encoder) raw(s string) { e.out = append(e.out, s...) }

func (e *encoder) flag(s string, isSet bool) {
	if isSet {
		e.raw(s)
	}
}

func (e *encoder) number(before string, n int64) {
	e.raw(before)
	e.out = strconv.AppendInt(e.out, n, 10)
}

func (e *encoder) time(before string, t time.Time) {
	e.raw(before)
	e.raw(`"`)
	out, err := t.AppendText(e.out)
	if err != nil {
		e.err = err
		return
	}
	e.out = out
	e.raw(`"`)
}

func (e *encoder) textIfAny(before, s string) {
	if s != "" {
		e.text(before, s)
	}
}

func (e *encoder) text(before, s string) {
	e.raw(before)
	if needsEscapes(s) {
		quoted, _ := json.Marshal(s) // a string always encodes
		e.out = append(e.out, quoted...)
		return
	}

	e.raw(`"`)
	e.raw(s)
	e.raw(`"`)
}

func needsEscapes(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || isEscaped[c] {
			return true
		}
	}
	return false
}

var isEscaped = [256]bool{'"': true, '\\': true, '<': true, '>': true, '&': true}
