package review

import (
	"math"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/secret"
)

// Gap says what a file's diff lacks, and why.
type Gap string

const (
	gapLocal   Gap = "It is a local or ignored file, so its lines are not shown."
	gapUnknown Gap = "It is too large, or its earlier version is not kept here, so its lines are not shown."
	gapMasked  Gap = "It holds what looks like a credential, which is masked here, as is any change to that."
	gapNotPart Gap = "It is no longer one of the task's files."
)

// FileDiff is how one file has changed.
type FileDiff struct {
	Path  string `json:"path"`
	Patch string `json:"patch"`
	Gap   Gap    `json:"gap,omitempty"`
}

func newFileDiff(path string, step tree.Step, gap Gap) FileDiff {
	if gap != "" {
		return FileDiff{Path: path, Gap: gap}
	}

	before, after := secret.Redact(string(step.Before.Data)), secret.Redact(string(step.After.Data))
	if before != string(step.Before.Data) || after != string(step.After.Data) {
		step.Before.Data, step.After.Data = []byte(before), []byte(after)
		gap = gapMasked
	}
	return FileDiff{Path: path, Patch: patch.Diff([]tree.Step{step}, math.MaxInt), Gap: gap}
}
