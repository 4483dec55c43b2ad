package memory

import (
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// cues are the English phrases that give a line away, the surest first. One that starts with ^ must start the line.
var cues = []struct{ kind, phrases string }{
	{"task", "^todo|^fixme|^fix |^add |^need to |^we need to |^remember to |^investigate |^implement "},
	{"reflection", " lesson| learned | learnt |next time|in hindsight|should have "},
	{"decision", " decided | we chose | chose | going with | we will use | we'll use | switched to | agreed | instead of |^use "},
	{"trap", " careful| beware| gotcha| watch out| warning| breaks | silently | fails | flaky | crashes | hangs | pitfall"},
	{"constraint", " must | mustn't | may not |^never |^always |^do not |^don't | is required| is forbidden| should never "},
	{"instruction", "^run |^prefer |^ask |^before |^after |^when |^to |^please |^keep |^write |^follow "},
	{"person", " owns | maintains | is the owner| is responsible for | looks after "},
}

// Classify guesses what kind of record a line is. Without a cue, it is a fact.
func Classify(line string) *record.Kind {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(line, "’", "'")), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,;:!", r) })
	plain := strings.Join(words, " ") + " "
	for _, cue := range cues {
		for phrase := range strings.SplitSeq(cue.phrases, "|") {
			if start, leads := strings.CutPrefix(phrase, "^"); leads && strings.HasPrefix(plain, start) || !leads && strings.Contains(" "+plain, phrase) {
				return record.KindOf(cue.kind)
			}
		}
	}
	return record.KindOf("fact")
}
