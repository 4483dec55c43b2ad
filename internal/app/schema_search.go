package app

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// overview is the least that shows what an agent can do.
type overview struct {
	Actions map[action.Category]string `json:"actions"` // names, with spaces between them
	Hint    string                     `json:"hint"`
}

// Print implements term.Printer.
func (o overview) Print(p *term.Page) {
	for _, category := range slices.Sorted(maps.Keys(o.Actions)) {
		p.Line("%s: %s", category, o.Actions[category])
	}
	p.Aside("%s", o.Hint)
}

func overviewOf(actions action.Catalogue) overview {
	names := map[action.Category]string{}
	for _, act := range actions {
		if !act.PersonOnly {
			names[act.Category] = strings.TrimSpace(names[act.Category] + " " + act.Name)
		}
	}
	return overview{
		Actions: names,
		Hint:    "Name an action for its input, or give a query in plain words to find one by what it does.",
	}
}

// What a word counts for, by where an action has it.
const (
	inName    = 3.0 // which its words share
	inSummary = 1.0
	inHelp    = 0.4
	inField   = 0.2
)

// ownWords gives Belay's words for some everyday ones.
var ownWords = map[string]string{
	"blame": "why owner", "who": "agent owner", "wrote": "owner why", "author": "owner",
	"revert": "undo restore rollback", "undo": "restore", "recover": "restore", "overwritten": "lost restore",
	"edit": "change", "write": "change", "modify": "change", "move": "rename",
	"lock": "lease reserve", "unlock": "lease release",
	"todo": "task", "ticket": "task", "issue": "task", "bug": "task",
	"create": "add", "new": "add", "close": "done", "complete": "done", "delete": "remove",
	"message": "mail", "tell": "mail send", "save": "remember keep", "note": "remember", "find": "search",
	"human": "person", "user": "person",
}

// searchActions returns the few actions that fit some plain words, best first.
func searchActions(actions action.Catalogue, query string) []Described {
	const most = 8

	var stemmer terms.Stemmer
	weights := make([]map[string]float64, len(actions))
	having := map[string]float64{} // how many actions have each term
	for i, act := range actions {
		weights[i] = weighAction(act, &stemmer)
		for stem, weight := range weights[i] {
			having[stem] += min(weight, 1)
		}
	}

	scores := map[*action.Action]float64{}
	for _, meanings := range meaningsIn(query, &stemmer) {
		for i, act := range actions {
			best := 0.0
			for stem, share := range meanings {
				rarity := math.Log1p(float64(len(actions)) / (having[stem] + 1))
				best = max(best, share*rarity*math.Sqrt(weights[i][stem]))
			}
			scores[act] += best
		}
	}

	ranked := slices.DeleteFunc(slices.Clone(actions), func(act *action.Action) bool { return scores[act] == 0 })
	slices.SortStableFunc(ranked, func(a, b *action.Action) int { return cmp.Compare(scores[b], scores[a]) })

	var found []Described
	for _, act := range ranked[:min(len(ranked), most)] {
		found = append(found, describeAction(act))
	}
	return found
}

// weighAction returns what each of an action's terms counts for. Small words count only in its name.
func weighAction(act *action.Action, stemmer *terms.Stemmer) map[string]float64 {
	weights := map[string]float64{}
	count := func(text string, weight float64) {
		for _, word := range terms.Words(text) {
			if !terms.IsStop(word) {
				stem := stemmer.Term(word)
				weights[stem] = max(weights[stem], weight)
			}
		}
	}

	count(act.Summary, inSummary)
	count(act.Help, inHelp)
	for _, doc := range docsOf(act.Input()) {
		count(doc, inField)
	}

	words := act.Command()
	for _, word := range words {
		weights[stemmer.Term(word)] += inName / float64(len(words))
	}
	return weights
}

// docsOf returns what a type says of its fields, at any depth.
func docsOf(t schema.Type) []string {
	if t.Elem != nil {
		return docsOf(*t.Elem)
	}

	var docs []string
	for _, f := range t.Fields {
		docs = append(docs, f.Doc)
		docs = append(docs, docsOf(f.Type)...)
	}
	return docs
}

// meaningsIn returns, for each of a query's first words, the terms that may stand for it and what they count for.
func meaningsIn(query string, stemmer *terms.Stemmer) []map[string]float64 {
	const maxWords, ownWordShare = 64, 0.8

	ownByStem := map[string]string{}
	for everyday, own := range ownWords {
		ownByStem[stemmer.Term(everyday)] = own
	}

	var all []map[string]float64
	for _, word := range terms.Words(query) {
		stem := stemmer.Term(word)
		meanings := map[string]float64{stem: 1}
		for own := range strings.FieldsSeq(ownByStem[stem]) {
			meanings[stemmer.Term(own)] = ownWordShare
		}

		all = append(all, meanings)
		if len(all) == maxWords {
			break
		}
	}
	return all
}
