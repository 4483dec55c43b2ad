package memory

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/embed"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	embedBatchSize = 64
	embeddedBytes  = 2000 // of a record or a query

	// How long the endpoint may take to answer.
	searchWait = 5 * time.Second
	embedWait  = 2 * time.Minute
)

type embedded struct {
	Embedded int  `json:"embedded"`
	Pgvector bool `json:"pgvector"`
}

func (e embedded) Print(p *term.Page) {
	p.Line("Embedded %s.", text.Count(e.Embedded, "record"))
	if e.Pgvector {
		p.Line("PostgreSQL compares them, with pgvector.")
	}
}

func embedAll(c *action.Call, _ struct{}) (embedded, error) {
	user, err := config.LoadUser()
	if err != nil {
		return embedded{}, err
	}
	client := embed.Client(user.Embeddings)
	if client.URL == "" {
		return embedded{}, fault.New(fault.Invalid, "no embeddings endpoint is set").
			WithHint("Set BELAY_EMBED_URL and BELAY_EMBED_MODEL.")
	}

	e := embedder{client: client, wait: embedWait}
	if !c.DryRun { // which sends nothing
		e.dimension, err = e.askDimension(c.Ctx)
		if err != nil {
			return embedded{}, err
		}
	}

	var out embedded
	for {
		done, left, err := e.embedBatch(c.Ctx, c.Workspace)
		if err != nil {
			return embedded{}, err
		}
		if c.DryRun { // nothing was stored, so the same batch would come again
			done += left
			left = 0
		}

		out.Embedded += done
		c.Progress("vectors", out.Embedded, out.Embedded+left)
		if left <= 0 {
			break
		}
	}

	err = c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		out.Pgvector, err = tx.ComparesVectors()
		return err
	})
	return out, err
}

// embedder gets and stores the vectors of records.
type embedder struct {
	client    embed.Client
	dimension int           // of the model's vectors as it is now; 0 if that is not known
	wait      time.Duration // for one batch
}

func (e embedder) askDimension(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, e.wait)
	defer cancel()

	dimension, err := e.client.Dimension(ctx)
	if err != nil {
		return 0, endpointFailed(err)
	}
	return dimension, nil
}

func endpointFailed(cause error) error {
	return fault.New(fault.Unreachable, "the embeddings endpoint failed: %v", cause).
		WithHint("Check BELAY_EMBED_URL, or [embeddings] in your own settings.")
}

// embedBatch gets and stores vectors for the latest records that lack one, and says how many others are left. It holds
// no transaction while it waits for the endpoint, and keeps what it has got if that fails.
func (e embedder) embedBatch(ctx context.Context, ws *workspace.Workspace) (done, left int, err error) {
	batch, left, err := e.nextBatch(ctx, ws)
	if err != nil {
		return 0, 0, err
	}
	if len(batch) == 0 || ws.DryRun {
		return len(batch), left, nil
	}

	results, failure := e.resultsOf(ctx, batch)
	if len(results) > 0 {
		if err := ws.Update(ctx, func(tx *store.Tx) error { return e.save(tx, batch, results) }); err != nil {
			return 0, 0, err
		}
	}

	for i, result := range results {
		if result.Refusal != nil {
			ws.Warn("%s is found by words alone, since the embeddings endpoint refuses it: %v",
				record.Short(batch[i].ID), result.Refusal)
			continue
		}
		done++
	}
	if failure != nil {
		return 0, 0, endpointFailed(failure)
	}
	return done, left, nil
}

// save gives a refused record a vector of zeros, which is like no query. So it is not sent again until it changes.
func (e embedder) save(tx *store.Tx, batch []*record.Record, results []embed.Result) error {
	for i, result := range results {
		vector := result.Vector
		if result.Refusal != nil {
			vector = make([]float32, e.dimension)
		}
		if len(vector) != e.dimension {
			return endpointFailed(fmt.Errorf("it gave vectors of %d and of %d numbers", e.dimension, len(vector)))
		}

		if err := tx.Embed(e.client.Model, batch[i], vector); err != nil {
			return err
		}
	}
	return nil
}

// nextBatch returns the latest records that lack a vector, and the number of others that do. A private record goes
// only to an endpoint on this machine.
func (e embedder) nextBatch(ctx context.Context, ws *workspace.Workspace) ([]*record.Record, int, error) {
	q := store.Unembedded(e.client.Model, e.dimension, e.client.IsLocal())
	q.Limit = embedBatchSize

	var batch []*record.Record
	left := 0
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		batch, err = tx.Records(q)
		if err != nil {
			return err
		}
		if len(batch) < embedBatchSize {
			return nil
		}

		total, err := countAll(tx, q)
		if err != nil {
			return err
		}
		left = total - len(batch)
		return nil
	})
	return batch, left, err
}

func (e embedder) resultsOf(ctx context.Context, records []*record.Record) ([]embed.Result, error) {
	texts := make([]string, len(records))
	for i, r := range records {
		whole := r.Get(record.Title) + "\n" + strings.Join(r.Searchable(), "\n")
		texts[i] = text.Clip(strings.TrimSpace(whole), embeddedBytes)
	}

	ctx, cancel := context.WithTimeout(ctx, e.wait)
	defer cancel()
	return e.client.Results(ctx, texts)
}
