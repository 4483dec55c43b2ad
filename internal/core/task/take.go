package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/ports"
	"github.com/belay-dev/belay/internal/platform/term"
)

// claimState is a task after its claim was taken, renewed or ended.
type claimState struct {
	record.Item
	ExpiresAt time.Time `json:"expires_at"`
	Worktree  string    `json:"worktree,omitempty"`
	Branch    string    `json:"branch,omitempty"`
	Port      int       `json:"port,omitempty"` // the first of the worktree's ten
}

func (c claimState) Print(p *term.Page) {
	if c.Status != record.InProgress {
		p.Line("Task %s is %s, and nobody holds it.", c.Item, c.Status)
		return
	}

	p.Line("Task %s is yours until %s.", c.Item, c.ExpiresAt.Local().Format(time.TimeOnly))
	p.Field("worktree", c.Worktree)
	p.Field("branch", c.Branch)
	if c.Port != 0 {
		p.Field("ports", ports.Variable(c.Port)+", and the nine after it")
	}
}

// heldState describes a task that the transaction has just claimed.
func heldState(task *record.Record, held record.Claim, now time.Time) claimState {
	item := task.Item(now)
	item.Status = record.InProgress
	return claimState{Item: item, ExpiresAt: held.ExpiresAt}
}

type claimTerms struct {
	TTL      time.Duration `json:"ttl" doc:"How long the claim lasts unless renewed, like 30m"`
	Worktree bool          `json:"worktree" doc:"Give the task a branch and a worktree of its own"`
}

type claimInput struct {
	ID string `json:"id" is:"required word" doc:"The task"`
	claimTerms
}

func claim(c *action.Call, in claimInput) (claimState, error) {
	named := func(tx *store.Tx) (*record.Record, error) { return tx.Get(in.ID, record.Tasks) }
	return take(c.Ctx, c.Workspace, in.claimTerms, named)
}

func next(c *action.Call, in claimTerms) (claimState, error) {
	best := func(tx *store.Tx) (*record.Record, error) { return requireBest(c.Workspace, tx) }
	return take(c.Ctx, c.Workspace, in, best)
}

// requireBest is Best, but fails if no task is ready.
func requireBest(ws *workspace.Workspace, tx *store.Tx) (*record.Record, error) {
	task, err := Best(ws, tx)
	if err != nil {
		return nil, err
	}
	if task == nil {
		return nil, fault.New(fault.NotFound, "no task is ready").
			WithHint("`belay task ready --explain` says what the others wait for.")
	}
	return task, nil
}

// take claims the task that pick chooses. A worktree is made after the claim is committed, since a checkout is too
// slow for a transaction. If that fails, a new claim is given back.
func take(
	ctx context.Context, ws *workspace.Workspace, in claimTerms, pick func(*store.Tx) (*record.Record, error),
) (claimState, error) {
	if in.Worktree {
		if err := worktree.CheckSetup(ws.Repo, ws.Config); err != nil {
			return claimState{}, err
		}
	}

	var task *record.Record
	var out claimState
	err := ws.Update(ctx, func(tx *store.Tx) error {
		var err error
		task, err = pick(tx)
		if err != nil {
			return err
		}

		held, err := Claim(ws.Caller, ws.Config, tx, task, in.TTL)
		if err != nil {
			return err
		}
		out = heldState(task, held, tx.Now)
		return nil
	})
	if err != nil {
		return claimState{}, err
	}
	if !in.Worktree {
		return out, nil
	}

	lane, port, err := openReadyLane(ctx, ws, task)
	if err != nil {
		giveBack(context.WithoutCancel(ctx), ws, task)
		return claimState{}, err
	}

	out.Worktree = lane.Dir
	out.Branch = lane.Branch
	out.Port = port
	return out, nil
}

func openReadyLane(
	ctx context.Context, ws *workspace.Workspace, task *record.Record,
) (lane *worktree.Lane, port int, err error) {
	lane, err = worktree.Open(ctx, ws, task)
	if err != nil || ws.DryRun {
		return lane, 0, err
	}
	repo, err := lane.Repo(ws)
	if err != nil {
		return nil, 0, err
	}

	port, err = worktree.MakeReady(ctx, ws, repo, worktree.RunHere)
	if failed, isOfSetup := errors.AsType[*worktree.SetupError](err); isOfSetup {
		return nil, 0, fault.New(fault.Failed, "%v", failed).
			WithHint("It ran in %s. Once its cause is mended, claim the task again.", lane.Dir)
	}
	return lane, port, err
}

// giveBack undoes a claim, unless that only renewed one. It takes the task as it was before the claim.
func giveBack(ctx context.Context, ws *workspace.Workspace, before *record.Record) {
	_, wasHeld := before.LiveClaim(time.Now())
	if wasHeld || ws.DryRun {
		return
	}

	// If this fails too, the claim lapses in time.
	_ = ws.Update(ctx, func(tx *store.Tx) error {
		_, err := releaseTask(ws.Caller, ws.Console, tx, releaseInput{ID: before.ID})
		return err
	})
}

type heartbeatInput struct {
	ID  string        `json:"id" is:"required word" doc:"The task"`
	TTL time.Duration `json:"ttl" doc:"How long the claim lasts unless renewed, like 30m"`
}

// heartbeat also takes up again a claim of the caller's that has lapsed, if nobody else has claimed the task since.
func heartbeat(c *action.Call, tx *store.Tx, in heartbeatInput) (claimState, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimState{}, err
	}

	last, _ := task.Claim()
	_, live := task.LiveClaim(tx.Now)
	if !live && last.Agent != c.Caller.ID {
		return claimState{}, fault.New(fault.Conflict, "you hold no claim on task %s", task.Item(tx.Now)).
			WithHint("Claim it with `belay task claim %s`.", record.Short(task.ID))
	}

	held, err := Claim(c.Caller, c.Config, tx, task, cmp.Or(in.TTL, last.TTL))
	if err != nil {
		return claimState{}, err
	}
	return heldState(task, held, tx.Now), nil
}
