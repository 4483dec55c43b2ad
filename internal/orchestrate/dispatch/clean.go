package dispatch

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type cleanInput struct {
	IDs    []string `json:"ids" is:"word" doc:"Sequences or tasks. Default: every lane"`
	Shelve bool     `json:"shelve" doc:"Also remove the folders of unmerged lanes that nobody works on, after committing their files to their branches"`

	Discard []string `json:"discard" is:"word" doc:"Sequences or tasks: delete only their lanes, with all that these hold. For people only"`
}

// Check implements action.Checker.
func (in *cleanInput) Check(issues *fault.Issues) {
	if len(in.IDs) > 0 && len(in.Discard) > 0 {
		issues.Add("ids", "cannot be given with discard; give that once for each")
	}
}

// cleanOutcome is what a clean-up did with a lane.
type cleanOutcome string

const (
	laneRemoved cleanOutcome = "removed"
	laneShelved cleanOutcome = "shelved"
	laneKept    cleanOutcome = "kept"

	laneDiscarded cleanOutcome = "discarded"
)

type cleanedLane struct {
	worktree.Lane
	Outcome cleanOutcome `json:"status"`
	Why     string       `json:"why,omitempty"`

	Leftovers *worktree.Leftovers `json:"leftovers,omitempty"`
	Commit    string              `json:"commit,omitempty"` // with the files of one that was discarded
	Lost      []string            `json:"lost,omitempty"`   // what it held that is not in that commit
}

func (l cleanedLane) Print(p *term.Page) {
	why := l.Why
	if why != "" && l.Outcome == laneKept && l.Exists() {
		why += "; it is in " + l.Dir
	}
	p.Row(record.Short(l.Task), string(l.Outcome), withDetail(l.Branch, why))

	if l.Leftovers != nil {
		p.Field("  ignored", text.Line(text.Some(l.Leftovers.Paths, 5)))
		p.Field("  moved to", l.Leftovers.Dir+" (delete it once you need none of them)")
	}
	if l.Commit != "" {
		p.Field("  to undo", fmt.Sprintf("git branch %s %.12s", l.Branch, l.Commit))
	}
	if len(l.Lost) > 0 {
		p.Field("  no undo for", text.Line(text.Some(l.Lost, 5)))
	}
}

func clean(c *action.Call, in cleanInput) (action.List[cleanedLane], error) {
	var none action.List[cleanedLane]
	if len(in.Discard) > 0 && !c.Caller.Person {
		return none, fault.New(fault.Refused, "only a person discards a lane, and you are the agent %s", c.Caller.Name).
			WithHint("`belay dispatch clean --shelve` removes its folder, and keeps its work.")
	}
	if err := Reap(c.Ctx, c.Workspace); err != nil {
		return none, err
	}
	branches, err := c.Repo.Branches(c.Ctx, worktree.Prefix)
	if err != nil {
		return none, err
	}

	var live []Assignment
	var lanes []cleanedLane
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		live, err = Live(c.Workspace, tx)
		if err != nil {
			return err
		}
		lanes, err = lanesToClean(c.Workspace, tx, branches, live)
		if err != nil {
			return err
		}
		lanes, err = in.pick(tx, lanes)
		return err
	})
	if err != nil {
		return none, err
	}
	if len(in.Discard) > 0 {
		return discardAll(c.Ctx, c.Workspace, lanes)
	}

	for i := range lanes {
		isInUse := lanes[i].Why != ""
		if isInUse {
			continue
		}
		if err := lanes[i].clean(c.Ctx, c.Workspace, in.Shelve); err != nil {
			return none, err
		}
	}

	if !c.DryRun {
		pruneLogs(c.Repo, c.Config.Gate.Keep, live)
	}
	return action.List[cleanedLane]{Items: lanes, Total: len(lanes)}, nil
}

