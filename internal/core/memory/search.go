package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxTerms = 256 // of one query
	// A note that is stale, or a weak guess, scores this much of what it would.
	doubtful = 0.5
	// So many more than are asked for are ranked, since some of the best may fall back.
	spare = 100
)

// searchKind is input that names a kind which search covers.
type searchKind string

func (searchKind) Choices() []string {
	return record.KindNames(func(k *record.Kind) bool { return !k.Unlisted })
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

// explanation is how a score came about.
type explanation struct {
	Terms      []part  `json:"terms"`
	BM25       float64 `json:"bm25"`
	Similarity float64 `json:"similarity,omitempty"` // the cosine, if it is among the nearest
	Factor     float64 `json:"factor"`

	covered float64 // the share of the query's weight that it has
}

type part struct {
	Word    string  `json:"word"`
	Term    string  `json:"term"`
	Records int     `json:"records"`
	Score   float64 `json:"score"`
	Skipped bool    `json:"skipped,omitempty"` // as too common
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
	if h.Item.Print(p); h.Explain != nil {
		var parts []string
		for _, t := range h.Explain.Terms {
			parts = append(parts, fmt.Sprintf("%s %.2f", t.Term, t.Score))
		}
		p.Text(fmt.Sprintf("  %.3f: BM25 %.2f (%s), similarity %.2f, times %.1f", h.Score, h.Explain.BM25, text.Some(parts, 12), h.Explain.Similarity, h.Explain.Factor))
	}
}

// query is a search as each project runs it.
type query struct {
	terms   []terms.Term
	kinds   []string
	meaning *meaning // nil without an endpoint
	explain bool
}

func search(c *action.Call, in searchInput) (action.List[hit], error) {
	q := query{terms: terms.Weigh(in.Query, maxTerms+1), explain: in.Explain}
	switch {
	case len(q.terms) == 0:
		c.Warn("the query has no words to look for")
	case len(q.terms) > maxTerms:
		q.terms = q.terms[:maxTerms]
		c.Warn("only the first %d different words of the query were used", maxTerms)
	}
	for _, kind := range in.Kinds {
		q.kinds = append(q.kinds, string(kind))
	}
	if len(q.terms) > 0 {
		q.meaning = meaningOf(c.Ctx, c.Console, in.Query)
	}
	links, linksErr := c.AddedLinks()
	if in.Linked {
		links, linksErr = c.AllLinks(c.Ctx)
	}
	all, err := q.run(c.Ctx, c.Workspace, in.Offset+in.Limit)
	for _, l := range slices.DeleteFunc(links, func(l workspace.Link) bool { return !l.Org && !in.Linked }) {
		err := c.VisitCall(l, func(other *action.Call) error {
			theirs, err := q.run(other.Ctx, other.Workspace, in.Offset+in.Limit)
			for _, h := range theirs.Items {
				h.Project = l.Name
				all.Items = append(all.Items, h)
			}
			all.Total += theirs.Total
			return err
		})
		if err != nil {
			c.Warn("not searched: %v", err)
		}
	}
	slices.SortStableFunc(all.Items, byScore)
	all.Items = action.PageOf(all.Items, in.Paging).Items
	wanted := make([]string, len(q.terms))
	for i, t := range q.terms {
		wanted[i] = t.Text
	}
	var stemmer terms.Stemmer
	for i, h := range all.Items {
		all.Items[i].Score, all.Items[i].Excerpt = rounded(h.Score), excerpt(h.record, wanted, &stemmer)
	}
	return all, cmp.Or(linksErr, err)
}

func byScore(a, b hit) int { return cmp.Compare(b.Score, a.Score) }

func rounded(score float64) float64 { return math.Round(score*1000) / 1000 }

// run returns one project's best hits. It reads records only until no later one can overtake them.
func (q query) run(ctx context.Context, ws *workspace.Workspace, want int) (list action.List[hit], err error) {
	q.meaning.catchUp(ctx, ws)
	err = ws.View(ctx, func(tx *store.Tx) error {
		ranking, err := tx.Rank(q.terms, q.kinds, want+spare)
		if err != nil {
			return err
		}
		candidates, cosines, err := q.meaning.fuse(tx, ranking, q.kinds)
		list.Total = ranking.Total
		for _, s := range candidates {
			if err != nil || len(list.Items) >= want && s.Score <= list.Items[want-1].Score {
				break
			}
			var r *record.Record
			if r, err = tx.Numbered(s.Num); r == nil || r.StatusAt(tx.Now) == record.Expired {
				list.Total--
				continue
			}
			h, factor := hit{Item: r.Item(tx.Now), Stale: Stale(ctx, ws, r), record: r}, 1.0
			if h.Stale || r.IsWeak() {
				factor = doubtful
			}
			if h.Score = s.Score * factor; q.explain {
				h.Explain = explain(ranking, s.Num, cosines[s.Num], factor)
			}
			at, _ := slices.BinarySearchFunc(list.Items, h, func(have, h hit) int { return cmp.Or(byScore(have, h), -1) })
			list.Items = slices.Insert(list.Items, at, h)
		}
		return err
	})
	return list, err
}

func explain(ranking *store.Ranking, num int, cosine, factor float64) *explanation {
	e, whole := &explanation{Terms: []part{}, Similarity: rounded(cosine), Factor: factor}, 0.0
	for i, score := range ranking.Parts(num) {
		t := ranking.Terms[i]
		if score > 0 || t.Skipped {
			e.covered += t.Rarity
			e.Terms = append(e.Terms, part{strings.ToLower(t.Word), t.Text, t.Records, rounded(score), t.Skipped})
		}
		if t.Records == 0 { // or in a small store it would outweigh all that is found
			t.Rarity = rarest(ranking)
		}
		e.BM25, whole = e.BM25+score, whole+t.Rarity
	}
	e.BM25, e.covered = rounded(e.BM25), e.covered/max(whole, 1e-9)
	return e
}

func rarest(ranking *store.Ranking) (rarity float64) {
	for _, t := range ranking.Terms {
		if t.Records > 0 {
			rarity = max(rarity, t.Rarity)
		}
	}
	return rarity
}
