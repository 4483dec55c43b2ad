package statedir

import (
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// MergeQueue holds the merge queue of a branch.
func (d Dir) MergeQueue(branch string) string {
	return filepath.Join(d.MergeQueues(), fsx.Sum([]byte(branch))[:16]+".json")
}

// MergeQueues is the folder of all branches' queues.
func (d Dir) MergeQueues() string { return d.join("merges") }
