// Package terms turns text into search terms. Stored indexes depend on its
// output, so a change here needs a migration that rebuilds them.
package terms

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

const maxWord = 64 // bytes; longer runs are hashes and encoded data, cut to this

const stopWords = " a about all also am an and any are as at be been being but by can could did do does for from had has have" +
	" he her here him his how i if in into is it its may me might must my of on or our shall she should so than that the" +
	" their them then there these they this those to us was we were what when where which who whom whose why will with would you your "

// Words yields the byte offset and spelling of each word of s. An identifier
// yields itself and then its parts. A script without spaces yields each
// character and each pair of neighbours.
func Words(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			switch {
			case isUnspaced(r):
				next, nextSize := utf8.DecodeRuneInString(s[at+size:])
				if !yield(at, s[at:at+size]) || isUnspaced(next) && !yield(at, s[at:at+size+nextSize]) {
					return
				}
			case inWord(r):
				if size = strings.IndexFunc(s[at:], func(r rune) bool { return !inWord(r) || isUnspaced(r) }); size < 0 {
					size = len(s) - at
				}
				if !yieldParts(at, s[at:at+size], yield) {
					return
				}
			case r > unicode.MaxLatin1 && r != utf8.RuneError && unicode.Is(unicode.So, r): // an emoji
				if !yield(at, s[at:at+size]) {
					return
				}
			}
			at += size
		}
	}
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r > unicode.MaxLatin1 && unicode.IsMark(r)
}

func isUnspaced(r rune) bool {
	return r >= 0x0e00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// yieldParts splits at underscores and at the humps of parseHTTPConfig.
func yieldParts(at int, word string, yield func(int, string) bool) bool {
	if !yield(at, word) {
		return false
	}
	start, previous := 0, rune(0)
	for i, r := range word {
		rest := word[i+utf8.RuneLen(r):]
		next, _ := utf8.DecodeRuneInString(rest)
		hump := i > start && unicode.IsUpper(r) &&
			(unicode.IsLower(previous) || unicode.IsLower(next) && rest != "s") // but IDs is one word
		if hump || r == '_' {
			if i > start && !yield(at+start, word[start:i]) {
				return false
			}
			if start = i; r == '_' {
				start++
			}
		}
		previous = r
	}
	return start == 0 || start == len(word) || yield(at+start, word[start:])
}

// Fold lowers a word's case and drops its underscores and accents.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r >= 0x300 && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(word))
}

// Stemmer maps words to terms, and remembers the words it has met.
type Stemmer struct {
	known map[string]string
}

// Term returns the term under which a word is indexed.
func (s *Stemmer) Term(word string) string {
	term, ok := s.known[word]
	if !ok {
		term = Fold(word)
		env := snowballstem.NewEnv(strings.ToValidUTF8(term[:min(len(term), maxWord)], ""))
		english.Stem(env)
		term = env.Current()
		if s.known == nil {
			s.known = map[string]string{}
		}
		s.known[word] = term
	}
	return term
}

// Query returns the distinct terms of a query, at most limit of them. Stop
// words count only in a query that has nothing else.
func Query(query string, limit int) []string {
	var (
		stemmer    Stemmer
		kept, stop []string
	)
	for _, word := range Words(query) {
		list := &kept
		if strings.Contains(stopWords, " "+strings.ToLower(word)+" ") {
			list = &stop
		}
		if term := stemmer.Term(word); term != "" && !slices.Contains(*list, term) {
			*list = append(*list, term)
		}
		if len(kept) == limit {
			break
		}
	}
	if len(kept) == 0 {
		return stop
	}
	return kept
}
