package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Lists of words, with one space between them.
const (
	closingWords = "fix fixes fixed close closes closed resolve resolves resolved complete completes completed " +
		"finish finishes finished implement implements implemented done"

	// These may stand between a closing word and a name.
	fillerWords = "task tasks issue issues bug bugs ticket belay and & for the also both is are now"

	// With one of these anywhere, a sentence asserts nothing.
	hedgeWords = "part partial partially partly half almost nearly mostly later eventually really yet"

	// After one of these, the rest of a clause asserts nothing.
	doubtWords = "not never no none nothing nor neither cannot without dont doesnt didnt wont cant isnt " +
		"attempt attempts try tries trying may might maybe could should would will todo wip towards toward " +
		"if unless until when once before revert reverts reverted undo undoes reopen reopens fails failed"
)

func inList(list, word string) bool {
	return strings.Contains(" "+list+" ", " "+strings.ToLower(word)+" ")
}

func isHedge(word string) bool { return inList(hedgeWords, word) }

func isDoubt(word string) bool {
	return inList(doubtWords, word) || strings.HasSuffix(strings.ToLower(word), "n't")
}

// grammar takes commit messages apart.
type grammar struct {
	wrappedLine *regexp.Regexp // a line break in the middle of a sentence
	sentenceEnd *regexp.Regexp
	word        *regexp.Regexp
}

// english compiles the grammar once, and only if a message is read.
var english = sync.OnceValue(func() grammar {
	return grammar{
		wrappedLine: regexp.MustCompile(`([\p{L}'])[ \t\r]*\n[ \t]*(\p{Ll})`),
		sentenceEnd: regexp.MustCompile(`[.;!]\s|\n`),
		word:        regexp.MustCompile(`[#\p{L}\d]+(?:[-_.#'/][\p{L}\d]+)*|&`),
	}
})

// assertions returns the words of each clause, as far as it asserts something.
func (g grammar) assertions(message string) [][]string {
	message = strings.ReplaceAll(message, "’", "'")
	message = g.wrappedLine.ReplaceAllString(message, "$1 $2")

	var clauses [][]string
	for _, sentence := range g.sentenceEnd.Split(message, -1) {
		isQuestion := strings.Contains(sentence, "?")
		if isQuestion || slices.ContainsFunc(g.word.FindAllString(sentence, -1), isHedge) {
			continue
		}

		for clause := range strings.SplitSeq(sentence, " but ") {
			words := g.word.FindAllString(clause, -1)
			if doubt := slices.IndexFunc(words, isDoubt); doubt >= 0 {
				words = words[:doubt]
			}
			clauses = append(clauses, words)
		}
	}
	return clauses
}

// saidToBeFixed returns the names that a commit message gives as what it fixes.
func saidToBeFixed(message string) []string {
	var names []string
	for _, clause := range english().assertions(message) {
		names = append(names, fixedInClause(clause)...)
	}
	return names
}

// fixedInClause returns the names that follow a closing word ("fixes A and B"), or that come before one which looks
// back at them ("A is fixed").
func fixedInClause(words []string) []string {
	var fixed []string
	var subjects []string // the names since the last word that was neither a name nor a filler
	afterClosingWord := false

	for i, word := range words {
		switch {
		case inList(closingWords, word):
			isStillToDo := i > 0 && inList("to", words[i-1])
			if !isStillToDo && looksBack(word, i == len(words)-1) {
				fixed = append(fixed, subjects...)
			}
			afterClosingWord = !isStillToDo
			subjects = nil
		case inList(fillerWords, word):
			continue
		case !looksLikeName(word):
			afterClosingWord = false
			subjects = nil
		case afterClosingWord:
			fixed = append(fixed, word)
		default:
			subjects = append(subjects, word)
		}
	}
	return fixed
}

// looksBack reports whether a closing word is about what stands before it: "done", or a past tense that ends a clause.
func looksBack(closingWord string, endsClause bool) bool {
	lower := strings.ToLower(closingWord)
	return lower == "done" || endsClause && strings.HasSuffix(lower, "d")
}

// looksLikeName reports whether a word could be a ref, or the start of an id.
func looksLikeName(word string) bool {
	isHexLetters := len(word) >= 8 && strings.Trim(strings.ToLower(word), "abcdef") == ""
	return isHexLetters || strings.ContainsAny(word, "0123456789-_#")
}
