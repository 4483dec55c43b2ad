package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	closers = "fix fixes fixed close closes closed resolve resolves resolved complete completes completed finish finishes finished implement implements implemented done"
	fillers = "task tasks issue issues bug bugs ticket belay and & for the also both is are now"
	// With one of these anywhere, a sentence claims nothing.
	hedges = "part partial partially partly half almost nearly mostly later eventually really yet"
	// After one of these, the rest of a clause claims nothing.
	doubters = "not never no none nothing nor neither cannot without dont doesnt didnt wont cant isnt attempt attempts try tries trying " +
		"may might maybe could should would will todo wip towards toward if unless until when once before revert reverts reverted undo undoes reopen reopens fails failed"
)

// grammar takes messages apart. It is compiled once, and only if one is read.
type grammar struct{ wrapped, sentenceEnd, word *regexp.Regexp }

var english = sync.OnceValue(func() grammar {
	return grammar{
		wrapped:     regexp.MustCompile(`([\p{L}'])[ \t\r]*\n[ \t]*(\p{Ll})`),
		sentenceEnd: regexp.MustCompile(`[.;!]\s|\n`),
		word:        regexp.MustCompile(`[#\p{L}\d]+(?:[-_.#'/][\p{L}\d]+)*|&`),
	}
})

// statements returns the words of each clause, as far as it states something.
func (g grammar) statements(message string) (clauses [][]string) {
	// A line break ends a clause unless the next line carries its sentence on.
	message = g.wrapped.ReplaceAllString(strings.ReplaceAll(message, "’", "'"), "$1 $2")
	for _, sentence := range g.sentenceEnd.Split(message, -1) {
		if strings.Contains(sentence, "?") || slices.ContainsFunc(g.word.FindAllString(sentence, -1), isHedge) {
			continue
		}
		for clause := range strings.SplitSeq(sentence, " but ") {
			words := g.word.FindAllString(clause, -1)
			if i := slices.IndexFunc(words, isDoubt); i >= 0 {
				words = words[:i]
			}
			clauses = append(clauses, words)
		}
	}
	return clauses
}

func among(list, word string) bool {
	return strings.Contains(" "+list+" ", " "+strings.ToLower(word)+" ")
}

func isHedge(word string) bool { return among(hedges, word) }

func isDoubt(word string) bool {
	return among(doubters, word) || strings.HasSuffix(strings.ToLower(word), "n't")
}

// saidToBeFixed returns the words that a message gives as what it fixes: those after a closing verb, or before "is fixed".
func saidToBeFixed(message string) (names []string) {
	for _, words := range english().statements(message) {
		var named []string // since the last other word
		closing := false
		for i, word := range words {
			switch {
			case among(closers, word) && i > 0 && among("to", words[i-1]): // still to fix
				closing, named = false, nil
			case among(closers, word):
				if closing = true; strings.HasSuffix(strings.ToLower(word), "d") && i == len(words)-1 || among("done", word) {
					names = append(names, named...)
				}
				named = nil
			case among(fillers, word):
			case !looksLikeName(word):
				closing, named = false, nil
			case closing:
				names = append(names, word)
			default:
				named = append(named, word)
			}
		}
	}
	return names
}

func looksLikeName(word string) bool {
	return strings.ContainsAny(word, "0123456789-_#") || len(word) >= 8 && strings.Trim(strings.ToLower(word), "abcdef") == ""
}
