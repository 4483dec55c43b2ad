package history

import (
	"maps"

	"github.com/belay-dev/belay/internal/core/timeline"
)

// Seen returns the hash of the version that the caller last read or wrote, or "".
func (p *Past) Seen(path string) (string, error) {
	if _, isKnown := p.sights[path]; !isKnown {
		if err := p.Recall([]string{path}); err != nil {
			return "", err
		}
	}
	return p.sights[path].Sum, nil
}

// Recall reads ahead what Seen will be asked.
func (p *Past) Recall(paths []string) error {
	sights, err := p.Timeline.Sights(p.c.Ctx, timeline.AgentOf(p.c.Caller), paths)
	maps.Copy(p.sights, sights)
	return err
}
