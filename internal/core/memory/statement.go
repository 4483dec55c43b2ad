package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxCompared is how many bytes of a text are compared.
const maxCompared = 4000

// Lists of words, with a space before and after each.
const (
	negationWords = " not no never dont cannot without avoid nor neither rarely seldom hardly" +
		" nicht kein keine nie pas jamais nunca não non не "
	fillerWords = " the a an we our is are be always please just simply really that "
)

func inList(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// statement is a text, reduced to what comparing it with another needs.
type statement struct {
	words     []string // the stems of the words that carry its subject, in order
	literals  []string // the numbers, names and operators among those
	wording   []string // the stems of all but the fillers, with "." after each sentence
	negations int
}

// Negates reports whether a text has a negation.
func Negates(s string) bool { return parseStatement(s).negations > 0 }

func parseStatement(prose string) statement {
	prose = strings.ReplaceAll(text.Clip(prose, maxCompared), "’", "'")

	var s statement
	var stemmer terms.Stemmer
	startsSentence := true
	for field := range strings.FieldsSeq(prose) {
		word := s.addField(field, startsSentence, &stemmer)

		startsSentence = strings.ContainsAny(field[len(field)-1:], ".!?:")
		if startsSentence && word != "" {
			s.wording = append(s.wording, ".")
		}
	}
	return s
}

// addField adds what stands between two spaces. It returns the word as it is compared, or "" for mere punctuation.
func (s *statement) addField(field string, startsSentence bool, stemmer *terms.Stemmer) string {
	word := strings.Trim(field, `.,;:?"'()“”`+"`")
	lower := strings.TrimRight(strings.ToLower(word), "!")
	if lower == "" {
		return ""
	}

	if inList(negationWords, lower) || strings.HasSuffix(lower, "n't") {
		s.negations++
		s.wording = append(s.wording, stemIfEnglish(stemmer, lower))
		return lower
	}

	isQuotedCode := field[0] == '`'
	if isQuotedCode || isLiteral(word, startsSentence) {
		literal := lower
		if isQuotedCode || record.KeepsCase(word) {
			literal = word
		} else if isAllLetters(lower) {
			literal = stemmer.Term(lower)
		}
		s.literals = append(s.literals, literal)
		s.words = append(s.words, literal)
		s.wording = append(s.wording, literal)
		return literal
	}

	s.addPlainWord(lower, stemmer)
	return lower
}

// addPlainWord takes a word in lower case. That may have several parts, as in a script without spaces.
func (s *statement) addPlainWord(word string, stemmer *terms.Stemmer) {
	before := len(s.words)
	for _, part := range terms.Words(word) {
		if isCJKNegation(part) {
			s.negations++
		} else if !terms.IsStop(part) {
			s.words = append(s.words, stemmer.Term(part))
		}
	}

	added := s.words[before:]
	repeatsLastLiteral := len(added) == 1 && len(s.literals) > 0 && added[0] == s.literals[len(s.literals)-1]
	if repeatsLastLiteral {
		s.wording = append(s.wording, added[0])
	} else if !inList(fillerWords, word) {
		s.wording = append(s.wording, stemIfEnglish(stemmer, word))
	}
}

// isLiteral reports whether a word is a number, an operator, a flag or a name.
func isLiteral(word string, startsSentence bool) bool {
	if strings.ContainsAny(word, "0123456789_/<>=+#.") || word[0] == '-' {
		return true
	}

	afterCapitals := strings.TrimLeftFunc(word, unicode.IsUpper)
	switch {
	case strings.ContainsFunc(afterCapitals, unicode.IsUpper): // such as getUser
		return true
	case afterCapitals == word, word == "I":
		return false
	case startsSentence: // where one capital says nothing
		return afterCapitals == "" && word != "A"
	default:
		return true
	}
}

func isCJKNegation(word string) bool {
	return slices.Contains([]string{"不", "没", "别", "勿", "非", "ない", "せん"}, word)
}

func isAllLetters(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// stemIfEnglish leaves alone a word that has anything but the letters a to z.
func stemIfEnglish(stemmer *terms.Stemmer, word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	return cmp.Or(stemmer.Term(word), word)
}
