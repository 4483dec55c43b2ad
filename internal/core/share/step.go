package share

import (
	"bytes"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Onto makes a step that is planned against the worktree's file on a share's version of it instead. It reports false if
// the step builds on lines that the share lacks.
func Onto(shared tree.File, step tree.Step) (tree.Step, bool) {
	if isSame(shared, step.Before) || !step.Before.Exists() || !step.After.Exists() {
		return step, true
	}
	if !areText(shared, step.Before, step.After) {
		return step, false
	}

	data, rewritten := lines.Revert(step.Path, shared.Data, step.Before.Data, step.After.Data)
	mode := shared.Mode
	if step.After.Mode != step.Before.Mode {
		mode = step.After.Mode
	}
	after := tree.NewFile(data, mode)

	breaksSyntax := !parses(step.Path, after) && parses(step.Path, step.After) && parses(step.Path, shared)
	if rewritten > 0 || breaksSyntax || losesBlock(step, after) {
		return step, false
	}
	return tree.Step{Path: step.Path, Before: shared, After: after}, true
}

// Within finds a step that has been made in a share's version of the file. It returns the step as it is if the share
// lacks some of it.
func Within(shared tree.File, step tree.Step) tree.Step {
	if isSame(shared, step.After) || !areText(shared, step.Before, step.After) {
		return step
	}

	data, _ := lines.Revert(step.Path, step.Before.Data, step.After.Data, shared.Data)
	found := tree.Step{
		Path:   step.Path,
		Before: tree.NewFile(data, step.Before.Mode),
		After:  tree.NewFile(shared.Data, step.After.Mode),
	}
	if !maps.Equal(balance(found), balance(step)) {
		return step
	}
	return found
}

func areText(files ...tree.File) bool {
	return !slices.ContainsFunc(files, func(f tree.File) bool {
		return !f.Exists() || f.IsBinary() || f.Mode == git.Symlink || f.Mode == git.Submodule
	})
}

// balance counts how often a step adds each line, less how often it removes it.
func balance(step tree.Step) map[string]int {
	counts := map[string]int{}
	for _, line := range lines.Split(step.After.Data) {
		counts[line]++
	}
	for _, line := range lines.Split(step.Before.Data) {
		counts[line]--
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 0 })
	return counts
}

// losesBlock reports whether a step adds a line inside a block that its result on a share lacks. It is the rule of
// enclosers, for lines that are not written yet.
func losesBlock(step tree.Step, result tree.File) bool {
	if bytes.Equal(step.After.Data, result.Data) {
		return false
	}

	planned, parted := lines.Split(step.After.Data), lines.Split(result.Data)
	inBefore := lines.Align(lines.Split(step.Before.Data), planned)
	inParted := lines.Align(parted, planned)
	inPlanned := lines.Align(planned, parted)
	plannedOpeners, partedOpeners := openers(planned), openers(parted)

	for n, opener := range plannedOpeners {
		isAdded := inBefore[n] == lines.None && inParted[n] != lines.None
		if !isAdded || opener == lines.None || inParted[opener] != lines.None {
			continue
		}
		// If HEAD's line stands in the opener's place, the other only rewrote the block's first line.
		if instead := partedOpeners[inParted[n]]; instead == lines.None || inPlanned[instead] != lines.None {
			return true
		}
	}
	return false
}

// openers returns, for each line, the one that opens its block, or lines.None.
func openers(text []string) []int {
	found := make([]int, len(text))
	var around outline
	for n, line := range text {
		found[n] = lines.None
		if lines.IsBlank(line) {
			continue
		}

		var s strand
		s.New = n
		if opener := around.add(s, lines.Indent(line)); opener != nil {
			found[n] = opener.New
		}
	}
	return found
}
