package history

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// GlimpseOf returns what an agent has read in parts of a file, by the lines of a version that may be a later one.
func GlimpseOf(
	ctx context.Context, t timeline.Timeline, agent timeline.Agent, path string, now tree.File,
) (timeline.Glimpse, error) {
	old, err := t.Glimpse(ctx, agent, path)
	if err != nil || old.Sum == now.SHA256 {
		return old, err
	}
	carried := timeline.Glimpse{Sum: now.SHA256}
	if old.Sum == "" {
		return carried, nil
	}

	data, err := Base(ctx, t, old.Sum)
	if errors.Is(err, blob.ErrLost) {
		return carried, nil
	}
	if err != nil {
		return carried, err
	}

	seen := old.Lines.With(old.Earlier...)
	var still []timeline.Span
	for i, from := range lines.Align(lines.Split(data), lines.Split(now.Data)) {
		if from != lines.None && seen.Cover(from+1, from+1) {
			still = append(still, timeline.Span{From: i + 1, To: i + 1})
		}
	}
	carried.Earlier = carried.Earlier.With(still...)
	return carried, nil
}
