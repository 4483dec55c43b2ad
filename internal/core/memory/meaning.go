package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/embed"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	embedBatch   = 64
	embeddedText = 2000 // bytes of a record
	searchWait   = 5 * time.Second

	nearest     = 30  // that join a ranking
	leastCosine = 0.3 // there is always a nearest, however unlike
	fusionRank  = 60  // the usual constant of reciprocal rank fusion
)

// meaning is a query's vector. Its methods do nothing on nil.
type meaning struct {
	client embed.Client
	vector []float32
}

func endpoint() (embed.Client, error) {
	user, err := config.LoadUser()
	return embed.Client(user.Embeddings), err
}

// meaningOf returns nil if there is no endpoint, or with a warning if it does not answer.
func meaningOf(ctx context.Context, console *workspace.Console, query string) *meaning {
	client, err := endpoint()
	var vectors [][]float32
	if client.URL != "" {
		bounded, cancel := context.WithTimeout(ctx, searchWait)
		defer cancel()
		vectors, err = client.Vectors(bounded, []string{secret.Redact(text.Clip(query, embeddedText))})
	}
	if err != nil {
		console.Warn("this went by words alone, since the embeddings endpoint failed: %v", err)
	}
	if len(vectors) == 0 {
		return nil
	}
	return &meaning{client, vectors[0]}
}

// catchUp embeds the latest records that lack a vector.
func (m *meaning) catchUp(ctx context.Context, ws *workspace.Workspace) {
	if m == nil {
		return
	}
	if _, left, err := embedSome(ctx, ws, m.client, searchWait); err != nil {
		ws.Warn("some records were searched by words alone: %v", err)
	} else if left > 0 {
		ws.Warn("older records were searched by words alone; `belay memory embed` gets their vectors")
	}
}

// embedSome holds no transaction while it waits. A private record goes only to an endpoint on this machine.
func embedSome(ctx context.Context, ws *workspace.Workspace, client embed.Client, patience time.Duration) (done, left int, err error) {
	var records []*record.Record
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		q := store.Unembedded(client.Model, client.IsLocal())
		q.Limit = embedBatch
		if records, err = tx.Records(q); len(records) == embedBatch {
			left, err = store.One[int](tx, "SELECT COUNT(*) - ? FROM records WHERE "+q.Where, append([]any{embedBatch}, q.Args...)...)
		}
		return err
	})
	if len(records) == 0 || err != nil || ws.DryRun {
		return len(records), left, err
	}
	texts := make([]string, len(records))
	for i, r := range records {
		texts[i] = text.Clip(strings.TrimSpace(r.Get(record.Title)+"\n"+strings.Join(r.Searchable(), "\n")), embeddedText)
	}
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	vectors, err := client.Vectors(bounded, texts)
	if err != nil {
		return 0, left, fault.New(fault.Unreachable, "the embeddings endpoint failed: %v", err).WithHint("Check BELAY_EMBED_URL, or [embeddings] in your own settings.")
	}
	return len(records), left, ws.Update(ctx, func(tx *store.Tx) (err error) {
		for i, r := range records {
			err = cmp.Or(err, tx.Embed(client.Model, r, vectors[i]))
		}
		return err
	})
}

// fuse joins the ranking by words with that by meaning. It goes by their places, since their scores have no common scale.
func (m *meaning) fuse(tx *store.Tx, ranking *store.Ranking, kinds []string) (fused []store.Scored, cosines map[int]float64, err error) {
	if m == nil {
		return ranking.Top, nil, nil
	}
	near, err := tx.Nearest(m.client.Model, m.vector, kinds, nearest)
	near = slices.DeleteFunc(near, func(s store.Scored) bool { return s.Score < leastCosine })
	cosines = map[int]float64{}
	for _, s := range near {
		if cosines[s.Num] = s.Score; !slices.ContainsFunc(ranking.Parts(s.Num), func(part float64) bool { return part > 0 }) {
			ranking.Total++
		}
	}
	places := map[int]int{}
	for _, list := range [][]store.Scored{ranking.Top, near} {
		for rank, s := range list {
			if places[s.Num] == 0 {
				fused = append(fused, store.Scored{Num: s.Num})
				places[s.Num] = len(fused)
			}
			fused[places[s.Num]-1].Score += fusionRank / float64(fusionRank+rank)
		}
	}
	slices.SortStableFunc(fused, func(a, b store.Scored) int { return cmp.Compare(b.Score, a.Score) })
	return fused, cosines, err
}

type embedded struct {
	Embedded int  `json:"embedded"`
	Pgvector bool `json:"pgvector"`
}

func (e embedded) Print(p *term.Page) {
	if p.Line("Embedded %s.", text.Count(e.Embedded, "record")); e.Pgvector {
		p.Line("PostgreSQL compares them, with pgvector.")
	}
}

func embedAll(c *action.Call, _ struct{}) (out embedded, err error) {
	client, err := endpoint()
	if err == nil && client.URL == "" {
		err = fault.New(fault.Invalid, "no embeddings endpoint is set").WithHint("Set BELAY_EMBED_URL and BELAY_EMBED_MODEL.")
	}
	for left := 1; err == nil && left > 0; {
		var done int
		if done, left, err = embedSome(c.Ctx, c.Workspace, client, 2*time.Minute); c.DryRun {
			done, left = done+left, 0
		}
		out.Embedded += done
		c.Progress("vectors", out.Embedded, out.Embedded+left)
	}
	err = cmp.Or(err, c.View(c.Ctx, func(tx *store.Tx) (err error) {
		out.Pgvector, err = tx.ComparesVectors()
		return err
	}))
	return out, err
}
