package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// claim is a text as far as comparing needs it.
type claim struct {
	words   []string // stems of those that carry its subject, in order
	marked  []string // the numbers, names and operators among them
	negated bool
}

const negations = " not no never don't dont doesn't isn't aren't can't cannot won't shouldn't mustn't without avoid nor neither nicht kein keine nie pas jamais nunca não non не "

func claimOf(s string) (c claim) {
	var stemmer terms.Stemmer
	starts := true // a sentence, so that a capital says nothing
	for field := range strings.FieldsSeq(strings.ReplaceAll(text.Clip(s, 4000), "’", "'")) {
		word := strings.Trim(field, `.,;:?"'()“”`+"`")
		lower := strings.TrimRight(strings.ToLower(word), "!")
		switch rest := strings.TrimLeftFunc(word, unicode.IsUpper); {
		case lower == "":
		case strings.Contains(negations, " "+lower+" "):
			c.negated = !c.negated
		case strings.ContainsAny(word, "0123456789_/<>=+#.") || word[0] == '-' || field[0] == '`' || strings.ContainsFunc(rest, unicode.IsUpper) ||
			rest != word && word != "I" && (!starts || rest == "" && word != "A"):
			if word[0] == '-' || field[0] == '`' { // in a flag or in code, case counts
				lower = word
			} else if !strings.ContainsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) }) {
				lower = stemmer.Term(lower)
			}
			c.marked, c.words = append(c.marked, lower), append(c.words, lower)
		default:
			for _, part := range terms.Words(lower) {
				if len(part) == len("不") && strings.Contains("不没别勿非", part) || part == "ない" || part == "せん" {
					c.negated = !c.negated
				} else if !terms.IsStop(part) {
					c.words = append(c.words, stemmer.Term(part))
				}
			}
		}
		starts = strings.ContainsAny(field[len(field)-1:], ".!?:")
	}
	return c
}

func set(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func without(some, others []string) []string {
	return slices.DeleteFunc(set(some), func(word string) bool { return slices.Contains(others, word) })
}

// mayContradict reports whether two notes say nearly the same, but for a negation or one exchanged word.
func mayContradict(title, body, otherTitle, otherBody string) bool {
	a, b := claimOf(title), claimOf(otherTitle)
	if slices.Equal(a.words, b.words) && a.negated == b.negated { // the titles only name the subject
		subject := a.words
		a, b = claimOf(body), claimOf(otherBody)
		a.words, b.words = append(a.words, subject...), append(b.words, subject...)
	}
	onlyA, onlyB := without(a.words, b.words), without(b.words, a.words)
	shared := len(set(a.words)) - len(onlyA)
	if a.negated != b.negated {
		return shared > 0 && shared >= len(onlyA)+len(onlyB) && (len(onlyA) == 0 || len(onlyB) == 0 || shared > 3)
	}
	isNumber := func(word string) bool { return strings.ContainsAny(word, "0123456789") }
	numbers := slices.ContainsFunc(onlyA, isNumber) && slices.ContainsFunc(onlyB, isNumber)
	return numbers && shared >= max(len(onlyA), len(onlyB)) || len(onlyA) == 1 && len(onlyB) == 1 && shared >= 2 && !a.negated
}

// repeats reports whether all that a says, b says too, in the same order and with little more.
// Texts that differ by a negation, a number or a name never do.
func (a claim) repeats(b claim) bool {
	if len(a.words) == 0 || a.negated != b.negated || 10*len(a.words) < 7*len(b.words) ||
		len(without(a.marked, b.words))+len(without(b.marked, a.words)) > 0 {
		return false
	}
	rest := a.words
	for _, word := range b.words {
		if len(rest) > 0 && rest[0] == word {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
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
