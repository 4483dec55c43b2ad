package task

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// ClaimsBind returns the rule that only a task's holder moves, removes or
// releases it, by whichever action. Anyone may edit its text.
func ClaimsBind(caller workspace.Caller) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task {
			return nil
		}
		if d.Get(record.Removed) != "" && d.Touches(record.Removed) {
			d.Set(record.ClaimField, "")
		}
		if d.Touches(record.Status) || d.Touches(record.ClaimField) {
			return checkFree(caller, tx, d.Base, caller.Under)
		}
		return nil
	}
}

// checkFree refuses a task with a live claim by an agent that does not pass the test.
func checkFree(caller workspace.Caller, tx *store.Tx, task *record.Record, isMine func(agent string) bool) error {
	held, live := task.LiveClaim(tx.Now)
	if !live || isMine(held.Agent) {
		return nil
	}
	e := fault.New(fault.Claimed, "task %s is claimed by %s %s", task.Item(tx.Now), held.Name, held.Until(tx.Now))
	e.Holder = &fault.Holder{Agent: held.Name, Task: task.ID, ExpiresAt: held.ExpiresAt}
	if caller.Person {
		return e.WithHint("Wait for %s to finish. `belay task --help` lists what else a person can do.", held.Name)
	}
	return e.WithHint("Take another with `belay task next`, or leave a comment with `belay task comment`.")
}

// Claim gives a task to the caller. Its holder may repeat that. A ttl of 0
// means the one that it has, or else the project's default.
func Claim(caller workspace.Caller, cfg config.Config, tx *store.Tx, task *record.Record, ttl time.Duration) (record.Claim, error) {
	if err := cmp.Or(task.CheckPresent(), checkFree(caller, tx, task, func(agent string) bool { return agent == caller.ID })); err != nil {
		return record.Claim{}, err
	}
	if held, mine := task.LiveClaim(tx.Now); mine {
		ttl = cmp.Or(ttl, held.TTL)
	} else {
		why, err := waitingFor(tx, task)
		if err != nil {
			return record.Claim{}, err
		}
		if status := task.Standing(); status != record.Open && status != record.InProgress {
			why = "is " + status
		}
		if why != "" {
			return record.Claim{}, fault.New(fault.Conflict, "task %s cannot be claimed: it %s", task.Item(tx.Now), why).
				WithHint("`belay task ready` lists the tasks that can.")
		}
	}
	d := tx.Edit(task)
	if task.Standing() == record.InProgress { // it follows from the claim from now on, and lapses with it
		d.Set(record.Status, record.Open)
	}
	err := tx.Exec("INSERT INTO last_claims (agent, task) VALUES (?, ?) ON CONFLICT (agent) DO UPDATE SET task = excluded.task", caller.ID, task.ID)
	return d.Hold(caller.Actor, tx.Now, cmp.Or(ttl, cfg.Lease.ClaimTTL)), err
}

// CheckNotLost refuses if the last task that the caller claimed has since gone to someone else.
func CheckNotLost(caller workspace.Caller, tx *store.Tx) error {
	id, err := store.One[string](tx, "SELECT task FROM last_claims WHERE agent = ?", caller.ID)
	if id == "" {
		return err
	}
	task, err := tx.Load(id)
	if task == nil {
		return err
	}
	return cmp.Or(checkFree(caller, tx, task, caller.Under), checkNotClosedByOther(caller, tx, task))
}

// Mine returns the tasks that the caller claimed and nobody has taken since,
// latest first. Their claims may have lapsed.
func Mine(caller workspace.Caller, tx *store.Tx) ([]*record.Record, error) {
	return tx.Records(store.Query{Where: "kind = 'task' AND held_until > 0 AND holder = ?", Args: []any{caller.ID}, Order: "held_until DESC"})
}

type claimInput struct {
	ID  string        `json:"id" is:"required word" doc:"The task"`
	TTL time.Duration `json:"ttl" doc:"How long the claim lasts unless renewed, like 30m"`
}

type claimed struct {
	record.Item
	ExpiresAt time.Time `json:"expires_at"`
	Worktree  string    `json:"worktree,omitempty"`
	Branch    string    `json:"branch,omitempty"`
}

