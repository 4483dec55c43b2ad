package brief

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type finishInput struct {
	Summary  string `json:"summary" doc:"What you did and what is left, for the next agent"`
	Done     bool   `json:"done" doc:"The task is complete. Otherwise it is handed back"`
	Task     string `json:"task" is:"word" doc:"Which task, if you hold several"`
	Unsealed bool   `json:"unsealed" is:"rare" doc:"Hand over edits that fail the checks, unsealed"`
	Submit   bool   `json:"submit" doc:"Hand the task in for review"`

	Questions []string `json:"questions" is:"rare" doc:"What is still open; repeat the flag for each"`
	Tests     []string `json:"tests" is:"rare" doc:"The tests to run; repeat the flag for each"`
}

// Check implements action.Checker.
func (in *finishInput) Check(issues *fault.Issues) {
	if (in.Done || in.Submit) && in.Unsealed {
		issues.Add("unsealed", "cannot be given with done or submit: such work passes its checks")
	}
	if len(in.Questions)+len(in.Tests) > 0 && strings.TrimSpace(in.Summary) == "" {
		issues.Add("summary", "is needed for the handoff that holds questions and tests")
	}
}

type finished struct {
	Sealed    *gate.Sealed  `json:"sealed"`
	Done      []record.Item `json:"done"`
	Submitted []record.Item `json:"submitted"`
	Unblocked []record.Item `json:"unblocked"`
	Released  holdings      `json:"released"`
	Handoffs  []string      `json:"handoffs"`
	Unsent    int           `json:"unsent"` // ops, once the store syncs
}

type holdings struct {
	Tasks []record.Item `json:"tasks"`
	Paths []string      `json:"paths"`
}

func (f finished) Print(p *term.Page) {
	if f.Sealed != nil {
		p.Line("Sealed %s as change %.12s.", text.Some(f.Sealed.Paths, 10), f.Sealed.Digest)
	}
	for _, task := range f.Done {
		p.Line("Task %s is done.", task)
	}
	for _, task := range f.Submitted {
		p.Line("Task %s is in review.", task)
	}
	for _, task := range f.Unblocked {
		p.Line("Task %s is now ready.", task)
	}
	for _, task := range f.Released.Tasks {
		p.Line("Task %s is handed back.", task)
	}
	if len(f.Released.Paths) > 0 {
		p.Line("Released %s.", text.Some(f.Released.Paths, 10))
	}
	for _, id := range f.Handoffs {
		p.Line("Left handoff %s.", record.Short(id))
	}
	if p.String() == "" {
		p.Line("You held nothing.")
	}
	if f.Unsent > 0 {
		p.Line("Only this store has %s; `belay sync` sends them.", text.Count(f.Unsent, "op"))
	}
}

func finish(c *action.Call, in finishInput) (out finished, err error) {
	if in.Submit = in.Submit || in.Done && c.Caller.Assigned != ""; in.Submit { // dispatched work is always reviewed
		in.Done = true
	}
	if in.Done && in.Task == "" && c.Caller.Person {
		if err := c.View(c.Ctx, func(tx *store.Tx) error { return checkNamed(c.Caller, tx) }); err != nil {
			return out, err
		}
	}
	if in.Done { // also if it holds no task
		if err := checkNoLoss(c.Ctx, c.Workspace); err != nil {
			return out, err
		}
	}
	letGo := func(tx *store.Tx) (err error) {
		out, err = leave(c.Ctx, c.Workspace, tx, in)
		return err
	}
	var sealed *gate.Sealed
	if in.Unsealed {
		err = c.Update(c.Ctx, letGo)
	} else if sealed, err = gate.Seal(c.Ctx, c.Workspace, in.Summary, in.Task, letGo); err != nil && len(fault.From(err).Findings) > 0 {
		err = fault.From(err).WithHint("You hold what you held, and your edits are in the tree. Put each finding right and finish again, or hand the work over with `belay finish --unsealed`.")
	}
	if out.Sealed = sealed; err == nil {
		lease.Leave(c.Workspace, len(out.Released.Paths) > 0 || c.Caller.Hooked)
		_ = c.View(c.Ctx, func(tx *store.Tx) (err error) { // the work is finished either way
			out.Unsent, err = replica.Unsent(tx)
			return err
		})
	}
	return out, err
}

// checkNamed stops a person who holds no task from finishing one while an agent does: a shell has lost its BELAY_AGENT.
func checkNamed(caller workspace.Caller, tx *store.Tx) error {
	mine, err := task.Mine(caller, tx)
	held, heldErr := tx.First(tx.Held(record.Task))
	if err := cmp.Or(err, heldErr); err != nil || len(mine) > 0 || held == nil {
		return err
	}
	claim, _ := held.Claim()
	return fault.New(fault.Claimed, "you are %s and hold no task; %s holds %s", caller.Name, claim.Name, held.Item(tx.Now)).
		WithHint("Nothing was written. If you started under that name, give it again with --agent.")
}

