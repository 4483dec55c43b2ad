package timeline

import (
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Sharers names the other agents that had uncommitted work in the worktree at the last look.
func (t Timeline) Sharers(ctx context.Context, agent Agent) ([]string, error) {
	names := map[string]bool{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		return files.Each(tx, t.key(), func(_ string, f File) error {
			for _, owner := range f.Others(agent) {
				if other, isKnown := owner.One(); isKnown && !owner.MayBePerson() && !other.Person && !f.Ignored {
					names[other.Name] = true
				}
			}
			return nil
		})
	})
	return slices.Sorted(maps.Keys(names)), err
}
