package history

import (
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// changesOf selects the latest changes that wrote a path, latest first.
func changesOf(path string, limit int) store.Query {
	return latestChanges(store.LabelFile, path, limit)
}

// changesAt is changesOf for one worktree.
func changesAt(place workspace.Place, path string, limit int) store.Query {
	return latestChanges(store.LabelFileAt, store.FileAtLabel(path, place.Worktree, place.Clone), limit)
}

func latestChanges(label, value string, limit int) store.Query {
	q := store.Labelled(label, value).And("status NOT IN ('failed', 'removed')")
	q.Limit = limit
	return q
}
