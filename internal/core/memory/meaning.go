package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/embed"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxNearest = 30  // records that join a ranking by their meaning
	minCosine  = 0.3 // some record is always the nearest, however unlike it is
	fusionRank = 60  // the usual constant of reciprocal rank fusion
)

// meaning is a query's vector, with the endpoint that gave it.
type meaning struct {
	client embed.Client
	vector []float32
}

// meaningOf asks the user's embeddings endpoint for a query's vector. It reports false if there is no endpoint, and
// also warns if that fails.
func meaningOf(ctx context.Context, console *workspace.Console, query string) (meaning, bool) {
	const failed = "this went by words alone, since the embeddings endpoint failed: %v"

	user, err := config.LoadUser()
	if err != nil {
		console.Warn(failed, err)
		return meaning{}, false
	}
	client := embed.Client(user.Embeddings)
	if client.URL == "" {
		return meaning{}, false
	}

	ctx, cancel := context.WithTimeout(ctx, searchWait)
	defer cancel()
	vector, err := client.Vector(ctx, secret.Redact(text.Clip(query, embeddedBytes)))
	if err != nil {
		console.Warn(failed, err)
		return meaning{}, false
	}
	return meaning{client: client, vector: vector}, true
}

// embedLatest gets vectors for one batch of a project's records, and warns if that leaves some without.
func (m meaning) embedLatest(ctx context.Context, ws *workspace.Workspace) {
	e := embedder{client: m.client, dimension: len(m.vector), wait: searchWait}
	_, left, err := e.embedBatch(ctx, ws)
	if err != nil {
		ws.Warn("some records were searched by words alone: %v", err)
		return
	}
	if left > 0 {
		ws.Warn("older records were searched by words alone; `belay memory embed` gets their vectors")
	}
}

// nearest returns the records that are most like the query, best first, with their cosines as scores.
func (m meaning) nearest(tx *store.Tx, kinds []string) ([]store.Scored, error) {
	near, err := tx.Nearest(m.client.Model, m.vector, kinds, maxNearest)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(near, func(s store.Scored) bool { return s.Score < minCosine }), nil
}

// fuse joins rankings into one. It goes by the records' places, since the rankings' scores have no common scale.
func fuse(rankings ...[]store.Scored) []store.Scored {
	var fused []store.Scored
	indexOf := map[int]int{} // in fused, by a record's number
	for _, ranking := range rankings {
		for place, s := range ranking {
			i, seen := indexOf[s.Num]
			if !seen {
				i = len(fused)
				indexOf[s.Num] = i
				fused = append(fused, store.Scored{Num: s.Num})
			}
			fused[i].Score += fusionRank / float64(fusionRank+place)
		}
	}

	slices.SortStableFunc(fused, func(a, b store.Scored) int { return cmp.Compare(b.Score, a.Score) })
	return fused
}
