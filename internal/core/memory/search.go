package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxTerms is how many different words of a query are used.
const maxTerms = 256

// searchKind is input that names a kind which search covers.
type searchKind string

// Choices implements schema.Chooser.
func (searchKind) Choices() []string {
	return record.KindNames((*record.Kind).IsSearchable)
}

type searchInput struct {
	Query   string       `json:"query" is:"required content" doc:"Any text"`
	Kinds   []searchKind `json:"kinds" doc:"Only these kinds"`
	Linked  bool         `json:"linked" doc:"Also all linked projects"`
	Explain bool         `json:"explain" doc:"Show the scoring"`
	action.Paging
}

type hit struct {
	record.Item
	Score   float64      `json:"score"`
	Excerpt string       `json:"excerpt"`
	Stale   bool         `json:"stale,omitempty"`
	Project string       `json:"project,omitempty"` // if it is another
	Explain *explanation `json:"explain,omitempty"`

	record *record.Record
}

func (h hit) Print(p *term.Page) {
	if h.Excerpt != h.Title {
		h.Title += " · " + text.Clip(h.Excerpt, 120)
	}
	if h.Stale {
		h.Title = "(stale) " + h.Title
	}
	if h.Project != "" {
		h.Title = "[" + h.Project + "] " + h.Title
	}

	h.Item.Print(p)
	if h.Explain != nil {
		p.Text(fmt.Sprintf("  %.3f: %s", h.Score, h.Explain.summary()))
	}
}

func search(c *action.Call, in searchInput) (action.List[hit], error) {
	return searchProjects(c.Ctx, c.Workspace, in)
}

// searchProjects searches this project, and the linked ones that count. A linked project that fails gives a warning.
func searchProjects(ctx context.Context, ws *workspace.Workspace, in searchInput) (action.List[hit], error) {
	links, err := linksToSearch(ctx, ws, in.Linked)
	if err != nil {
		return action.List[hit]{}, err
	}

	q := newQuery(ctx, ws.Console, in)
	var found results
	if err := q.run(ctx, ws, "", &found); err != nil {
		return action.List[hit]{}, err
	}
	for _, l := range links {
		err := ws.Visit(ctx, l, func(there *workspace.Workspace) error {
			return q.run(ctx, there, l.Name, &found)
		})
		if err != nil {
			ws.Warn("not searched: %v", err)
		}
	}

	slices.SortStableFunc(found.hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	page := action.PageOf(found.hits, in.Paging)
	page.Total, page.TotalCapped = found.total, found.isCut
	finishHits(page.Items, q.terms)
	return page, nil
}

// linksToSearch returns all links, or only that of the organisation's memory, which joins every search.
func linksToSearch(ctx context.Context, ws *workspace.Workspace, all bool) ([]workspace.Link, error) {
	if all {
		return ws.AllLinks(ctx)
	}

	links, err := ws.AddedLinks()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(links, func(l workspace.Link) bool { return !l.Org }), nil
}

func newQuery(ctx context.Context, console *workspace.Console, in searchInput) query {
	q := query{
		terms:   terms.Weigh(in.Query, maxTerms+1),
		want:    in.Offset + in.Limit,
		explain: in.Explain,
	}
	for _, kind := range in.Kinds {
		q.kinds = append(q.kinds, string(kind))
	}

	if len(q.terms) == 0 {
		console.Warn("the query has no words to look for")
		return q
	}
	if len(q.terms) > maxTerms {
		q.terms = q.terms[:maxTerms]
		console.Warn("only the first %d different words of the query were used", maxTerms)
	}
	q.meaning, q.byMeaning = meaningOf(ctx, console, in.Query)
	return q
}

// finishHits rounds the scores and cuts the excerpts, which only the hits that are shown need.
func finishHits(hits []hit, queried []terms.Term) {
	stems := make([]string, len(queried))
	for i, t := range queried {
		stems[i] = t.Text
	}

	var stemmer terms.Stemmer
	for i, h := range hits {
		hits[i].Score = rounded(h.Score)
		hits[i].Excerpt = excerpt(h.record, stems, &stemmer)
	}
}

func rounded(score float64) float64 { return math.Round(score*1000) / 1000 }
