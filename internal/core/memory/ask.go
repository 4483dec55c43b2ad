package memory

import (
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
)

type askInput struct {
	Question string `json:"question" is:"required" doc:"In plain words"`
	Linked   bool   `json:"linked" doc:"Also all linked projects"`
	Limit    int    `json:"limit" is:"min=1 max=50 default=5" doc:"The most sources"`
}

// How well the best source covers a question.
const (
	goodCoverage    = "good"
	partialCoverage = "partial"
	poorCoverage    = "poor"
)

const (
	maxMissingWords = 20
	passageSize     = 500 // bytes

	// similarityDiscount is taken off a cosine before that counts as coverage.
	similarityDiscount = 0.2
)

type citation struct {
	record.Item
	Excerpt string    `json:"excerpt"`
	Author  string    `json:"author"`
	At      time.Time `json:"at"`
	Stale   bool      `json:"stale,omitempty"`
	Project string    `json:"project,omitempty"`
}

func (c citation) Print(p *term.Page) {
	source := record.Short(c.ID)
	if c.Project != "" {
		source = c.Project + ":" + source
	}
	about := c.Label() + ", by " + c.Author + ", " + c.At.Local().Format(time.DateOnly)
	if c.Stale {
		about += ", STALE"
	}

	p.Heading("[" + source + "] " + c.Title + " (" + about + ")")
	if c.Excerpt != c.Title {
		p.Line("> %s", c.Excerpt)
	}
}

type answer struct {
	Items    []citation `json:"items"`
	Total    int        `json:"total"`
	Coverage string     `json:"coverage"`
	Missing  []string   `json:"missing"` // the question's words that no source has
}

func (a answer) Print(p *term.Page) {
	for _, citation := range a.Items {
		citation.Print(p)
	}
	p.Heading("Coverage is " + a.Coverage + ".")
	p.Field("not found", strings.Join(a.Missing, ", "))
}

// ask only quotes. It writes no answer of its own, so that nothing passes for memory that is not in it.
func ask(c *action.Call, in askInput) (answer, error) {
	found, err := searchProjects(c.Ctx, c.Workspace, searchInput{
		Query:   in.Question,
		Linked:  in.Linked,
		Explain: true,
		Paging:  action.Paging{Limit: in.Limit},
	})
	if err != nil {
		return answer{}, err
	}

	out := answerFrom(found.Items, terms.Weigh(in.Question, maxTerms))
	if out.Coverage == poorCoverage {
		c.Warn("memory covers this poorly, so do not take these for an answer")
	}
	return out, nil
}

// answerFrom cites the hits, except those that cover less than a third of what an earlier one does. A hit's
// neighbour in a thread is cited all the same, since it may be the answer.
func answerFrom(hits []hit, wanted []terms.Term) answer {
	out := answer{Items: []citation{}, Missing: []string{}}
	missing := slices.Clone(wanted)
	best := 0.0

	for _, h := range hits {
		covered := max(h.Explain.covered, h.Explain.Similarity-similarityDiscount)
		if covered < best/3 && h.Explain.Thread == 0 {
			continue
		}
		best = max(best, covered)
		missing = slices.DeleteFunc(missing, h.Explain.has)

		out.Items = append(out.Items, citation{
			Item:    h.Item,
			Excerpt: bestPassage(h.record, wanted),
			Author:  h.record.AuthorName(),
			At:      h.record.CreatedAt(),
			Stale:   h.Stale,
			Project: h.Project,
		})
	}

	for _, t := range firstN(missing, maxMissingWords) {
		out.Missing = append(out.Missing, t.Word)
	}
	out.Total = len(out.Items)
	out.Coverage = coverageOf(best)
	return out
}

func coverageOf(share float64) string {
	switch {
	case share >= 0.65:
		return goodCoverage
	case share >= 0.4:
		return partialCoverage
	default:
		return poorCoverage
	}
}

// bestPassage returns the record's sentence that has most of the terms, with what follows it.
func bestPassage(r *record.Record, wanted []terms.Term) string {
	texts := []string{r.Get(record.Body), r.Get(record.Summary)}
	for _, comment := range r.Comments() {
		texts = append(texts, comment.Body)
	}

	var stemmer terms.Stemmer
	best := r.Get(record.Body)
	mostTerms := 0
	for _, rest := range texts {
		for rest != "" {
			sentence := firstSentence(rest)
			if count := countTerms(sentence, wanted, &stemmer); count > mostTerms {
				best = rest
				mostTerms = count
			}
			rest = rest[len(sentence):]
		}
	}

	if strings.TrimSpace(best) == "" {
		best = r.Get(record.Title)
	}
	return oneLine(best, passageSize)
}

// firstSentence returns the text up to the first mark that ends a sentence, or all of it if none comes soon.
func firstSentence(prose string) string {
	const searched = 4 * passageSize

	for _, mark := range []string{". ", "\n", "。", "? ", "! "} {
		start := prose[:min(len(prose), searched)]
		if i := strings.Index(start, mark); i >= 0 {
			prose = prose[:i+len(mark)]
		}
	}
	return prose
}

// countTerms counts how many of the wanted terms a sentence has.
func countTerms(sentence string, wanted []terms.Term, stemmer *terms.Stemmer) int {
	found := map[string]bool{}
	for _, word := range terms.Words(sentence) {
		stem := stemmer.Term(word)
		if slices.ContainsFunc(wanted, func(t terms.Term) bool { return t.Text == stem }) {
			found[stem] = true
		}
	}
	return len(found)
}
