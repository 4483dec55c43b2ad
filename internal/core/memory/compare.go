package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// claim is a text as far as comparing needs it.
type claim struct {
	words     []string // stems of those that carry its subject, in order
	marked    []string // the numbers, names and operators among them
	wording   []string // stems of all but the fillers, with "." after each sentence
	negations int
}

const (
	negations = " not no never dont cannot without avoid nor neither rarely seldom hardly nicht kein keine nie pas jamais nunca não non не "
	fillers   = " the an we our is are be always please just simply really that "
)

// Negates reports whether a text has a negation.
func Negates(s string) bool { return claimOf(s).negations > 0 }

func claimOf(s string) (c claim) {
	var stemmer terms.Stemmer
	starts := true // a sentence, so that a capital says nothing
	for field := range strings.FieldsSeq(strings.ReplaceAll(text.Clip(s, 4000), "’", "'")) {
		word := strings.Trim(field, `.,;:?"'()“”`+"`")
		lower := strings.TrimRight(strings.ToLower(word), "!")
		before := len(c.words)
		switch rest := strings.TrimLeftFunc(word, unicode.IsUpper); {
		case lower == "":
		case strings.Contains(negations, " "+lower+" ") || strings.HasSuffix(lower, "n't"):
			c.negations++
		case strings.ContainsAny(word, "0123456789_/<>=+#.") || word[0] == '-' || field[0] == '`' || strings.ContainsFunc(rest, unicode.IsUpper) ||
			rest != word && word != "I" && (!starts || rest == "" && word != "A"):
			if record.KeepsCase(word) || field[0] == '`' {
				lower = word
			} else if !strings.ContainsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) }) {
				lower = stemmer.Term(lower)
			}
			c.marked, c.words = append(c.marked, lower), append(c.words, lower)
		default:
			for _, part := range terms.Words(lower) {
				if slices.Contains([]string{"不", "没", "别", "勿", "非", "ない", "せん"}, part) {
					c.negations++
				} else if !terms.IsStop(part) {
					c.words = append(c.words, stemmer.Term(part))
				}
			}
		}
		if len(c.marked) > 0 && len(c.words) == before+1 && c.words[before] == c.marked[len(c.marked)-1] {
			c.wording = append(c.wording, c.words[before])
		} else if lower != "" && lower != "a" && !strings.Contains(fillers, " "+lower+" ") {
			c.wording = append(c.wording, stem(&stemmer, lower))
		}
		if starts = strings.ContainsAny(field[len(field)-1:], ".!?:"); starts && lower != "" {
			c.wording = append(c.wording, ".")
		}
	}
	return c
}

// stem leaves alone a word that is more than English letters.
func stem(stemmer *terms.Stemmer, word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	return cmp.Or(stemmer.Term(word), word)
}

func set(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func without(some, others []string) []string {
	return slices.DeleteFunc(set(some), func(word string) bool { return slices.Contains(others, word) })
}

// mayContradict reports whether two notes say nearly the same, but for a negation or one exchanged word.
func mayContradict(title, body, otherTitle, otherBody string) bool {
	a, b := claimOf(title), claimOf(otherTitle)
	if slices.Equal(a.wording, b.wording) { // the titles only name the subject
		subject := a.words
		a, b = claimOf(body), claimOf(otherBody)
		a.words, b.words = append(a.words, subject...), append(b.words, subject...)
	}
	onlyA, onlyB := without(a.words, b.words), without(b.words, a.words)
	shared := len(set(a.words)) - len(onlyA)
	if a.negations != b.negations {
		return shared > 0 && shared >= len(onlyA)+len(onlyB) && (len(onlyA) == 0 || len(onlyB) == 0 || shared > 3)
	}
	isNumber := func(word string) bool { return strings.ContainsAny(word, "0123456789") }
	numbers := slices.ContainsFunc(onlyA, isNumber) && slices.ContainsFunc(onlyB, isNumber)
	exchanged := len(onlyA) == 1 && len(onlyB) == 1 || len(without(a.wording, b.wording)) == 1 && len(without(b.wording, a.wording)) == 1 && len(a.wording) == len(b.wording)
	return numbers && shared >= max(len(onlyA), len(onlyB)) || exchanged && shared >= 2 && a.negations == 0
}

// repeats reports whether b says what a does, but for fillers and endings, and at most adds whole sentences. Any other
// word could reverse it. Texts that differ by a negation, a number or a name never do.
func (a claim) repeats(b claim) bool {
	n := len(a.wording)
	return n > 0 && len(a.words) > 0 && a.negations == b.negations && len(without(b.marked, a.words)) == 0 &&
		n <= len(b.wording) && slices.Equal(a.wording, b.wording[:n]) && (n == len(b.wording) || a.wording[n-1] == ".")
}

// isThin reports whether a note is one word, or only words that say nothing.
func isThin(title, body string) bool {
	const empty = " ok okay done todo tbd wip test testing note notes fix fixed misc stuff things thing thanks thank yes no works worked update updated hello hi foo bar asdf n "
	var words, telling int
	unspaced := false
	for _, word := range terms.Words(text.Clip(title+" "+body, 1000)) {
		first, _ := utf8.DecodeRuneInString(word)
		unspaced = unspaced || first >= 0x0e00 && utf8.RuneCountInString(word) > 8 // a script that Words does not take apart
		if words++; !terms.IsStop(word) && !strings.Contains(empty, " "+strings.ToLower(word)+" ") && (unicode.IsLetter(first) || unicode.IsDigit(first)) {
			telling++
		}
	}
	return !unspaced && (words < 2 || telling == 0 && words < 4)
}