func (c claimed) Print(p *term.Page) {
	if c.Status == record.InProgress {
		p.Line("Task %s is yours until %s.", c.Item, c.ExpiresAt.Local().Format(time.TimeOnly))
		p.Field("worktree", c.Worktree)
		p.Field("branch", c.Branch)
	} else {
		p.Line("Task %s is %s, and nobody holds it.", c.Item, c.Status)
	}
}

func claimAndReply(caller workspace.Caller, cfg config.Config, tx *store.Tx, task *record.Record, ttl time.Duration) (claimed, error) {
	held, err := Claim(caller, cfg, tx, task, ttl)
	out := claimed{Item: task.Item(tx.Now), ExpiresAt: held.ExpiresAt}
	out.Status = record.InProgress
	return out, err
}

type claimTerms struct {
	TTL      time.Duration `json:"ttl" doc:"How long the claim lasts unless renewed, like 30m"`
	Worktree bool          `json:"worktree" doc:"Give the task a branch and a worktree of its own"`
}

type takeInput struct {
	ID string `json:"id" is:"required word" doc:"The task"`
	claimTerms
}

func claim(c *action.Call, in takeInput) (claimed, error) {
	return take(c.Ctx, c.Workspace, in.claimTerms, func(tx *store.Tx) (*record.Record, error) { return tx.Get(in.ID, record.Tasks) })
}

// take claims first, since a checkout is too slow for a transaction. If that fails, a new claim is given back.
func take(ctx context.Context, ws *workspace.Workspace, in claimTerms, pick func(*store.Tx) (*record.Record, error)) (out claimed, err error) {
	var task *record.Record
	err = ws.Update(ctx, func(tx *store.Tx) (err error) {
		if task, err = pick(tx); err == nil {
			out, err = claimAndReply(ws.Caller, ws.Config, tx, task, in.TTL)
		}
		return err
	})
	if err != nil || !in.Worktree {
		return out, err
	}
	out.Worktree, out.Branch, err = worktree.Worktree(ctx, ws, task)
	if _, wasHeld := task.LiveClaim(time.Now()); err != nil && !wasHeld && !ws.DryRun {
		_, _ = action.Writing(release)(action.Shim(ctx, ws), releaseInput{ID: task.ID}) // or else it lapses
	}
	return out, err
}

func heartbeat(c *action.Call, tx *store.Tx, in claimInput) (claimed, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimed{}, err
	}
	held, _ := task.Claim()
	if _, live := task.LiveClaim(tx.Now); !live && held.Agent != c.Caller.ID {
		return claimed{}, fault.New(fault.Conflict, "you hold no claim on task %s", task.Item(tx.Now)).
			WithHint("Claim it with `belay task claim %s`.", record.Short(task.ID))
	}
	return claimAndReply(c.Caller, c.Config, tx, task, cmp.Or(in.TTL, held.TTL))
}

type releaseInput struct {
	ID  string        `json:"id" is:"required word" doc:"The task"`
	TTL time.Duration `json:"ttl" doc:"Keep it this much longer, without renewal. Default: release now"`
}

func release(c *action.Call, tx *store.Tx, in releaseInput) (claimed, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimed{}, err
	}
	out := claimed{Item: task.Item(tx.Now), ExpiresAt: tx.Now}
	held, _ := task.Claim()
	switch _, live := task.LiveClaim(tx.Now); {
	case live && in.TTL > 0:
		out.ExpiresAt = tx.Now.Add(in.TTL)
		tx.Edit(task).Wind(out.ExpiresAt)
	case live || held.Agent == c.Caller.ID:
		out.Status = task.Standing()
		tx.Edit(task).Set(record.ClaimField, "")
	default:
		c.Warn("task %s was not claimed", record.Short(task.ID))
	}
	return out, nil
}

type breakInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" is:"line" doc:"Why; kept as a comment"`
}

func breakClaim(_ *action.Call, tx *store.Tx, in breakInput) (claimed, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return claimed{}, err
	}
	held, live := task.LiveClaim(tx.Now)
	if !live {
		return claimed{}, fault.New(fault.NotFound, "nobody holds task %s", task.Item(tx.Now))
	}
	d := tx.Edit(task)
	d.Set(record.ClaimField, "")
	d.Add(record.Comments, "Broke "+held.Name+"'s claim: "+cmp.Or(in.Reason, "no reason given"))
	out := claimed{Item: task.Item(tx.Now), ExpiresAt: tx.Now}
	out.Status = task.Standing()
	return out, nil
}
