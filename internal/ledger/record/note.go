package record

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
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
func (r *Record) ExpiresAt() (at time.Time) {
	if given := r.Get(Expires); given != "" {
		at, _ = time.Parse(time.RFC3339Nano, given) // a foreign op's nonsense reads as never
	}
	return at
}

// Anchor is what one of a note's paths was when the note was last known to hold.
type Anchor struct {
	Path   string
	File   string // the hash of its file, or of all that it covers
	Symbol string // of the symbol that it names, if any
}

func (a Anchor) String() string { return strings.TrimSuffix(a.File+"+"+a.Symbol, "+") + " " + a.Path }

// Anchors returns a note's anchors.
func (r *Record) Anchors() (anchors []Anchor) {
	for _, value := range r.List(Anchors) {
		sums, path, _ := strings.Cut(value, " ")
		file, symbol, _ := strings.Cut(sums, "+")
		anchors = append(anchors, Anchor{path, file, symbol})
	}
	return anchors
}

// Gist returns a note's words apart from case, spacing, sentence marks and articles. Two notes with one gist say
// the same: every negation, number, name and operator is kept, in its order, and so is the case of code.
func Gist(title, body string) string {
	words := strings.Fields(title + " " + body)
	var kept []string
	for i, word := range words {
		plain := cmp.Or(strings.TrimLeft(strings.TrimRight(word, `.,;:!"'”’。`), `"'“‘`), word)
		if !KeepsCase(plain) {
			plain = strings.ToLower(plain)
		}
		isArticle := slices.Contains([]string{"the", "a", "an", "we", "our"}, plain) && (word == plain || i == 0) && i < len(words)-1
		if !isArticle {
			kept = append(kept, plain)
		}
	}
	return strings.Join(kept, " ")
}

// KeepsCase reports whether a word looks like a flag, a path or an identifier, in which case counts.
func KeepsCase(word string) bool {
	afterLower := strings.TrimLeftFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
	return strings.HasPrefix(word, "-") || strings.ContainsAny(word, "`_/") || strings.ContainsFunc(afterLower, unicode.IsUpper)
}