// leave closes or hands back the caller's tasks, and releases its leases.
func leave(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, in finishInput) (finished, error) {
	out := finished{Done: []record.Item{}, Submitted: []record.Item{}, Unblocked: []record.Item{}, Released: holdings{Tasks: []record.Item{}}, Handoffs: []string{}}
	mine, err := task.Mine(ws.Caller, tx)
	if err != nil {
		return out, err
	}
	about, err := subjects(ws.Caller, ws.Console, tx, in, mine)
	if err != nil {
		return out, err
	}
	if in.Submit && len(about) > 0 { // while its leases still say which files are its
		if err := tx.Seal(); err != nil { // the change that was just sealed is part of the work
			return out, err
		}
		if _, err := review.Submit(ctx, ws, tx, about[0], in.Summary, nil); err != nil {
			return out, err
		}
	}
	if out.Released.Paths, err = lease.ReleaseAll(ws.Caller, ws.Place(), tx); err != nil {
		return out, err
	}
	closes := func(task *record.Record) bool { return in.Done && len(about) > 0 && about[0].ID == task.ID }
	for _, task := range slices.DeleteFunc(mine, closes) {
		tx.Edit(task).Set(record.ClaimField, "")
		item := task.Item(tx.Now)
		item.Status = task.Standing()
		out.Released.Tasks = append(out.Released.Tasks, item)
	}
	if out.Handoffs, err = handOver(ws.Caller, tx, about, mail.Handoff{Summary: in.Summary, Questions: in.Questions, Tests: in.Tests}); err != nil {
		return out, err
	}
	if !in.Done || len(about) == 0 {
		return out, nil
	}
	if item := about[0].Item(tx.Now); in.Submit {
		item.Status = record.InReview
		out.Submitted = append(out.Submitted, item)
	} else {
		item.Status = record.Done
		out.Done = append(out.Done, item)
		out.Unblocked, err = task.Close(ws.Caller, ws.Console, tx, about[0], in.Summary)
	}
	return out, err
}

// subjects returns the tasks that the summary, and done, are about.
func subjects(caller workspace.Caller, console *workspace.Console, tx *store.Tx, in finishInput, mine []*record.Record) ([]*record.Record, error) {
	switch {
	case in.Task != "":
		task, err := tx.Get(in.Task, record.Tasks)
		return []*record.Record{task}, err
	case in.Done && len(mine) > 1:
		names := make([]string, len(mine))
		for i, task := range mine {
			names[i] = task.Item(tx.Now).String()
		}
		return nil, fault.Issues{{Path: "task", Message: "is needed to say which is done, since you hold " + text.Some(names, 5)}}.Err()
	case in.Done && len(mine) == 0:
		console.Warn("no task was closed, because you hold none; `belay task done ID` closes one")
		return nil, task.CheckNotLost(caller, tx)
	}
	return slices.Clone(mine), nil
}

// handOver leaves the summary with each task, or by itself if there is none.
func handOver(caller workspace.Caller, tx *store.Tx, tasks []*record.Record, h mail.Handoff) ([]string, error) {
	ids := []string{}
	if strings.TrimSpace(h.Summary) == "" {
		return ids, nil
	}
	if len(tasks) == 0 { // it may be a repeat of a call whose reply was lost
		recent, err := tx.Records(store.Query{Where: "status = 'active' AND kind = ?", Args: []any{record.Handoff.Name}, Order: "born DESC", Limit: glance})
		same := slices.IndexFunc(recent, func(r *record.Record) bool { return r.First.Actor.ID == caller.ID && says(r, h) })
		if same >= 0 || err != nil {
			return idsOf(recent[max(same, 0):same+1], err)
		}
	}
	for i := range max(len(tasks), 1) {
		if i < len(tasks) {
			h.Task = tasks[i].ID
		}
		ids = append(ids, h.Leave(tx).Base.ID)
	}
	return ids, nil
}

// says reports whether a stored handoff holds all of a summary, its questions and its tests.
func says(r *record.Record, h mail.Handoff) bool {
	holds := func(f *record.Field, values []string) bool {
		return !slices.ContainsFunc(values, func(v string) bool { return !slices.Contains(r.List(f), v) })
	}
	title, body := text.Headline(h.Summary, record.TitleLength)
	return r.Get(record.Title) == title && r.Get(record.Body) == body && holds(record.Questions, h.Questions) && holds(record.Tests, h.Tests)
}
