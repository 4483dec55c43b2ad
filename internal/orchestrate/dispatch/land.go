package dispatch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type landInput struct {
	IDs     []string `json:"ids" is:"word" doc:"Sequences or tasks. Default: every lane that was made for your branch"`
	Accept  bool     `json:"accept" doc:"Also accept, as your own verdict, the tasks that have passed. For people only"`
	Without []string `json:"without" is:"word" doc:"Sequences or tasks to leave out. Those that build on them wait too"`
	Quick   bool     `json:"quick" doc:"Test many tasks as one batch. The last commit is then known to pass, but not each one before it"`
}

// landingRefused is the status of a landing beside record.Landed and record.Waiting.
const landingRefused = "refused"

// landing is what became of one lane.
type landing struct {
	Task   string         `json:"task"`
	Title  string         `json:"title"`
	Branch string         `json:"branch"`
	Status string         `json:"status"`
	Commit string         `json:"commit,omitempty"`
	Checks []check.Result `json:"checks,omitempty"`
	Tested queue.Tested   `json:"tested,omitempty"`
	Why    string         `json:"why,omitempty"`

	LeftOut []string `json:"left_out,omitempty"` // what stays behind in the lane
}

func (l landing) Print(p *term.Page) {
	p.Row(record.Short(l.Task), l.Status, l.Title+" ("+l.describe()+")")
	p.Field("  left out", worktree.DescribeLeftOut(l.LeftOut))
}

func (l landing) describe() string {
	if l.Status != record.Landed || l.Why != "" {
		return l.Why
	}
	return fmt.Sprintf("as %.12s, after %s; %s", l.Commit, text.Count(len(l.Checks), "check"), describeTest(l.Tested))
}

func describeTest(tested queue.Tested) string {
	switch tested {
	case queue.Alone:
		return "the guards pass on it"
	case queue.InBatch:
		return "the guards pass on its batch"
	default:
		return "no guard has run on it"
	}
}

type landings struct {
	action.List[landing]
	Collisions []collision `json:"collisions"`
}

func (l landings) Print(p *term.Page) {
	l.List.Print(p)
	term.Group(p, collisionsHeading, l.Collisions)
	if l.anyLanded() {
		p.Aside("`belay dispatch clean` removes the worktrees that have landed.")
	}
	if slices.ContainsFunc(l.Items, func(item landing) bool { return len(item.LeftOut) > 0 }) {
		p.Aside("It moves ignored files aside, and keeps a lane that has work in another repository.")
	}
}

func (l landings) anyLanded() bool {
	return slices.ContainsFunc(l.Items, func(item landing) bool { return item.Status == record.Landed })
}

func land(c *action.Call, in landInput) (landings, error) {
	if err := mayLand(c.Caller, c.Repo, in.Accept); err != nil {
		return landings{}, err
	}

	unlock, err := fsx.Lock(c.Ctx, statedir.Of(c.Repo).LandingLock(), fsx.For(store.LockWait))
	if errors.Is(err, fsx.ErrBusy) {
		return landings{}, fault.New(fault.Locked, "another landing has been under way for %s", store.LockWait).
			WithHint("Try again.")
	}
	if err != nil {
		return landings{}, err
	}
	defer unlock()

	l, err := newLander(c.Ctx, c.Workspace, in)
	if err != nil {
		return landings{}, err
	}
	var out landings
	var candidates []candidate
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		candidates, err = findCandidates(c.Workspace, tx, l.head.branch, in)
		if err != nil {
			return err
		}
		out.Collisions, err = findCollisions(c.Ctx, c.Workspace, tx)
		return err
	})
	if err != nil {
		return landings{}, err
	}

	out.Items, err = l.landAll(c.Ctx, inQueueOrder(l.queue, candidates))
	out.Total = len(out.Items)
	if err == nil && !out.anyLanded() {
		err = nothingLanded(out.Items, len(in.IDs) > 0)
	}
	if err != nil && out.Total > 0 {
		return out, action.Partial{Done: out, Cause: err}
	}
	return out, err
}

func mayLand(caller workspace.Caller, repo git.Repo, accepts bool) error {
	if accepts && !caller.Person {
		return fault.New(fault.Refused, "only a person accepts a task, and you are the agent %s", caller.Name).
			WithHint("Leave accept out, to land what a person has accepted.")
	}
	if repo.Branch() == "" || repo.IsMerging() {
		const message = "lanes land on your branch, and you are on none, or in the middle of a merge"
		return fault.New(fault.Conflict, message).WithHint("Complete that, or switch to the branch.")
	}
	return nil
}

func nothingLanded(waiting []landing, wereNamed bool) error {
	const hint = "A lane lands once its task is done. `belay task queue` lists those that wait for a verdict."
	if len(waiting) == 0 || !wereNamed {
		return fault.New(fault.NotFound, "no lane is ready to land").WithHint("%s", hint)
	}

	first := waiting[0]
	return fault.New(fault.Refused, "task %s cannot land yet: it %s", record.Short(first.Task), first.Why).
		WithHint(hint)
}

// findCandidates returns the lanes of the named tasks, or with no names those that were made for a branch.
func findCandidates(ws *workspace.Workspace, tx *store.Tx, branch string, in landInput) ([]candidate, error) {
	lanes, err := worktree.Lanes(ws, tx, record.Active)
	if err != nil {
		return nil, err
	}

	isWanted := func(l worktree.Lane) bool { return l.Onto == branch }
	if len(in.IDs) > 0 {
		named, err := workNamed(tx, in.IDs)
		if err != nil {
			return nil, err
		}
		isWanted = func(l worktree.Lane) bool { return hasRecord(named, l.Task) }
	}

	var leftOut []*record.Record
	if len(in.Without) > 0 {
		leftOut, err = workNamed(tx, in.Without)
		if err != nil {
			return nil, err
		}
	}

	var candidates []candidate
	for _, l := range lanes {
		if l.Branch == branch {
			return nil, fault.New(fault.Conflict, "this worktree is a lane itself").
				WithHint("Run it in the worktree that has the branch %s.", l.Onto)
		}
		if !isWanted(l) || hasRecord(leftOut, l.Task) {
			continue
		}

		t, err := tx.Load(l.Task)
		if err != nil {
			return nil, err
		}
		if t == nil {
			continue
		}
		c, err := loadCandidate(ws, tx, l, t)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

// refusal is the error for a lane that could not land, with a way to mend it.
func (c candidate) refusal(cause error) error {
	id := record.Short(c.Task)
	sendBack := "task reopen " + id
	if c.task.IsInReview() {
		sendBack = "task review " + id + " request_changes"
	}

	rework := "dispatch run " + id
	if c.wasDispatched {
		rework = "dispatch retry " + id
	}

	e := *fault.From(cause)
	e.Message = fmt.Sprintf("task %s did not land: %s", id, e.Message)
	if e.Hint == "" {
		const remedy = "`belay %s` and `belay %s` have a worker mend it, on top of your branch."
		e.Hint = fmt.Sprintf(remedy, sendBack, rework)
	}
	return &e
}
