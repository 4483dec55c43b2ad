// Package oplog defines ops, their ids and the fold that turns a set of ops into state. It is pure: it reads no clock,
// file or network. docs/log.md specifies the format.
//
// An op is one line of JSON, with a header and bodies. The header says what changes, and its hash is the op's id. Free
// text is in the bodies, which the header names by their digests, so a text can be erased while the id stays.
package oplog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version is the format that this release writes and understands.
const Version = 1

// Renewal is the action of an op that only extends claims. It does not count
// as a new version of a record.
const Renewal = "renew"

// Op is one immutable transaction.
type Op struct {
	ID     string // SHA-256 of the header's exact bytes
	Header Header
	Line   []byte // the op as it is stored and forwarded

	texts map[string]string // the bodies that are present, by digest
}

// Header is the part of an op that its id covers. It holds no free text.
type Header struct {
	V       int       `json:"v"`
	Project string    `json:"project"`
	Nonce   string    `json:"nonce"`
	Clock   int64     `json:"clock"`
	Time    time.Time `json:"time"`
	Action  string    `json:"action"`
	Actor   Actor     `json:"actor"` // whose Name is the digest of a body
	Changes []Change  `json:"changes"`
	Terms
}

// Terms is what an op says apart from its changes.
type Terms struct {
	Private bool      `json:"private,omitempty"` // it never leaves its machine
	Adopts  string    `json:"adopts,omitempty"`  // a project that is the same as its own
	Erases  []Erasure `json:"erases,omitempty"`
}

// Actor is the person or agent who wrote an op.
type Actor struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Person  bool   `json:"person,omitempty"`
	Harness string `json:"harness,omitempty"`
	Model   string `json:"model,omitempty"`
}

// Change is what an op does to one record.
type Change struct {
	Record string   `json:"record"`
	Saw    []string `json:"saw,omitempty"` // the latest ops that the writer knew on the record
	Writes []Write  `json:"writes"`
}

// HomeField is the field in which a stand-in names the project that has its record.
const HomeField = "home"

func (c Change) makesStandIn() bool {
	return slices.ContainsFunc(c.Writes, func(w Write) bool {
		return w.Field == HomeField && (w.Value != "" || w.Body != "")
	})
}

// Write gives a field a value. Without one it clears the field, or removes
// the members of a set that it replaces.
type Write struct {
	Field    string    `json:"field"`
	Value    string    `json:"value,omitempty"` // structural: a status, a number, an id
	Body     string    `json:"body,omitempty"`  // or the digest of free text
	Replaces []WriteID `json:"replaces,omitempty"`
}

// WriteID names a write within its record: its op, a dot, and its position in
// the op's change.
type WriteID string

func writeID(op string, n int) WriteID { return WriteID(op + "." + strconv.Itoa(n)) }

// Op returns the id of the op that has the write.
func (id WriteID) Op() string {
	op, _, _ := strings.Cut(string(id), ".")
	return op
}

// Stamp says which op wrote something, when, and by whom.
type Stamp struct {
	Op    string    `json:"op"`
	Clock int64     `json:"clock"`
	Time  time.Time `json:"time"`
	Actor Actor     `json:"actor"`
}

// Compare orders ops by clock, then id. Wall time plays no part.
func (s Stamp) Compare(t Stamp) int {
	return cmp.Or(cmp.Compare(s.Clock, t.Clock), strings.Compare(s.Op, t.Op))
}

// Stamp returns the op's stamp, with its actor's name spelled out.
func (o *Op) Stamp() Stamp {
	actor := o.Header.Actor
	actor.Name = o.text(actor.Name)
	return Stamp{Op: o.ID, Clock: o.Header.Clock, Time: o.Header.Time, Actor: actor}
}

// Erased stands in for free text whose body was purged.
const Erased = "[erased]"

// Value returns what one of the op's writes wrote.
func (o *Op) Value(w Write) string {
	if w.Body == "" {
		return w.Value
	}
	return o.text(w.Body)
}

// Written returns what the op wrote to a record with one write, if that write is its own.
func (o *Op) Written(record string, id WriteID) (string, bool) {
	for _, change := range o.Header.Changes {
		if change.Record != record {
			continue
		}
		for n, w := range change.Writes {
			if writeID(o.ID, n) == id {
				return o.Value(w), true
			}
		}
	}
	return "", false
}

func (o *Op) text(digest string) string {
	if text, ok := o.texts[digest]; ok {
		return text
	}
	return Erased
}

// Needs lists the ops that must be applied before this one.
func (o *Op) Needs() []string {
	var needs []string
	for _, change := range o.Header.Changes {
		needs = append(needs, change.Saw...)
		for _, w := range change.Writes {
			for _, id := range w.Replaces {
				needs = append(needs, id.Op())
			}
		}
	}

	slices.Sort(needs)
	return slices.Compact(needs)
}
