package gate

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The statuses of a reply, beside record.Applied.
const (
	previewed = "previewed"
	noop      = "noop"
)

// outcome is the reply to a change.
type outcome struct {
	ID     string        `json:"id,omitempty"`
	Digest string        `json:"digest"`
	Status string        `json:"status"`
	Files  []writtenFile `json:"files"`
}

type writtenFile struct {
	Path   string `json:"path"`
	Op     string `json:"op"`
	SHA256 string `json:"sha256"` // empty once the file is deleted
	Merged bool   `json:"merged,omitempty"`
}

func opOf(f record.File) string {
	switch {
	case !f.Before.Exists():
		return "create"
	case !f.After.Exists():
		return "delete"
	case f.Before.SHA256 == f.After.SHA256:
		return "mode"
	default:
		return "update"
	}
}

func (o outcome) Print(p *term.Page) {
	switch o.Status {
	case noop:
		p.Line("Nothing to change: the files are already so.")
	case previewed:
		p.Line("Change %.12s would write %s.", o.Digest, text.Count(len(o.Files), "file"))
	default:
		p.Line("Change %.12s wrote %s.", o.Digest, text.Count(len(o.Files), "file"))
	}
	for _, f := range o.Files {
		p.Line("  %-6s  %s", f.Op, f.Path)
	}
}

// change is a plan that is ready to commit.
type change struct {
	intent  string
	task    string
	steps   []*step
	folders []string // that exist only for its files
	reverts string   // the id of the change that it rolls back
}

func (ch change) treeSteps() []tree.Step {
	steps := make([]tree.Step, len(ch.steps))
	for i, s := range ch.steps {
		steps[i] = s.Step
	}
	return steps
}

func (ch change) paths() []string {
	paths := make([]string, len(ch.steps))
	for i, s := range ch.steps {
		paths[i] = s.Path
	}
	return paths
}

func (ch change) outcome(status string) outcome {
	out := outcome{Digest: tree.Digest(tree.Files(ch.treeSteps())), Status: status, Files: make([]writtenFile, len(ch.steps))}
	for i, s := range ch.steps {
		out.Files[i] = writtenFile{s.Path, opOf(record.File{Before: s.Before.Image, After: s.After.Image}), s.After.SHA256, s.merged}
	}
	return out
}

func (g Gate) apply(c *action.Call, in applyInput) (outcome, error) {
	return g.transact(c, func(tx *store.Tx, p *plan) (ch change, err error) {
		ch.intent = in.Intent
		if ch.task, err = tx.TaskInHand(in.Task, c.Caller.ID); err != nil {
			return ch, err
		}
		paths := make([]string, len(in.Files))
		for i, f := range in.Files {
			paths[i] = f.Path
		}
		// A lease comes first, since no other fault matters while it lasts.
		if err := g.MayWrite(c, tx, paths); err != nil {
			return ch, err
		}
		for _, f := range in.Files {
			if err := p.file(f); err != nil {
				return ch, err
			}
		}
		return ch, nil
	})
}