// pick returns the lanes that the input names, or else all.
func (in *cleanInput) pick(tx *store.Tx, lanes []cleanedLane) ([]cleanedLane, error) {
	if len(in.Discard) > 0 {
		return lanesToDiscard(tx, lanes, in.Discard)
	}
	if len(in.IDs) == 0 {
		return lanes, nil
	}

	named, err := workNamed(tx, in.IDs)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(lanes, func(l cleanedLane) bool { return !hasRecord(named, l.Task) }), nil
}

// lanesToClean returns the lanes that still have a folder or a branch, as kept. One that is in use says why.
func lanesToClean(ws *workspace.Workspace, tx *store.Tx, branches []string, live []Assignment) ([]cleanedLane, error) {
	all, err := worktree.Lanes(ws, tx)
	if err != nil {
		return nil, err
	}

	lanes := []cleanedLane{}
	for _, l := range all {
		if !l.Exists() && !slices.Contains(branches, l.Branch) {
			continue
		}
		why, err := whyInUse(ws.Repo, tx, l, live)
		if err != nil {
			return nil, err
		}
		lanes = append(lanes, cleanedLane{Lane: l, Outcome: laneKept, Why: why})
	}
	return lanes, nil
}

// whyInUse says why a lane must be left alone, or returns "".
func whyInUse(repo git.Repo, tx *store.Tx, l worktree.Lane, live []Assignment) (string, error) {
	if l.Worktree == repo.Worktree {
		return "you are in it", nil
	}
	t, err := tx.Load(l.Task)
	if err != nil {
		return "", err
	}
	if t == nil || l.Status != record.Active {
		return "", nil
	}

	hasWorker := slices.ContainsFunc(live, func(a Assignment) bool { return a.Task == l.Task })
	claim, isClaimed := t.LiveClaim(tx.Now)
	switch {
	case t.IsInReview():
		return "it is in review", nil
	case t.Standing() == record.InProgress:
		return "it is in progress", nil
	case hasWorker:
		return "a worker has it", nil
	case isClaimed:
		return claim.Name + " works in it", nil
	default:
		return "", nil
	}
}

// clean removes or shelves the lane. One that git fails on is kept, and says why, so that the others are still tried.
func (l *cleanedLane) clean(ctx context.Context, ws *workspace.Workspace, shelve bool) error {
	removal, err := l.Remove(ctx, ws)
	l.Leftovers = removal.Leftovers
	if err != nil {
		l.Why = err.Error()
		return ctx.Err()
	}

	if removal.Unmerged == "" {
		l.Outcome = laneRemoved
		return l.endIfActive(ctx, ws)
	}

	if !shelve || !l.Exists() {
		l.Why = "it has " + removal.Unmerged
		return ctx.Err()
	}

	removal, err = l.Shelve(ctx, ws)
	l.Leftovers = removal.Leftovers
	if err != nil {
		l.Why = err.Error()
		return ctx.Err()
	}
	if removal.Unmerged != "" {
		l.Why = "it has " + removal.Unmerged
		return ctx.Err()
	}
	l.Outcome = laneShelved
	l.Why = "all its work is on that branch"
	return ctx.Err()
}

// endIfActive records that a lane is gone, so that its task's next one starts anew.
func (l *cleanedLane) endIfActive(ctx context.Context, ws *workspace.Workspace) error {
	if l.Status != record.Active {
		return ctx.Err()
	}
	return ws.Update(ctx, func(tx *store.Tx) error { return l.End(tx, record.Discarded, "") })
}

// pruneLogs deletes the briefs and logs of ended runs that are older than keep.
func pruneLogs(repo git.Repo, keep time.Duration, live []Assignment) {
	dir := statedir.Of(repo)
	entries, _ := os.ReadDir(dir.Runs()) // there may be none

	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) <= keep {
			continue
		}
		isLive := slices.ContainsFunc(live, func(a Assignment) bool { return a.ID == entry.Name() })
		if !isLive {
			_ = os.RemoveAll(dir.Run(entry.Name()).String()) // or else the next clean-up does
		}
	}
}
