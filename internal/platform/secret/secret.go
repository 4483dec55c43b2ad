// Package secret finds credentials in text. It never returns what it found.
package secret

import (
	"bytes"
	"slices"
	"strings"
)

// Finding says what kind of credential is on which line.
type Finding struct {
	Kind       string
	Line       int
	start, end int
}

// Find returns the credentials in s, in order.
func Find(s string) []Finding {
	if len(s) < minLength {
		return nil
	}

	lower := lowerASCII(s)
	pairs := pairsOf(lower)
	var found []Finding
	for i := range rules {
		for _, keyword := range rules[i].keywords {
			if pairs.mayHold(keyword) {
				found = append(found, rules[i].findNear(keyword, s, lower)...)
			}
		}
	}

	found = joinOverlapping(found)
	numberLines(found, s)
	return found
}

// Redact replaces each credential in s with the name of its kind.
func Redact(s string) string { return redact(s, false) }

// RedactInPlace is Redact, but every other line keeps its number.
func RedactInPlace(s string) string { return redact(s, true) }

func redact(s string, keepsLines bool) string {
	var redacted strings.Builder
	from := 0
	for _, f := range Find(s) {
		redacted.WriteString(s[from:f.start] + "[redacted " + f.Kind + "]")
		if keepsLines {
			redacted.WriteString(strings.Repeat("\n", strings.Count(s[f.start:f.end], "\n")))
		}
		from = f.end
	}
	return redacted.String() + s[from:]
}

// findNear tries the rule wherever the keyword is. lower is s in lower case.
func (r rule) findNear(keyword, s string, lower []byte) []Finding {
	var found []Finding
	for from := 0; from < len(s); {
		distance := bytes.Index(lower[from:], []byte(keyword))
		if distance < 0 {
			break
		}

		start, end := r.window(s, from, from+distance)
		found = append(found, r.match(s[start:end], start)...)
		from = end
	}
	return found
}

// joinOverlapping sorts findings, and makes one of those that overlap.
func joinOverlapping(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return a.start - b.start })

	var joined []Finding
	for _, f := range found {
		last := len(joined) - 1
		if last >= 0 && f.start < joined[last].end {
			joined[last].end = max(joined[last].end, f.end)
			continue
		}
		joined = append(joined, f)
	}
	return joined
}

// numberLines gives each of the sorted findings its line in s.
func numberLines(found []Finding, s string) {
	line := 1
	counted := 0
	for i, f := range found {
		line += strings.Count(s[counted:f.start], "\n")
		counted = f.start
		found[i].Line = line
	}
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) []byte {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}

// bytePairs has a bit for each two neighbouring bytes of a text. One pass over the text then rules out most keywords.
type bytePairs [64]uint64

func pairsOf(s []byte) bytePairs {
	var pairs bytePairs
	for i := 1; i < len(s); i++ {
		pairs[s[i-1]%64] |= 1 << (s[i] % 64)
	}
	return pairs
}

func (p *bytePairs) mayHold(word string) bool {
	for i := 1; i < len(word); i++ {
		if p[word[i-1]%64]&(1<<(word[i]%64)) == 0 {
			return false
		}
	}
	return true
}
