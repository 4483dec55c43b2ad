package review

import (
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
)

// QueueReader returns what the merge queue, which is a layer above, has found of a task. That may be nil.
type QueueReader func(ws *workspace.Workspace, tx *store.Tx, task string) (*QueueRun, error)

// QueueRun is how a task has fared in the merge queue, on top of the work ahead of it.
type QueueRun struct {
	Guards  []QueueGuard `json:"guards"`             // that passed, each with the end of its output
	InBatch bool         `json:"in_batch,omitempty"` // they ran with later tasks' work too
	Digest  string       `json:"digest,omitempty"`   // of the files that they ran on
	Held    string       `json:"held,omitempty"`     // why the queue could not take it
	Output  string       `json:"output,omitempty"`   // the evidence for that

	Outdated bool `json:"outdated,omitempty"` // the task's files have changed since
}

// QueueGuard is a guard's result in the merge queue.
type QueueGuard struct {
	check.Result
	IsCut bool `json:"output_cut,omitempty"` // the output lacks its start
}

func (r *QueueRun) print(p *term.Page) {
	p.Field("held", r.Held)
	for _, g := range r.Guards {
		about := g.ID + " passed in the merge queue"
		if r.Outdated {
			about += ", but not on the present files"
		}
		p.Field("guard", about)
	}
}

func (s *submission) queueRun(ws *workspace.Workspace, tx *store.Tx, readQueue QueueReader) *QueueRun {
	run, err := readQueue(ws, tx, s.task.ID)
	if err != nil {
		ws.Warn("the merge queue's results are missing: %v", err)
	}
	if run == nil {
		return nil
	}

	run.Outdated = run.Held == "" && run.Digest != s.digest()
	run.Output, _ = endOf(secret.Redact(run.Output))
	for i, g := range run.Guards {
		output, _ := guard.Output(s.repo, g.OutputSHA256) // it may have been pruned
		run.Guards[i].Output, run.Guards[i].IsCut = endOf(output)
	}
	return run
}
