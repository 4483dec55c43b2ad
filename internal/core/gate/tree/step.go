package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Step takes one path from one version to another.
type Step struct {
	Path          string
	Before, After File
}

// Changes reports whether the two versions differ, in their bytes or their mode.
func (s Step) Changes() bool { return s.Before.Image != s.After.Image }

// Images returns the step without its bytes.
func (s Step) Images() record.File {
	return record.File{Path: s.Path, Before: s.Before.Image, After: s.After.Image}
}

// Files returns the steps as a change records them: in order of path, and without bytes.
func Files(steps []Step) []record.File {
	files := make([]record.File, len(steps))
	for i, s := range steps {
		files[i] = s.Images()
		files[i].BeforeLF = s.Before.sumAsLF()
		files[i].AfterLF = s.After.sumAsLF()
	}

	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Digest sums up the paths, hashes and modes of files that are in order of path.
func Digest(files []record.File) string {
	h := sha256.New()
	for _, f := range files {
		fmt.Fprintf(h, "%s\x00%s\x00%s\x00%s\x00%s\n",
			f.Path, f.Before.SHA256, f.Before.Mode, f.After.SHA256, f.After.Mode)
	}
	return hex.EncodeToString(h.Sum(nil))
}
