package gate

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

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

type likelyStep struct {
	ID    string   `json:"id"`
	Via   string   `json:"via"`
	Files []string `json:"files"`
}

// Print implements term.Printer.
func (s likelyStep) Print(p *term.Page) { p.Row(s.ID, "likely", text.Some(s.Files, 5)+" ("+s.Via+")") }

func (u undone) Print(p *term.Page) {
	if u.ID == "" && u.Status == record.Applied {
		p.Line("Restored %s.", text.Count(len(u.Files), "file"))
	} else {
		u.outcome.Print(p)
	}
	term.Group(p, "Left, since a person may have saved them meanwhile; --likely takes them too", u.Likely)
}

// selection is the work that an undo takes back.
type selection struct {
	whose   string // for messages
	task    string
	isKnown bool // there is or was any such work

	changes []*record.Record // the latest first
	steps   []timeline.Step  // likewise
	likely  []timeline.Step  // that are left
}

func undo(c *action.Call, in undoInput) (out undone, err error) {
	if err := timeline.Of(c.Repo, c.Config).Look(c.Ctx); err != nil {
		return out, err
	}
	var u *undoer
	out.outcome, err = transact(c.Ctx, c.Workspace, func(p *plan) (change, error) {
		skew := time.Since(p.past.Tx.Now)
		work, err := selectWork(c.Ctx, c.Repo, c.Place(), p.past, in)
		if err != nil {
			return change{}, err
		}
		u = &undoer{plan: p, work: work, skew: skew, files: map[string]*undoneFile{}}
		ch, err := u.run()
		if err != nil {
			return ch, err
		}
		return ch, lease.MayWrite(c.Workspace, p.past.Tx, u.asidePaths())
	})
	if err != nil {
		return out, err
	}

	out.Steps, out.Likely = []string{}, []likelyStep{}
	for _, s := range u.work.steps {
		out.Steps = append(out.Steps, s.Seq.ID())
	}
	for _, s := range u.work.likely {
		out.Likely = append(out.Likely, likelyStep{s.Seq.ID(), s.Via, s.Paths()})
	}
	if len(out.Likely) > 0 {
		c.Warn("left %s that may be a person's, in %s; --likely takes them too",
			text.Count(len(out.Likely), "step"), text.Some(u.work.likelyPaths(), 10))
	}
	if err := u.writeAside(&out); err != nil {
		return out, action.Partial{Done: out, Cause: err}
	}
	if out.Status == noop && len(out.Likely)+len(u.work.changes) == 0 {
		return out, nothingToUndo(u.work.whose)
	}
	return out, nil
}

func nothingToUndo(whose string) error {
	return fault.New(fault.Conflict, "%s are all rolled back already, or were made in other worktrees", whose).
		WithHint("`belay timeline` and `belay change status` list recent work.")
}

func (s selection) likelyPaths() (paths []string) {
	for _, step := range s.likely {
		paths = append(paths, step.Paths()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func selectWork(ctx context.Context, repo git.Repo, here workspace.Place, past *history.Past, in undoInput) (s selection, err error) {
	s.whose = "the changes"
	var q store.Query
	if in.Task != "" {
		if s.task, err = past.Tx.TaskInHand(in.Task, ""); err != nil {
			return s, err
		}
		q = store.Linking(s.task, record.ForTask)
		s.whose += " for task " + record.Short(s.task)
	}
	if in.Author != "" {
		q = q.And("author = ?", in.Author)
		s.whose += " by " + in.Author
	}
	q = q.And("kind = ?", record.Change.Name)
	q.Order = "num DESC"
	all, err := past.Tx.Records(q)
	if err != nil {
		return s, err
	}
	s.isKnown = len(all) > 0
	s.changes = slices.DeleteFunc(all, func(r *record.Record) bool { return !here.Made(r) || !history.Authored(r) })

	err = past.Timeline.Steps(ctx, func(step timeline.Step) bool {
		s.consider(step, in, repo.Worktree)
		return true
	})
	switch {
	case err != nil:
		return s, err
	case !s.isKnown:
		return s, fault.New(fault.NotFound, "Belay knows none of %s", s.whose).
			WithHint("`belay timeline` and `belay change status` list recent work, with its authors.")
	case len(s.changes)+len(s.steps)+len(s.likely) == 0:
		return s, nothingToUndo(s.whose)
	}
	return s, nil
}

func (s *selection) consider(step timeline.Step, in undoInput, worktree string) {
	agent, isKnown := step.Author.One()
	if !isKnown || !step.IsEdit() || step.IsInherited() || in.Author != "" && agent.Name != in.Author {
		return
	}
	if s.task != "" && !slices.Contains(step.Tasks, s.task) {
		return
	}
	step.Files = slices.DeleteFunc(step.Files, func(f timeline.Change) bool { return f.Checkout || f.Place != timeline.InTree })
	if len(step.Files) == 0 {
		return
	}
	s.isKnown = true
	// An agent that held several tasks may have worked on any of them.
	isSure := step.Author.Certainty == timeline.Sure && (s.task == "" || len(step.Tasks) == 1)
	switch {
	case step.Worktree != worktree, step.Removed != nil:
	case isSure, in.Likely:
		s.steps = append(s.steps, step)
	default:
		s.likely = append(s.likely, step)
	}
}
