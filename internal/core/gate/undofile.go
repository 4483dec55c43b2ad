package gate

import (
	"bytes"
	"cmp"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
)

// undoneFile is a file on its way back.
type undoneFile struct {
	now, result tree.File
	isLocal     bool
	hasChange   bool // a change's lines may be older than the timeline, which then knows no owner of them
	hasSeal     bool
}

func hasLines(files ...tree.File) bool {
	for _, f := range files {
		if f.IsBinary() || f.Mode == git.Symlink {
			return false
		}
	}
	return true
}

// revert takes one edit out of the result. It reports false if others have since rewritten some of that edit.
func (f *undoneFile) revert(path string, before, after tree.File) bool {
	switch {
	case f.result.SHA256 == after.SHA256, f.result.SHA256 == before.SHA256:
		f.result = before
		return true
	case !f.result.Exists(), !after.Exists(), !hasLines(before, after, f.result):
		return false
	}
	data, rewritten := lines.Revert(path, before.Data, after.Data, f.result.Data)
	f.result = tree.NewFile(data, cmp.Or(before.Mode, f.result.Mode))
	if !before.Exists() && len(bytes.TrimSpace(data)) == 0 {
		f.result = tree.File{}
	}
	return rewritten == 0
}

// keep puts back those of the file's present lines, of which it has so many, that must stay.
func (f *undoneFile) keep(path string, count int, mustStay func(line int) bool) {
	isShared := false
	for i := range count {
		isShared = isShared || mustStay(i)
	}
	switch {
	case !isShared:
	case !hasLines(f.now, f.result):
		f.result = f.now
	default:
		f.result = tree.NewFile(lines.Keep(path, f.now.Data, f.result.Data, mustStay), cmp.Or(f.result.Mode, f.now.Mode))
	}
}
