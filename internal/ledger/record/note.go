package record

import (
	"cmp"
	"path"
	"strings"
	"time"
)

// Provenance is input that says who or what a record came from.
type Provenance string

// The provenances.
const (
	ByPerson  = "person"
	ByAgent   = "agent"
	Automatic = "automatic"
)

// Choices implements schema.Chooser.
func (Provenance) Choices() []string { return []string{ByPerson, ByAgent, Automatic} }

// Certainty is input that says how sure a writer is.
type Certainty string

// Choices implements schema.Chooser.
func (Certainty) Choices() []string { return []string{"low", "medium", "high"} }

// Provenance returns who or what the record came from.
func (r *Record) Provenance() string {
	if r.First.Actor.Person {
		return cmp.Or(r.Get(Source), ByPerson)
	}
	return cmp.Or(r.Get(Source), ByAgent)
}

// IsWeak reports whether the record is an automatic guess that nobody has confirmed.
func (r *Record) IsWeak() bool {
	return r.Get(Source) == Automatic && r.Get(Confidence) == "low" && r.Confirmations() == 0
}

// Confirmations counts how often the note was said again, or found to hold.
func (r *Record) Confirmations() int { return len(r.Heads(Confirmed.Name)) }

// ExpiresAt returns when a note stops holding, or the zero time.
func (r *Record) ExpiresAt() time.Time {
	given := r.Get(Expires)
	if given == "" {
		return time.Time{}
	}
	at, _ := time.Parse(time.RFC3339Nano, given) // a foreign op's nonsense reads as never
	return at
}

// Anchor is what one of a note's paths was when the note was last known to hold.
type Anchor struct {
	Path   string
	File   string // the hash of its file, or of all that it covers
	Symbol string // of the symbol that it names, if any
}

// String spells the anchor as a value of the field Anchors: "FILE+SYMBOL PATH", or "FILE PATH".
func (a Anchor) String() string {
	if a.Symbol == "" {
		return a.File + " " + a.Path
	}
	return a.File + "+" + a.Symbol + " " + a.Path
}

// Anchors returns a note's anchors.
func (r *Record) Anchors() []Anchor {
	var anchors []Anchor
	for _, value := range r.List(Anchors) {
		sums, path, _ := strings.Cut(value, " ")
		file, symbol, _ := strings.Cut(sums, "+")
		anchors = append(anchors, Anchor{Path: path, File: file, Symbol: symbol})
	}
	return anchors
}

// FileOf drops the symbol from a note's path such as pkg/auth.go#Refresh.
func FileOf(pattern string) string {
	i := strings.LastIndexByte(pattern, '#')
	if i <= 0 {
		return pattern
	}

	// Otherwise the # is part of a file's or a folder's name.
	file, symbol := pattern[:i], pattern[i+1:]
	if path.Ext(file) != "" && !strings.Contains(symbol, "/") {
		return file
	}
	return pattern
}
