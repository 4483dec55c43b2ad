package brief

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type finishInput struct {
	Summary  string `json:"summary" doc:"What you did and what is left, for the next agent"`
	Done     bool   `json:"done" doc:"The task is complete. Otherwise it is handed back"`
	Task     string `json:"task" is:"word" doc:"Which task, if you hold several"`
	Unsealed bool   `json:"unsealed" is:"rare" doc:"Hand over edits that fail the checks, unrecorded"`
	Submit   bool   `json:"submit" doc:"Hand the task in for review"`

	Questions []string `json:"questions" is:"rare" doc:"What is still open; repeat the flag for each"`
	Tests     []string `json:"tests" is:"rare" doc:"The tests to run; repeat the flag for each"`
}

// Check implements action.Checker.
func (in *finishInput) Check(issues *fault.Issues) {
	if (in.Done || in.Submit) && in.Unsealed {
		issues.Add("unsealed", "cannot be given with done or submit: such work passes its checks")
	}

	needsHandoff := len(in.Questions) > 0 || len(in.Tests) > 0
	if needsHandoff && strings.TrimSpace(in.Summary) == "" {
		issues.Add("summary", "is needed for the handoff that holds questions and tests")
	}
}

type finished struct {
	Sealed    *gate.Sealed  `json:"sealed"`
	Done      []record.Item `json:"done"`
	Submitted []record.Item `json:"submitted"`
	Unblocked []record.Item `json:"unblocked"`
	Released  released      `json:"released"`
	Handoffs  []string      `json:"handoffs"`
	Unsent    int           `json:"unsent"` // ops, once the store syncs
}

type released struct {
	Tasks []record.Item `json:"tasks"`
	Paths []string      `json:"paths"`
}

func (f finished) Print(p *term.Page) {
	if f.Sealed != nil {
		p.Line("Recorded %s as change %.12s.", text.Some(f.Sealed.Paths, 10), f.Sealed.Digest)
	}
	for _, t := range f.Done {
		p.Line("Task %s is done.", t)
	}
	for _, t := range f.Submitted {
		p.Line("Task %s is in review.", t)
	}
	for _, t := range f.Unblocked {
		p.Line("Task %s is now ready.", t)
	}
	for _, t := range f.Released.Tasks {
		p.Line("Task %s is handed back.", t)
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

func finish(c *action.Call, in finishInput) (finished, error) {
	if in.Done && c.Caller.Assigned != "" { // dispatched work is always reviewed
		in.Submit = true
	}
	if in.Submit {
		in.Done = true
	}
	if in.Done {
		if err := checkMayComplete(c.Ctx, c.Workspace, in.Task); err != nil {
			return finished{}, err
		}
	}

	out, err := recordAndHandOver(c.Ctx, c.Workspace, in)
	if err != nil {
		return finished{}, err
	}

	filesWereKnown := len(out.Released.Paths) > 0 || c.Caller.Hooked
	lease.MarkFinish(c.Workspace, filesWereKnown)

	_ = c.View(c.Ctx, func(tx *store.Tx) error { // the work is finished either way
		unsent, err := replica.Unsent(tx)
		out.Unsent = unsent
		return err
	})
	return out, nil
}

// checkMayComplete refuses a caller that says its work is done, if that is likely to be a mistake. A loss stops it even
// if it holds no task.
func checkMayComplete(ctx context.Context, ws *workspace.Workspace, namedTask string) error {
	if ws.Caller.Person && namedTask == "" {
		err := ws.View(ctx, func(tx *store.Tx) error { return checkNotMistakenForPerson(ws.Caller, tx) })
		if err != nil {
			return err
		}
	}
	return checkNoLoss(ctx, ws)
}

// checkNotMistakenForPerson stops a person who holds no task from finishing one while someone else holds one. Most
// likely the caller is that agent, in a shell that has lost its BELAY_AGENT.
func checkNotMistakenForPerson(caller workspace.Caller, tx *store.Tx) error {
	own, err := task.ClaimedBy(caller, tx)
	if err != nil || len(own) > 0 {
		return err
	}
	held, err := tx.First(tx.Held(record.Task))
	if err != nil || held == nil {
		return err
	}

	claim, _ := held.Claim()
	const format = "you are %s and hold no task; %s holds %s"
	return fault.New(fault.Claimed, format, caller.Name, claim.Name, held.Item(tx.Now)).
		WithHint("Nothing was written. If you started under that name, give it again with --agent.")
}

// recordAndHandOver records the caller's edits as a change, unless it asks not to, and gives up what it holds. One
// transaction does both.
func recordAndHandOver(ctx context.Context, ws *workspace.Workspace, in finishInput) (finished, error) {
	var out finished
	handOverIn := func(tx *store.Tx) error {
		var err error
		out, err = handOver(ctx, ws, tx, in)
		return err
	}

	if in.Unsealed {
		err := ws.Update(ctx, handOverIn)
		return out, err
	}

	sealed, err := gate.Seal(ctx, ws, in.Summary, in.Task, handOverIn)
	if err != nil {
		return finished{}, withFindingsHint(err)
	}
	out.Sealed = sealed
	return out, nil
}

// withFindingsHint tells a caller whose edits have failed their checks how to go on.
func withFindingsHint(err error) error {
	failure := fault.From(err)
	if len(failure.Findings) == 0 {
		return err
	}
	return failure.WithHint("%s You hold what you held; `belay finish --unsealed` hands the work over as it is.",
		failure.Hint)
}

// Abandon finishes for a session that ended without doing so. It leaves a handoff if the session held a task, or had
// edited files that no change records.
func Abandon(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, unrecorded []string) error {
	own, err := task.ClaimedBy(ws.Caller, tx)
	if err != nil {
		return err
	}
	if len(own) > 0 && ws.Caller.Assigned != "" { // a worker's dispatcher finishes for it
		return nil
	}

	summary := ""
	if len(own) > 0 || len(unrecorded) > 0 {
		summary = ws.Caller.Name + " ended its session without finishing."
	}
	if len(unrecorded) > 0 {
		summary += " Its edits are in the tree, and not recorded: " + text.Some(unrecorded, 30) + "."
	}

	_, err = handOver(ctx, ws, tx, finishInput{Summary: summary})
	return err
}
