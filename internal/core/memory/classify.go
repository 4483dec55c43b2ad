package memory

import (
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// cue holds the English phrases that show a line to be of some kind. A space in a phrase stands for the edge of a word.
type cue struct {
	kind     string
	atStart  []string
	anywhere []string
}

// cues has the surest first.
var cues = []cue{
	{
		kind: "task",
		atStart: []string{
			"todo", "fixme", "fix ", "add ", "need to ", "we need to ", "remember to ", "investigate ", "implement ",
		},
	},
	{
		kind:     "reflection",
		anywhere: []string{" lesson", " learned ", " learnt ", "next time", "in hindsight", "should have "},
	},
	{
		kind:    "decision",
		atStart: []string{"use "},
		anywhere: []string{
			" decided ", " we chose ", " chose ", " going with ", " we will use ", " we'll use ", " switched to ",
			" agreed ", " instead of ",
		},
	},
	{
		kind: "trap",
		anywhere: []string{
			" careful", " beware", " gotcha", " watch out", " warning", " breaks ", " silently ", " fails ", " flaky ",
			" crashes ", " hangs ", " pitfall",
		},
	},
	{
		kind:     "constraint",
		atStart:  []string{"never ", "always ", "do not ", "don't "},
		anywhere: []string{" must ", " mustn't ", " may not ", " is required", " is forbidden", " should never "},
	},
	{
		kind: "instruction",
		atStart: []string{
			"run ", "prefer ", "ask ", "before ", "after ", "when ", "to ", "please ", "keep ", "write ", "follow ",
		},
	},
	{
		kind:     "person",
		anywhere: []string{" owns ", " maintains ", " is the owner", " is responsible for ", " looks after "},
	},
}

// factKind is the kind of a note that is of no other.
const factKind = "fact"

// Classify guesses what kind of record a line is. Without a cue, it is a fact.
func Classify(line string) *record.Kind {
	lower := strings.ToLower(strings.ReplaceAll(line, "’", "'"))
	words := strings.FieldsFunc(lower, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(".,;:!", r)
	})
	padded := " " + strings.Join(words, " ") + " "

	for _, cue := range cues {
		if cue.matches(padded) {
			return record.KindOf(cue.kind)
		}
	}
	return record.KindOf(factKind)
}

// matches takes a line with one space before and after each word.
func (c cue) matches(padded string) bool {
	start := strings.TrimPrefix(padded, " ")
	for _, phrase := range c.atStart {
		if strings.HasPrefix(start, phrase) {
			return true
		}
	}
	for _, phrase := range c.anywhere {
		if strings.Contains(padded, phrase) {
			return true
		}
	}
	return false
}
