package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	excerptSize = 200
	excerptLead = 40 // bytes kept before the first match
)

// excerpt returns the text around the first match outside the title, or else
// the start of the body, or else the title.
func excerpt(r *record.Record, wanted []string, stemmer *terms.Stemmer) string {
	for _, part := range r.Searchable() {
		for at, word := range terms.Words(part) {
			if mayMatch(word, wanted) && slices.Contains(wanted, stemmer.Term(word)) {
				return around(part, at)
			}
		}
	}
	if body := r.Get(record.Body); strings.TrimSpace(body) != "" {
		return around(body, 0)
	}
	return around(r.Get(record.Title), 0)
}

// mayMatch saves stemming most words: a stem keeps its word's first letter.
func mayMatch(word string, wanted []string) bool {
	first := rune(word[0])
	return first >= utf8.RuneSelf || first == '_' ||
		slices.ContainsFunc(wanted, func(t string) bool { return rune(t[0]) == unicode.ToLower(first) })
}

func around(s string, at int) string {
	lead := ""
	if at > excerptLead {
		start := at - excerptLead
		if space := strings.IndexAny(s[start:at], " \n"); space >= 0 {
			start += space + 1
		}
		for !utf8.RuneStart(s[start]) {
			start++
		}
		s, lead = s[start:], "…"
	}
	return lead + text.Clip(strings.Join(strings.Fields(text.Clip(s, 4*excerptSize)), " "), excerptSize)
}
