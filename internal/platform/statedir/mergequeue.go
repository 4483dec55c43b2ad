package statedir

import "github.com/belay-dev/belay/internal/platform/fsx"

// MergeQueue holds the merge queue of a branch.
func (d Dir) MergeQueue(branch string) string {
	return d.join("merges", fsx.Sum([]byte(branch))[:16]+".json")
}
