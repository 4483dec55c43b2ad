package gate

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// selection is the work that an undo takes back.
type selection struct {
	author      string // a name; "" for any
	task        string // an id; "" for any
	description string // for messages
	isKnown     bool   // there is or was any such work, in any worktree

	changes []*record.Record // the latest first
	steps   []timeline.Step  // likewise
	likely  []timeline.Step  // that are left, since they may be someone else's
}

// selectWork finds the changes and the steps that an undo is asked for. It fails if there are none.
func selectWork(
	ctx context.Context, tx *store.Tx, t timeline.Timeline, here workspace.Place, in undoInput,
) (selection, error) {
	s := selection{author: in.Author, description: "the changes"}
	if in.Task != "" {
		task, err := tx.CurrentTask(in.Task, "")
		if err != nil {
			return selection{}, err
		}
		s.task = task
		s.description += " for task " + record.Short(task)
	}
	if in.Author != "" {
		s.description += " by " + in.Author
	}

	changes, err := changesOf(tx, s.author, s.task)
	if err != nil {
		return selection{}, err
	}
	s.isKnown = len(changes) > 0
	s.changes = slices.DeleteFunc(changes, func(r *record.Record) bool { return !here.Made(r) || !history.Authored(r) })

	err = t.Steps(ctx, func(step timeline.Step) bool {
		s.consider(step, here.Worktree, in.Likely)
		return true
	})
	if err != nil {
		return selection{}, err
	}

	if !s.isKnown {
		return selection{}, fault.New(fault.NotFound, "Belay knows none of %s", s.description).
			WithHint("`belay timeline` and `belay change status` list recent work, with its authors.")
	}
	if len(s.changes) == 0 && !s.hasSteps() {
		return selection{}, nothingToUndoError(s.description)
	}
	return s, nil
}

// consider adds a step to the selection, if it is of the work and still stands in this worktree.
func (s *selection) consider(step timeline.Step, worktree string, takesLikely bool) {
	if !s.isAbout(step) {
		return
	}

	step.Files = slices.DeleteFunc(step.Files, func(f timeline.Change) bool {
		return f.Checkout || f.Place != timeline.InTree
	})
	if len(step.Files) == 0 {
		return
	}

	s.isKnown = true
	if step.Worktree != worktree || step.Removed != nil {
		return
	}

	// An agent that held several tasks may have worked on any of them.
	isSure := step.Author.Certainty == timeline.Sure && (s.task == "" || len(step.Tasks) == 1)
	if isSure || takesLikely {
		s.steps = append(s.steps, step)
	} else {
		s.likely = append(s.likely, step)
	}
}

// isAbout reports whether a step is an edit by the selection's author, for its task.
func (s *selection) isAbout(step timeline.Step) bool {
	agent, isKnown := step.Author.One()
	if !isKnown || !step.IsEdit() || step.IsInherited() {
		return false
	}

	isTheirs := s.author == "" || agent.Name == s.author
	isForTask := s.task == "" || slices.Contains(step.Tasks, s.task)
	return isTheirs && isForTask
}

func (s *selection) hasSteps() bool { return len(s.steps) > 0 || len(s.likely) > 0 }

func (s *selection) stepSeqs() []timeline.Seq {
	var seqs []timeline.Seq
	for _, step := range s.steps {
		seqs = append(seqs, step.Seq)
	}
	return seqs
}

func (s *selection) likelyPaths() []string {
	var paths []string
	for _, step := range s.likely {
		paths = append(paths, step.Paths()...)
	}

	slices.Sort(paths)
	return slices.Compact(paths)
}

// mayHaveWritten reports whether a line, which has an owner, may be of the work that is undone.
func (s *selection) mayHaveWritten(line timeline.Line) bool {
	isLeft := slices.ContainsFunc(s.likely, func(step timeline.Step) bool { return step.Seq == line.Step })
	return !isLeft && slices.ContainsFunc(line.Owner.Agents, s.hasWorkOf)
}

func (s *selection) hasWorkOf(agent timeline.Agent) bool {
	madeChange := func(r *record.Record) bool { return r.First.Actor.ID == agent.ID }
	madeStep := func(step timeline.Step) bool { return step.Author.Agents[0].ID == agent.ID }
	return slices.ContainsFunc(s.changes, madeChange) || slices.ContainsFunc(s.steps, madeStep)
}
