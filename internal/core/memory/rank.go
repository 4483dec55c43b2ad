package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/terms"
)

const (
	// doubtfulFactor scales the score of a note that is stale, or a weak guess.
	doubtfulFactor = 0.5
	// spareCandidates is how many more records are ranked than are wanted, since that factor may push some down.
	spareCandidates = 100
)

// query is a search as each project runs it.
type query struct {
	terms     []terms.Term
	kinds     []string
	want      int // how many of the best hits are needed
	explain   bool
	byMeaning bool // an embeddings endpoint gave the meaning
	meaning   meaning
}

// results holds the hits of the projects that have been searched.
type results struct {
	hits  []hit
	total int  // of the records that match, also those that were not read
	isCut bool // there are more than that
}

// candidates are one project's records that match a query.
type candidates struct {
	best     []store.Scored
	total    int
	byWords  *store.Ranking
	borrowed map[int]float64 // from neighbours in a thread, by the records' numbers
	cosines  map[int]float64 // of those that are near in meaning, by their numbers
}

// run adds one project's best hits to the results. If a record cannot be read, the hits before it are added all the
// same. The project is "" for the caller's own.
func (q query) run(ctx context.Context, ws *workspace.Workspace, project string, found *results) error {
	if q.byMeaning {
		q.meaning.embedLatest(ctx, ws)
	}

	var best results
	err := ws.View(ctx, func(tx *store.Tx) error {
		// Records that have expired are known only once they are read, so more are ranked until the page is full.
		for keep := q.want + spareCandidates; ; keep *= 8 {
			ranked, err := q.rank(tx, keep)
			if err != nil {
				return err
			}

			best, err = q.read(ctx, ws, tx, project, ranked)
			if err != nil || len(best.hits) >= q.want || len(ranked.byWords.Top) < keep {
				return err
			}
		}
	})

	found.hits = append(found.hits, best.hits...)
	found.total += best.total
	found.isCut = found.isCut || best.isCut
	return err
}

// read returns the best hits among some candidates. After an error, it returns those that it had found.
func (q query) read(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, project string, ranked candidates,
) (results, error) {
	best := results{total: ranked.total, isCut: ranked.byWords.IsCut}
	for _, candidate := range ranked.best {
		// Reading a record can only lower its score, so neither this one nor a later one can get in.
		if len(best.hits) >= q.want && candidate.Score <= best.hits[q.want-1].Score {
			break
		}

		r, err := tx.Numbered(candidate.Num)
		if err != nil {
			return best, err
		}
		if r == nil || r.StatusAt(tx.Now) == record.Expired {
			best.total--
			continue
		}

		h := hit{Item: r.Item(tx.Now), Stale: Stale(ctx, ws, r), Project: project, record: r}
		best.hits = insertByScore(best.hits, q.scored(h, candidate, ranked))
	}
	return best, nil
}

// rank orders the records by their words and, if the query has one, by their meaning too.
func (q query) rank(tx *store.Tx, keep int) (candidates, error) {
	byWords, err := tx.Rank(q.terms, q.kinds, keep)
	if err != nil {
		return candidates{}, err
	}
	borrowed, err := tx.Borrowed(byWords.Top, q.kinds)
	if err != nil {
		return candidates{}, err
	}
	ranked := candidates{best: byWords.Top, total: byWords.Total, byWords: byWords, borrowed: borrowed}
	ranked.addBorrowed()
	if !q.byMeaning {
		return ranked, nil
	}

	near, err := q.meaning.nearest(tx, q.kinds)
	if err != nil {
		return candidates{}, err
	}
	ranked.best = fuse(ranked.best, near)
	ranked.cosines = map[int]float64{}
	for _, s := range near {
		ranked.cosines[s.Num] = s.Score
		if ranked.ownScore(s.Num) == 0 && borrowed[s.Num] == 0 {
			ranked.total++
		}
	}
	return ranked, nil
}

// addBorrowed ranks the candidates again, with what they get from their neighbours.
func (c *candidates) addBorrowed() {
	if len(c.borrowed) == 0 {
		return
	}

	c.best = slices.DeleteFunc(slices.Clone(c.best), func(s store.Scored) bool { return c.borrowed[s.Num] > 0 })
	for num, borrowed := range c.borrowed {
		own := c.ownScore(num)
		if own == 0 {
			c.total++
		}
		c.best = append(c.best, store.Scored{Num: num, Score: own + borrowed})
	}
	slices.SortFunc(c.best, func(a, b store.Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Num-a.Num) })
}

// ownScore returns what a record gets for its own words.
func (c *candidates) ownScore(num int) (score float64) {
	for _, part := range c.byWords.Parts(num) {
		score += part
	}
	return score
}

// scored returns the hit with its final score, and with an explanation of that if the query asks for one.
func (q query) scored(h hit, candidate store.Scored, ranked candidates) hit {
	factor := 1.0
	if h.Stale || h.record.IsWeak() {
		factor = doubtfulFactor
	}

	h.Score = candidate.Score * factor
	if q.explain {
		h.Explain = explain(ranked.byWords, candidate.Num, ranked.cosines[candidate.Num], factor)
		h.Explain.Thread = rounded(ranked.borrowed[candidate.Num])
	}
	return h
}

// insertByScore keeps the hits in order, best first. A new hit goes after those with the same score.
func insertByScore(hits []hit, h hit) []hit {
	at, _ := slices.BinarySearchFunc(hits, h.Score, func(earlier hit, score float64) int {
		if earlier.Score >= score {
			return -1
		}
		return +1
	})
	return slices.Insert(hits, at, h)
}
