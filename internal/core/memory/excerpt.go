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
	excerptSize = 200 // bytes
	excerptLead = 40  // bytes kept before the first match
)

// excerpt returns the text around the first match outside the title, or else the start of the body, or else the title.
func excerpt(r *record.Record, wanted []string, stemmer *terms.Stemmer) string {
	for _, prose := range r.Searchable() {
		for at, word := range terms.Words(prose) {
			if mayMatch(word, wanted) && slices.Contains(wanted, stemmer.Term(word)) {
				return around(prose, at)
			}
		}
	}

	if body := r.Get(record.Body); strings.TrimSpace(body) != "" {
		return oneLine(body, excerptSize)
	}
	return oneLine(r.Get(record.Title), excerptSize)
}

// mayMatch saves stemming most words: one that starts with an ASCII letter or digit has a stem that starts the same.
func mayMatch(word string, wanted []string) bool {
	first := rune(word[0])
	if first >= utf8.RuneSelf || first == '_' {
		return true
	}
	return slices.ContainsFunc(wanted, func(stem string) bool { return rune(stem[0]) == unicode.ToLower(first) })
}

// around returns an excerpt that begins shortly before an offset, with a whole word if it can.
func around(prose string, at int) string {
	if at <= excerptLead {
		return oneLine(prose, excerptSize)
	}

	start := at - excerptLead
	if space := strings.IndexAny(prose[start:at], " \n"); space >= 0 {
		start += space + 1
	}
	for !utf8.RuneStart(prose[start]) {
		start++
	}
	return "…" + oneLine(prose[start:], excerptSize)
}

// oneLine returns the start of a text, with one space between its words.
func oneLine(prose string, size int) string {
	start := text.Clip(prose, 4*size) // so that a long text is not split whole
	return text.Clip(strings.Join(strings.Fields(start), " "), size)
}
