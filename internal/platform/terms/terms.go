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
	" their them then there these they this those to us was we were what when where which who whom whose why will with would you your" +
	" s t d ll m re ve doing having hers ours theirs yours itself myself ourselves themselves yourself anyone anything someone something "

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

// Term is a word of a query as it is indexed, with what it counts for.
type Term struct {
	Text, Word string
	Weight     float64
}

// IsStop reports whether a word says nothing of a text's subject.
func IsStop(word string) bool { return strings.Contains(stopWords, " "+strings.ToLower(word)+" ") }

// Weigh returns the distinct terms of a query, at most limit of them. One that is repeated counts for more, up to
// a point, as does the first of several lines. Stop words count only in a query that has nothing else.
func Weigh(query string, limit int) []Term {
	const saturation, headline = 1.2, 3
	var (
		stemmer    Stemmer
		kept, stop []Term
	)
	firstLine := strings.IndexByte(strings.TrimRight(query, " \r\n"), '\n')
	for at, word := range Words(query) {
		list, text := &kept, stemmer.Term(word)
		if IsStop(word) {
			list = &stop
		}
		i := slices.IndexFunc(*list, func(t Term) bool { return t.Text == text })
		if i < 0 && text != "" {
			i, *list = len(*list), append(*list, Term{Text: text, Word: word})
		}
		if i >= 0 && at < firstLine {
			(*list)[i].Weight += headline
		} else if i >= 0 {
			(*list)[i].Weight++
		}
		if len(kept) == limit {
			break
		}
	}
	if len(kept) == 0 {
		kept = stop
	}
	for i, t := range kept {
		kept[i].Weight = t.Weight * (saturation + 1) / (t.Weight + saturation)
	}
	return kept
}

// Query returns the texts of the terms that Weigh does.
func Query(query string, limit int) (texts []string) {
	for _, t := range Weigh(query, limit) {
		texts = append(texts, t.Text)
	}
	return texts
}
