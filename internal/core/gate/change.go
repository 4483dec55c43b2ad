package gate

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// change is all that is known of a change on its way through the gate.
type change struct {
	method history.Method
	intent string
	task   string
	risk   risk
	checks []config.Check // beyond the policy's

	expectedDigest string   // the start of the digest that it must have
	folders        []string // that exist only for its files

	reverts      []string       // the ids of the changes that a rollback takes back
	revertsSteps []timeline.Seq // and the timeline's steps
	spans        []string       // the ids of the changes that lie inside a seal

	shared map[string]bool // the paths in which others have lines too

	restsOn []timeline.Author // whose uncommitted work it is judged with, since it fails without

	// A reseal is judged together with the rest of its branch.
	branchSteps []tree.Step
	branchParts [][]string // the paths of each of the branch's changes

	alongside []func(*store.Tx) error // writes that must commit with it, even if it is empty
	begun     *unapplied.Change       // that it uses up, if it was sent in pieces

	// The plan gives these.
	steps  []*step
	files  []record.File
	digest string

	view   *view          // that it was judged on, if any check or guard asked for one
	passed []check.Result // by the checks and the guards
}

func newChange(method history.Method, about purpose) *change {
	return &change{method: method, intent: about.Intent, task: about.Task, risk: about.Risk, checks: about.Checks}
}

// writesFiles reports whether the gate has to put the change's files into the tree. A seal's are there already.
func (ch *change) writesFiles() bool { return !ch.method.Seals() }

// judgedSteps returns the steps that checks and guards see.
func (ch *change) judgedSteps() []tree.Step {
	if ch.method == history.Reseal {
		return ch.branchSteps
	}
	return treeSteps(ch.steps)
}

// describeFiles returns the change's steps as its record has them.
func (ch *change) describeFiles() []record.File {
	lines := make(map[string]record.Lines, len(ch.steps))
	for _, s := range ch.steps {
		lines[s.Path] = manifest.LinesOf(s.Step)
	}

	files := tree.Files(treeSteps(ch.steps))
	for i, f := range files {
		files[i].Lines = lines[f.Path]
		files[i].Shared = ch.shared[f.Path]
	}
	return files
}

// writeAlongside makes the writes that must commit with the change.
func (ch *change) writeAlongside(tx *store.Tx) error {
	for _, write := range ch.alongside {
		if err := write(tx); err != nil {
			return err
		}
	}
	return nil
}

// step is what a change does to one file.
type step struct {
	tree.Step
	unapplied.Knowledge

	fromEarlierPiece bool
	deletesUnread    bool // it deletes a file that the caller has not read
}

func treeSteps(steps []*step) []tree.Step {
	plain := make([]tree.Step, len(steps))
	for i, s := range steps {
		plain[i] = s.Step
	}
	return plain
}

func pathsOf(steps []*step) []string {
	paths := make([]string, len(steps))
	for i, s := range steps {
		paths[i] = s.Path
	}
	return paths
}

func coversAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, file) })
}
