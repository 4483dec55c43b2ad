package gate

import (
	"cmp"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// undoneFile is a file that an undo is taking work out of.
type undoneFile struct {
	now    tree.File // as the tree has it
	result tree.File // without the work that has been taken out so far

	isLocal    bool // its content is never shown, so no change may record it
	wasApplied bool // the work has a change that wrote it
	wasSealed  bool // the work has a seal that recorded it
}

func (f *undoneFile) changes() bool { return f.result.Image != f.now.Image }

// revert takes one edit out of the result. It reports false if others have since rewritten some of that edit.
func (f *undoneFile) revert(path string, before, after tree.File) bool {
	result, isClean := history.Without(f.result, tree.Step{Path: path, Before: before, After: after})
	f.result = result
	return isClean
}

// keep puts back those of the file's present lines that must stay. A file that has no lines stays whole.
func (f *undoneFile) keep(path string, lineCount int, mustStay func(line int) bool) {
	if !anyLine(lineCount, mustStay) {
		return
	}
	if !history.AllHaveLines(f.now, f.result) {
		f.result = f.now
		return
	}

	data := lines.Keep(path, f.now.Data, f.result.Data, mustStay)
	f.result = tree.NewFile(data, cmp.Or(f.result.Mode, f.now.Mode))
}

func anyLine(lineCount int, passes func(line int) bool) bool {
	for line := range lineCount {
		if passes(line) {
			return true
		}
	}
	return false
}
