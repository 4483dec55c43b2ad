package history

import (
	"context"
	"maps"

	"github.com/belay-dev/belay/internal/core/timeline"
)

// Seen returns the hash of the version that the caller last read or wrote, or "".
func (r *Reader) Seen(ctx context.Context, path string) (string, error) {
	if _, loaded := r.sights[path]; !loaded {
		if err := r.PreloadSeen(ctx, []string{path}); err != nil {
			return "", err
		}
	}
	return r.sights[path].Sum, nil
}

// PreloadSeen reads in one go what Seen will be asked.
func (r *Reader) PreloadSeen(ctx context.Context, paths []string) error {
	sights, err := r.Timeline.Sights(ctx, timeline.AgentOf(r.caller), paths)
	if err != nil {
		return err
	}

	maps.Copy(r.sights, sights)
	return nil
}
