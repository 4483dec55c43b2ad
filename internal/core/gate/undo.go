package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// An undo takes one author's or one task's work out of the worktree, line by line. undo_select.go finds that work,
// undo_plan.go takes it out of the files, and undo_file.go does so for one file.

type undoInput struct {
	Author string `json:"author" is:"word" doc:"The agent or person whose work to undo"`
	Task   string `json:"task" is:"word" doc:"The task whose work to undo"`
	Likely bool   `json:"likely" doc:"Also undo the steps that are only likely to be theirs"`
}

// Check implements action.Checker.
func (in *undoInput) Check(issues *fault.Issues) {
	if in.Author == "" && in.Task == "" && len(*issues) == 0 {
		issues.Add("author", "is required, unless task is given; agent only says who is calling")
	}
}

// undone is the reply to an undo.
type undone struct {
	outcome
	Steps  []string     `json:"steps"`  // the ids of those that it took back
	Likely []likelyStep `json:"likely"` // and those that it left
}

// Print implements term.Printer.
func (u undone) Print(p *term.Page) {
	if u.ID == "" && u.Status == record.Applied { // none of its files went through the gate
		p.Line("Restored %s.", text.Count(len(u.Files), "file"))
	} else {
		u.outcome.Print(p)
	}
	term.Group(p, "Left, since a person may have saved them meanwhile; --likely takes them too", u.Likely)
}

type likelyStep struct {
	ID    string   `json:"id"`
	Via   string   `json:"via"`
	Files []string `json:"files"`
}

// Print implements term.Printer.
func (s likelyStep) Print(p *term.Page) { p.Row(s.ID, "likely", text.Some(s.Files, 5)+" ("+s.Via+")") }

func handleUndo(c *action.Call, in undoInput) (undone, error) {
	return undo(c.Ctx, c.Workspace, in)
}

func undo(ctx context.Context, ws *workspace.Workspace, in undoInput) (undone, error) {
	if err := timeline.Of(ws.Repo, ws.Config).Look(ctx); err != nil {
		return undone{}, err
	}

	var u *undoer
	committed, err := transact(ctx, ws, func(p *plan) (*change, error) {
		u = newUndoer(p)
		return u.prepare(ctx, in)
	})
	if err != nil {
		return undone{}, err
	}

	out := describeUndo(committed, u.work, ws.Origin)
	if len(out.Likely) > 0 {
		ws.Warn("left %s that may be a person's, in %s; --likely takes them too",
			text.Count(len(out.Likely), "step"), text.Some(u.work.likelyPaths(), 10))
	}

	if len(u.ungated) > 0 {
		return writeUngated(ctx, u, out)
	}
	if out.Status == statusNoop && len(u.work.likely) == 0 && len(u.work.changes) == 0 {
		return undone{}, nothingToUndoError(u.work.description)
	}
	return out, nil
}

func describeUndo(committed outcome, work selection, origin workspace.Origin) undone {
	out := undone{outcome: committed, Steps: []string{}, Likely: []likelyStep{}}
	for _, s := range work.steps {
		out.Steps = append(out.Steps, s.Seq.ID())
	}
	for _, s := range work.likely {
		out.Likely = append(out.Likely, likelyStep{ID: s.Seq.ID(), Via: s.ViaFor(origin), Files: s.Paths()})
	}
	return out
}

// writeUngated takes back the files that the gate cannot write, and adds them to the reply. The others are written
// already, so a failure is partial.
func writeUngated(ctx context.Context, u *undoer, out undone) (undone, error) {
	ws := u.plan.ws
	out.Status = statusPreviewed

	if !ws.DryRun {
		agent := timeline.AgentOf(ws.Caller)
		_, err := u.plan.history.Timeline.Rewrite(ctx, agent, "change undo", u.work.stepSeqs(), u.ungated)
		if err != nil {
			cause := fmt.Errorf("%s could not be taken back: %w", strings.Join(u.ungatedPaths(), ", "), err)
			return out, action.Partial{Done: out, Cause: cause}
		}
		out.Status = record.Applied
	}

	for _, s := range u.ungated {
		out.Files = append(out.Files, writtenFile{Path: s.Path, Op: s.Images().Op()})
	}
	return out, nil
}

func nothingToUndoError(description string) error {
	return fault.New(fault.Conflict, "%s are all rolled back already, or were made in other worktrees", description).
		WithHint("`belay timeline` and `belay change status` list recent work.")
}
