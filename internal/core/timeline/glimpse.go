package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Span is some lines of a file, counted from 1.
type Span struct {
	_        struct{} `cbor:",toarray"`
	From, To int
}

// Spans are in order, and none touches another.
type Spans []Span

// With adds some lines.
func (all Spans) With(more ...Span) (joined Spans) {
	sorted := slices.Concat(all, more)
	slices.SortFunc(sorted, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, s := range sorted {
		last := len(joined) - 1
		switch {
		case s.To < s.From:
		case last >= 0 && s.From <= joined[last].To+1:
			joined[last].To = max(joined[last].To, s.To)
		default:
			joined = append(joined, s)
		}
	}
	return joined
}

// Cover reports whether they have all the lines from one to another.
func (all Spans) Cover(from, to int) bool {
	i, _ := slices.BinarySearchFunc(all, from, func(s Span, line int) int { return cmp.Compare(s.To, line) })
	return i < len(all) && all[i].From <= from && to <= all[i].To
}

// Glimpse is what an agent has seen of a file that it has read in part.
type Glimpse struct {
	Sum     string    `cbor:"1,keyasint"` // the version that it last read from
	Lines   Spans     `cbor:"2,keyasint"` // that it read of that version
	Earlier Spans     `cbor:"3,keyasint"` // the lines of that version that it read in earlier ones
	At      time.Time `cbor:"4,keyasint"`
}

// Glimpse returns what an agent has read of a file in parts. It is empty if it has not.
func (t Timeline) Glimpse(ctx context.Context, agent Agent, path string) (Glimpse, error) {
	return read(ctx, t, func(tx *kv.Tx) (Glimpse, error) {
		g, _, err := glimpses.Get(tx, t.key(agent.ID, path))
		return g, err
	})
}

// SeePart notes what an agent has read of a file in parts. The caller has made a copy of that version.
func (r *Recorder) SeePart(agent Agent, path string, g Glimpse) { r.seePart(&r.batch, agent, path, g) }

// SeePart is the Recorder's, for a caller that has none.
func (t Timeline) SeePart(ctx context.Context, agent Agent, path string, g Glimpse) error {
	var batch kv.Batch
	t.seePart(&batch, agent, path, g)
	return t.db.Commit(ctx, &batch)
}

func (t Timeline) seePart(batch *kv.Batch, agent Agent, path string, g Glimpse) {
	g.At = time.Now()
	glimpses.Set(batch, t.key(agent.ID, path), g)
	t.watch(batch, agent, path, g.Sum)
}
