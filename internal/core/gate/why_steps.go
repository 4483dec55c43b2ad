package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// mostCommitsAsked bounds the commits in which the writers of a whole file are looked for.
const mostCommitsAsked = 200

// edit is a step behind a file or a line. Without a Step, only its commit says whose it is.
type edit struct {
	timeline.Touch
	commit     git.Heading // that has it, if any
	isRecalled bool        // the step is gone, so it may have been a change's
}

// editsOfFile returns the steps that changed a file here, and those whose lines its commits hold, the latest first.
func editsOfFile(ctx context.Context, t timeline.Timeline, path string) ([]edit, error) {
	touches, err := t.Touches(ctx, path, store.CountCap)
	if err != nil {
		return nil, err
	}
	var edits []edit
	places := map[timeline.Seq]int{}
	for i, touch := range touches {
		edits = append(edits, edit{Touch: touch})
		places[touch.Step] = i
	}

	span := git.Span{Tips: []string{"HEAD"}, Path: path, Most: mostCommitsAsked}
	err = t.EachMade(ctx, timeline.Inquiry{Span: span, File: path}, func(m timeline.Made) bool {
		delete(places, 0) // each commit speaks for itself
		for _, f := range m.Files {
			for _, line := range f.Added {
				line = m.Explain(line)
				i, isListed := places[line.Step]
				switch {
				case line.Owner == nil, line.Owner.Cosmetic:
				case isListed:
					edits[i].commit = m.Heading
				default:
					places[line.Step] = len(edits)
					edits = append(edits, recalledEdit(*line.Owner, line.Step, m.Heading))
				}
			}
		}
		return true
	})
	if err != nil {
		return nil, err
	}

	for i := len(touches); i < len(edits); i++ {
		if err := edits[i].complete(ctx, t); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return b.At.Compare(a.At) })
	return edits, nil
}

// editsOfLine returns the step that wrote one line, if that is known.
func editsOfLine(ctx context.Context, t timeline.Timeline, in whyInput, file tree.File) ([]edit, error) {
	owners, err := t.Owners(ctx, in.Path, file.Data)
	if err != nil {
		return nil, err
	}
	owner, step := owners[in.Line-1].Owner, owners[in.Line-1].Step
	isPending := owners[in.Line-1].Uncommitted && owner != nil && !owner.Cosmetic

	var commit git.Heading
	if !isPending {
		made, line, err := t.MadeLine(ctx, in.Path, in.Line)
		if err != nil {
			return nil, err
		}
		commit, line = made.Heading, made.Explain(line)
		isSeen := line.Step != 0 && !line.Owner.Cosmetic
		if isSeen || owner == nil || owner.Cosmetic || owner.IsOutside() {
			owner, step = line.Owner, line.Step
		}
	}
	if owner == nil || owner.Cosmetic {
		return nil, nil
	}

	e := recalledEdit(*owner, step, commit)
	if err := e.complete(ctx, t); err != nil {
		return nil, err
	}
	return []edit{e}, nil
}

// recalledEdit is an edit as its lines know it.
func recalledEdit(author timeline.Author, step timeline.Seq, commit git.Heading) edit {
	e := edit{Touch: timeline.Touch{Step: step, At: step.Time(), Author: author}, commit: commit, isRecalled: true}
	if step == 0 {
		e.At = commit.Committed
	}
	return e
}

// complete adds what the edit's step says, if that is still kept.
func (e *edit) complete(ctx context.Context, t timeline.Timeline) error {
	if e.Step == 0 {
		return nil
	}
	step, isKept, err := t.Step(ctx, e.Step)
	if isKept {
		e.At, e.Change, e.Kind, e.isRecalled = step.At, step.Change, step.Kind, false
	}
	return err
}

// isAgents reports whether an agent made the edit without the gate, and not to take work back.
func (e edit) isAgents() bool {
	return e.Change == "" && e.Kind != timeline.Reverting && !e.Author.MayBePerson()
}

// isSealedIn reports whether a listed change has sealed the edit for the same agent, so that it need not be said twice.
// For one line, any later change of that agent's stands for the step.
func (e edit) isSealedIn(changes []*history.Change, forLine bool) bool {
	return slices.ContainsFunc(changes, func(change *history.Change) bool {
		if e.Step == 0 {
			return slices.Contains(e.Author.Names(), change.AuthorName())
		}
		isTheirs := e.Author.Concerns(timeline.Agent{ID: change.First.Actor.ID})
		after := change.CreatedAt().Sub(e.At)
		mayBeIt := e.isRecalled && after < time.Second
		return isTheirs && after > -time.Second && (forLine || mayBeIt || history.MethodOf(change.Record).Seals())
	})
}

func (e edit) reason(ctx context.Context, t timeline.Timeline, origin workspace.Origin) (reason, error) {
	step, _, err := t.Step(ctx, e.Step) // one that was pruned is empty
	if err != nil {
		return reason{}, err
	}

	via := step.ViaFor(origin)
	subject := text.Clip(e.commit.Subject, 200)
	item := changeItem{
		Item: record.Item{
			ID:     e.Step.ID(),
			Kind:   "step",
			Title:  cmp.Or(via, subject, "a step that is no longer kept"),
			Status: record.Applied,
		},
		Agent:    e.Author.Name(),
		Worktree: step.Worktree,
		At:       e.At.UTC(),
		Files:    len(step.Files),
	}

	tasks := step.Tasks
	if e.Step == 0 {
		item.ID, item.Kind = e.commit.ID, "commit"
		tasks = e.commit.Tasks
	}
	if len(tasks) == 1 {
		item.Task = tasks[0]
	}
	return reason{
		changeItem: item, Intent: cmp.Or(via, subject), Certainty: e.Author.Certainty,
		Commit: e.commit.ID, CommitTitle: subject,
	}, nil
}
