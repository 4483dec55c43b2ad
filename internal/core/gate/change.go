package gate

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// change is all that is known of a change on its way through the gate.
type change struct {
	method       history.Method
	intent       string
	task         string
	risk         risk
	checks       []config.Check // beyond the policy's
	expected     string         // the start of the digest that it must have
	reverts      []string       // the ids of the changes that it rolls back
	revertsSteps []timeline.Seq
	spans        []string // the ids of the changes that lie inside it
	folders      []string // that exist only for its files

	// A reseal is judged together with the rest of its branch, and always leaves a manifest.
	branch []tree.Step
	parts  [][]string

	also    func(*store.Tx) error // what must commit with it, even if it is empty
	shelved *shelf.Change         // which it uses up

	// The plan gives these, and the checks add what passed.
	steps  []*step
	files  []record.File
	digest string
	passed []check.Result
}

func (ch change) treeSteps() []tree.Step {
	steps := make([]tree.Step, len(ch.steps))
	for i, s := range ch.steps {
		steps[i] = s.Step.Step
	}
	return steps
}

// judged returns the steps that checks and guards see.
func (ch change) judged() []tree.Step {
	if ch.branch != nil {
		return ch.branch
	}
	return ch.treeSteps()
}

func pathsOf(steps []*step) []string {
	paths := make([]string, len(steps))
	for i, s := range steps {
		paths[i] = s.Path
	}
	return paths
}

// risk is a change's class, for whoever reviews it.
type risk string

// Choices implements schema.Chooser.
func (risk) Choices() []string { return []string{"low", "medium", "high"} }

func higher(a, b risk) risk {
	if order := a.Choices(); slices.Index(order, string(b)) > slices.Index(order, string(a)) {
		return b
	}
	return a
}

// riskOf returns the least class that some files can have. An author may only raise it.
func riskOf(files []record.File) risk {
	least := risk("low")
	for _, f := range files {
		switch {
		case !f.After.Exists(), check.DeclaresDependencies(f.Path), strings.HasPrefix(f.Path, ".github/workflows/"), f.Path == config.Path,
			tree.GitMode(f.After) != git.Regular && tree.GitMode(f.After) != tree.GitMode(f.Before):
			return "high"
		case f.Before.Exists():
			least = "medium"
		}
	}
	return least
}

// The statuses of a reply, beside record.Applied.
const (
	previewed = "previewed"
	noop      = "noop"
)

// outcome is the reply to a change.
type outcome struct {
	ID       string         `json:"id,omitempty"`
	Digest   string         `json:"digest"`
	Status   string         `json:"status"`
	Files    []writtenFile  `json:"files"`
	Checks   []check.Result `json:"checks"`
	Manifest string         `json:"manifest,omitempty"` // its path, if it is in the tree
	Diff     string         `json:"diff,omitempty"`

	method history.Method
}

type writtenFile struct {
	Path   string `json:"path"`
	Op     string `json:"op"`
	SHA256 string `json:"sha256"` // empty once the file is deleted
	Merged bool   `json:"merged,omitempty"`
}

func (ch change) outcome(status string) outcome {
	return outcome{Digest: ch.digest, Status: status, Files: written(ch.steps), Checks: append([]check.Result{}, ch.passed...), method: ch.method}
}

func written(steps []*step) []writtenFile {
	files := make([]writtenFile, len(steps))
	for i, s := range steps {
		files[i] = writtenFile{s.Path, record.File{Before: s.Before.Image, After: s.After.Image}.Op(), s.After.SHA256, s.Merged}
	}
	return files
}

func (o outcome) Print(p *term.Page) {
	verb, did := "write", "wrote"
	if o.method.Seals() {
		verb, did = "seal", "sealed"
	}
	switch passed := text.Count(len(o.Checks), "check"); {
	case o.Status == noop && o.method.Seals():
		p.Line("There is nothing to seal.")
	case o.Status == noop:
		p.Line("Nothing to change: the files are already so.")
	case o.Status == previewed:
		p.Text(o.Diff)
		p.Line("Change %.12s would %s %s, and passes %s.", o.Digest, verb, text.Count(len(o.Files), "file"), passed)
	case o.method == history.Rollback:
		p.Line("Change %.12s restored %s.", o.Digest, text.Count(len(o.Files), "file"))
	default:
		p.Line("Change %.12s %s %s, and passed %s.", o.Digest, did, text.Count(len(o.Files), "file"), passed)
	}
	for _, f := range o.Files {
		p.Line("  %-6s  %s", f.Op, f.Path)
	}
	if o.Manifest != "" {
		p.Aside("Commit %s with it.", o.Manifest)
	}
}
