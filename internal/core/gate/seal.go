package gate

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// A seal checks and records, as one change, edits that are in the tree already. seal_plan.go picks those edits,
// and seal_lines.go parts them from others' in the same file.

type sealInput struct {
	purpose
	Paths []string `json:"paths" is:"pattern" doc:"Take only these files, folders or globs, also where others are at work"`
	Base  string   `json:"base" is:"line" doc:"A git ref. Record the branch since it again, as after a rebase"`
}

// sealRequest is a seal's input, with what only Belay's own code can ask for.
type sealRequest struct {
	sealInput
	sinceCommit string // a commit from which on all edits are the caller's, committed ones too
	sinceStart  bool   // edits from before the caller started are not its own
	alongside   []func(*store.Tx) error
}

func handleSeal(c *action.Call, in sealInput) (outcome, error) {
	return seal(c.Ctx, c.Workspace, sealRequest{sealInput: in})
}

// Sealed is a change that was recorded from the tree.
type Sealed struct {
	ID       string   `json:"id,omitempty"`
	Digest   string   `json:"digest"`
	Paths    []string `json:"paths"`
	Manifest string   `json:"manifest,omitempty"`
}

// Seal records the edits that the caller has made with other tools since it started, and commits also in the same
// transaction. If there were none, it commits only also, and returns nil.
func Seal(
	ctx context.Context, ws *workspace.Workspace, intent, task string, also func(*store.Tx) error,
) (*Sealed, error) {
	out, err := seal(ctx, ws, sealRequest{
		sealInput:  sealInput{purpose: purpose{Intent: intent, Task: task}},
		sinceStart: true,
		alongside:  []func(*store.Tx) error{also},
	})
	if err != nil {
		return nil, err
	}
	if out.Status == statusNoop {
		return nil, nil
	}

	sealed := &Sealed{ID: out.ID, Digest: out.Digest, Manifest: out.Manifest}
	for _, f := range out.Files {
		sealed.Paths = append(sealed.Paths, f.Path)
	}
	return sealed, nil
}

// SealAll records as the caller's whatever a worktree of its own has changed since a commit, and no change accounts
// for.
func SealAll(ctx context.Context, ws *workspace.Workspace, since, intent, task string) error {
	_, err := seal(ctx, ws, sealRequest{
		sealInput:   sealInput{purpose: purpose{Intent: intent, Task: task}, Paths: []string{"."}},
		sinceCommit: since,
	})
	return err
}

func seal(ctx context.Context, ws *workspace.Workspace, req sealRequest) (outcome, error) {
	return transact(ctx, ws, func(p *plan) (*change, error) { return p.addSeal(ctx, req) })
}

// lookAtDirty brings the timeline up to date, and lists the files that differ from HEAD. One `git status` does for both.
func (p *plan) lookAtDirty(ctx context.Context) ([]git.Entry, error) {
	var status *git.Status
	err := p.history.Timeline.With(ctx, func(r *timeline.Recorder) (err error) {
		status, err = r.LookForStatus(ctx)
		return err
	})
	if err != nil {
		p.ws.Warn("the timeline may not know whose the latest edits are: %v", err)
	}

	if status == nil {
		return p.ws.Repo.Dirty(ctx)
	}
	return status.Dirty(), nil
}

func (p *plan) addSeal(ctx context.Context, req sealRequest) (*change, error) {
	task, err := p.tx.CurrentTask(req.Task, p.ws.Caller.ID)
	if err != nil {
		return nil, err
	}
	owner, err := lease.Owners(p.ws, p.tx, req.sinceStart)
	if err != nil {
		return nil, err
	}
	dirty, err := p.lookAtDirty(ctx)
	if err != nil {
		return nil, err
	}

	ch := newChange(history.Seal, req.purpose)
	ch.task = task
	ch.alongside = req.alongside

	s, err := newSealer(p, ch, owner, dirty)
	if err != nil {
		return nil, err
	}
	s.paths = req.Paths
	s.sinceCommit = req.sinceCommit
	s.takesOldCommits = p.ws.Caller.Hooked && req.sinceCommit == ""
	defer s.warnOfUnowned() // also beside a refusal

	if req.Base != "" {
		err = s.addBranch(ctx, req.Base)
	} else {
		err = s.addEdits(ctx)
	}
	if err != nil {
		return nil, err
	}

	if len(p.steps) > 0 && p.ws.Repo.IsMerging() {
		return nil, fault.New(fault.Conflict, "a merge or rebase is under way, so the tree holds other people's work").
			WithHint("Complete it first. `belay finish --unsealed` hands it over as it is.")
	}
	return ch, nil
}

// Inspect returns the unrecorded edits that mine accepts and, if they are to be judged, what the checks make of them.
// It runs no guard, and records nothing.
func Inspect(
	ctx context.Context, ws *workspace.Workspace, judged bool, mine func(file, writer string) bool,
) ([]tree.Step, []fault.Finding, error) {
	dirty, err := ws.Repo.Dirty(ctx)
	if err != nil {
		return nil, nil, err
	}
	if ws.Repo.IsMerging() { // the tree holds other people's work
		return nil, nil, nil
	}

	ch := &change{method: history.Seal}
	owner := func(file, writer string) (isMine, known bool, err error) { return mine(file, writer), true, nil }
	err = withPlan(ctx, ws, func(p *plan) error {
		s, err := newSealer(p, ch, owner, dirty)
		if err != nil {
			return err
		}
		if err := s.addEdits(ctx); err != nil {
			return err
		}
		ch.steps = p.steps
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	steps := treeSteps(ch.steps)
	if !judged || len(steps) == 0 {
		return steps, nil, nil
	}

	findings, err := findingsAtStop(ctx, ws, ch)
	return steps, findings, err
}
