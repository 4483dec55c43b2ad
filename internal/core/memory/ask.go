package memory

import (
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

type askInput struct {
	Question string `json:"question" is:"required" doc:"In plain words"`
	Linked   bool   `json:"linked" doc:"Also all linked projects"`
	Limit    int    `json:"limit" is:"min=1 max=50 default=5" doc:"The most sources"`
}

type citation struct {
	record.Item
	Excerpt string    `json:"excerpt"`
	Author  string    `json:"author"`
	At      time.Time `json:"at"`
	Stale   bool      `json:"stale,omitempty"`
	Project string    `json:"project,omitempty"`
}

type answer struct {
	Items    []citation `json:"items"`
	Total    int        `json:"total"`
	Coverage string     `json:"coverage"` // good, partial or poor
	Missing  []string   `json:"missing"`  // the question's words that no source has
}

func (a answer) Print(p *term.Page) {
	for _, c := range a.Items {
		about := c.Label() + ", by " + c.Author + ", " + c.At.Local().Format(time.DateOnly)
		if c.Stale {
			about += ", STALE"
		}
		if p.Heading("[" + strings.TrimPrefix(c.Project+":", ":") + record.Short(c.ID) + "] " + c.Title + " (" + about + ")"); c.Excerpt != c.Title {
			p.Line("> %s", c.Excerpt)
		}
	}
	p.Heading("Coverage is " + a.Coverage + ".")
	p.Field("not found", strings.Join(a.Missing, ", "))
}

// ask writes no answer of its own, so that nothing passes for memory that is not in it.
func ask(c *action.Call, in askInput) (answer, error) {
	found, err := search(c, searchInput{Query: in.Question, Linked: in.Linked, Explain: true, Paging: action.Paging{Limit: in.Limit}})
	out, best := answer{Items: []citation{}, Coverage: "poor", Missing: []string{}}, 0.0
	wanted := terms.Weigh(in.Question, maxTerms)
	missing := slices.Clone(wanted)
	for _, h := range found.Items {
		covered := max(h.Explain.covered, h.Explain.Similarity-0.2)
		if covered < best/3 {
			continue
		}
		best = max(best, covered)
		out.Items = append(out.Items, citation{h.Item, passage(h.record, wanted), h.record.AuthorName(), h.record.CreatedAt(), h.Stale, h.Project})
		missing = slices.DeleteFunc(missing, func(t terms.Term) bool {
			return slices.ContainsFunc(h.Explain.Terms, func(p part) bool { return p.Term == t.Text })
		})
	}
	for _, t := range missing[:min(len(missing), 20)] {
		out.Missing = append(out.Missing, t.Word)
	}
	switch out.Total = len(out.Items); {
	case best >= 0.65:
		out.Coverage = "good"
	case best >= 0.4:
		out.Coverage = "partial"
	default:
		c.Warn("memory covers this poorly, so do not take these for an answer")
	}
	return out, err
}

// passage returns the sentence that has most of the terms, with what follows it.
func passage(r *record.Record, wanted []terms.Term) string {
	const size = 500
	var stemmer terms.Stemmer
	best, most := r.Get(record.Body), 0
	for _, prose := range append([]string{r.Get(record.Body), r.Get(record.Summary)}, bodies(r.Comments())...) {
		for prose != "" {
			end := len(prose)
			for _, mark := range []string{". ", "\n", "。", "? ", "! "} {
				if i := strings.Index(prose[:min(end, 4*size)], mark); i >= 0 {
					end = i + len(mark)
				}
			}
			has := map[string]bool{}
			for _, word := range terms.Words(prose[:end]) {
				if t := stemmer.Term(word); slices.ContainsFunc(wanted, func(w terms.Term) bool { return w.Text == t }) {
					has[t] = true
				}
			}
			if len(has) > most {
				best, most = prose, len(has)
			}
			prose = prose[end:]
		}
	}
	if strings.TrimSpace(best) == "" {
		best = r.Get(record.Title)
	}
	return text.Clip(strings.Join(strings.Fields(text.Clip(best, 4*size)), " "), size)
}

func bodies(comments []record.Comment) (all []string) {
	for _, c := range comments {
		all = append(all, c.Body)
	}
	return all
}
