// Package terms turns text into search terms. Stored indexes depend on its output, so a change here needs a migration
// that rebuilds them.
package terms

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

const maxWord = 64 // bytes; longer runs are hashes and encoded data, cut to this

// Stemmer maps words to terms, and remembers the words it has met. Its zero value is ready for use.
type Stemmer struct {
	known map[string]string
}

// Term returns the term under which a word is indexed.
func (s *Stemmer) Term(word string) string {
	if term, ok := s.known[word]; ok {
		return term
	}

	if s.known == nil {
		s.known = map[string]string{}
	}
	term := Stem(word)
	s.known[word] = term
	return term
}

// Stem is Term for a caller that does its own remembering.
func Stem(word string) string { return stem(fold(word)) }

// fold lowers a word's case and drops its underscores and accents.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		isAccent := r >= 0x300 && r <= 0x36f
		if r == '_' || isAccent {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(word))
}

func stem(word string) string {
	if len(word) > maxWord {
		word = word[:maxWord]
	}

	env := snowballstem.NewEnv(strings.ToValidUTF8(word, ""))
	english.Stem(env)
	return env.Current()
}
