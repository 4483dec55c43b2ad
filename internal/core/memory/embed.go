package memory

import (
	"context"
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

	var out embedded
	for {
		done, left, err := embedBatch(c.Ctx, c.Workspace, client, embedWait)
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

// embedBatch gets and stores vectors for the latest records that lack one, and says how many others are left. It holds
// no transaction while it waits for the endpoint.
func embedBatch(
	ctx context.Context, ws *workspace.Workspace, client embed.Client, wait time.Duration,
) (done, left int, err error) {
	batch, left, err := nextBatch(ctx, ws, client)
	if err != nil {
		return 0, 0, err
	}
	if len(batch) == 0 || ws.DryRun {
		return len(batch), left, nil
	}

	vectors, err := vectorsOf(ctx, client, batch, wait)
	if err != nil {
		return 0, 0, fault.New(fault.Unreachable, "the embeddings endpoint failed: %v", err).
			WithHint("Check BELAY_EMBED_URL, or [embeddings] in your own settings.")
	}

	err = ws.Update(ctx, func(tx *store.Tx) error {
		for i, r := range batch {
			if err := tx.Embed(client.Model, r, vectors[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	return len(batch), left, nil
}

// nextBatch returns the latest records that lack a vector, and the number of others that do. A private record goes
// only to an endpoint on this machine.
func nextBatch(ctx context.Context, ws *workspace.Workspace, client embed.Client) ([]*record.Record, int, error) {
	q := store.Unembedded(client.Model, client.IsLocal())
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

		total, err := countUnembedded(tx, client.Model, client.IsLocal())
		if err != nil {
			return err
		}
		left = total - len(batch)
		return nil
	})
	return batch, left, err
}

func vectorsOf(
	ctx context.Context, client embed.Client, records []*record.Record, wait time.Duration,
) ([][]float32, error) {
	texts := make([]string, len(records))
	for i, r := range records {
		whole := r.Get(record.Title) + "\n" + strings.Join(r.Searchable(), "\n")
		texts[i] = text.Clip(strings.TrimSpace(whole), embeddedBytes)
	}

	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return client.Vectors(ctx, texts)
}
