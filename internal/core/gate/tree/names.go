package tree

import (
	"path"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Names finds the paths of one change that cannot stand side by side. The zero value is ready to use.
type Names struct {
	taken map[string]takenName // by folded path
}

// takenName is a file of the change, or a folder that leads to one.
type takenName struct {
	spelling string
	isFile   bool
}

// Add takes in the path of a file. It fails with an Obstacle if that clashes with an earlier one.
func (n *Names) Add(file string) error {
	if n.taken == nil {
		n.taken = map[string]takenName{}
	}

	for p := file; p != "."; p = path.Dir(p) {
		name := takenName{spelling: p, isFile: p == file}
		folded := fsx.Fold(p)
		if earlier, met := n.taken[folded]; met {
			return clash(earlier, name) // the folders above it were taken in with the earlier one
		}
		n.taken[folded] = name
	}
	return nil
}

// clash refuses two names that fold alike, unless they are the same folder.
func clash(earlier, later takenName) error {
	switch {
	case earlier.spelling != later.spelling:
		return obstacle("differs from %s only in case or Unicode form, which some systems cannot keep apart",
			earlier.spelling)
	case earlier.isFile && later.isFile:
		return obstacle("is named twice in this change")
	case earlier.isFile || later.isFile:
		return obstacle("needs %s to be both a file and a folder", later.spelling)
	default:
		return nil
	}
}
