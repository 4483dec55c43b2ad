package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/session/presence"
	"github.com/belay-dev/belay/internal/session/review"
)

const briefFile = "brief.md"

// resultFile is named after its attempt, so that an earlier one's can never pass for it.
func (a Assignment) resultFile() string {
	return filepath.Join(a.Worktree, worktree.Exchange, "result-"+a.ID+".json")
}

// supervise takes an assignment from its offer to its end. ctx ends the worker, and c outlasts it.
func (d desk) supervise(ctx context.Context, c *action.Call, s started) (Assignment, error) {
	a, prompt, err := prepare(c.Ctx, c.Workspace, s.Assignment)
	if err != nil {
		return d.settle(c.Ctx, c.Workspace, a, worker.Outcome{Report: harness.Report{Fault: "never started: " + err.Error()}})
	} else if a.order.Manual {
		return a, nil
	}
	out := a.run(ctx, c, s.worker, worker.Job{Prompt: prompt})
	if ctx.Err() != nil {
		a, err = a.edit(c.Ctx, c.Workspace, func(_ *store.Tx, d *record.Draft) error {
			end(d, record.Cancelled, "its dispatcher was stopped")
			return nil
		})
	}
	a, settleErr := d.settle(c.Ctx, c.Workspace, a, out)
	return a, cmp.Or(settleErr, err)
}

// run runs the worker in the assignment's worktree.
func (a Assignment) run(ctx context.Context, c *action.Call, w worker.Worker, j worker.Job) worker.Outcome {
	j.ID, j.Dir, j.Git, j.Keep, j.Timeout = a.ID, a.Worktree, c.Repo.CommonDir, folder(c.Repo, a.ID), a.order.Timeout
	j.Env = append(j.Env, "BELAY_AGENT="+a.Agent, "BELAY_MODEL="+a.actor.Model, "BELAY_TASK="+a.Task, "BELAY_INTENT="+string(a.Intent),
		"BELAY_ATTEMPT="+strconv.Itoa(a.Attempt), "BELAY_BRIEF="+a.Brief, "BELAY_RESULT="+a.Result)
	j.Started = func(pid int) {
		_, err := a.edit(c.Ctx, c.Workspace, func(_ *store.Tx, d *record.Draft) error {
			if d.Get(record.Status) == record.Offered {
				d.Set(record.Status, record.Running)
				d.Add(record.Comments, fmt.Sprintf("Started as process %d.", pid))
			}
			return nil
		})
		if err != nil {
			c.Warn("its start was not recorded: %v", err)
		}
	}
	return w.Run(ctx, j)
}

// site is where a worker is to work, and what its brief must say of that.
type site struct {
	repo     git.Repo
	lane     *worktree.Lane
	before   string // a commit of its files at the start
	merging  bool
	judgment *review.Case
}

// prepare makes the worktree and the brief.
func prepare(ctx context.Context, ws *workspace.Workspace, a Assignment) (_ Assignment, prompt string, err error) {
	var (
		task *record.Record
		s    site
	)
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		task, err = tx.Load(a.Task)
		if s.lane, _ = worktree.Of(ws, tx, a.Task); a.Intent == Review && err == nil { // Load has read the store
			s.judgment = new(review.Case)
			*s.judgment, err = review.Show(action.Shim(ctx, ws), tx, a.Task)
		}
		return err
	})
	if err == nil && a.Intent == Assign {
		err = s.openLane(ctx, ws, task)
	} else if err == nil {
		err = s.openScratch(ctx, ws, a)
	}
	if err != nil {
		return a, "", err
	}
	a, err = a.edit(ctx, ws, func(_ *store.Tx, d *record.Draft) error {
		if d.Set(record.Worktree, s.repo.Worktree); s.judgment != nil {
			d.Set(record.Digest, s.judgment.Digest)
		}
		d.Set(record.Base, s.before)
		return nil
	})
	if err != nil || !a.isLive() {
		return a, "", cmp.Or(err, context.Canceled)
	}
	if prompt, err = action.Reading(s.brief)(a.asWorker(ctx, ws), a); err != nil {
		return a, "", err
	}
	return a, prompt, a.station(ctx, ws, s.repo, prompt)
}

// station makes a worktree the worker's, with its brief.
func (a Assignment) station(ctx context.Context, ws *workspace.Workspace, repo git.Repo, prompt string) error {
	own := a.asWorker(ctx, ws)
	presence.Touch(own.Ctx, own.Workspace, presence.UsualWait)
	return cmp.Or(
		os.RemoveAll(filepath.Dir(a.Brief)), fsx.Save(filepath.Join(filepath.Dir(a.Brief), ".gitignore"), []byte("*\n")),
		fsx.Save(a.Brief, []byte(prompt)), fsx.Save(filepath.Join(folder(ws.Repo, a.ID), briefFile), []byte(prompt)),
		a.place().Open(repo),
	)
}

// openLane also brings an earlier attempt's lane up to date with its target, since that is how a lane that could not land is mended.
func (s *site) openLane(ctx context.Context, ws *workspace.Workspace, task *record.Record) (err error) {
	earlier := s.lane != nil
	if s.lane, err = worktree.Open(ctx, ws, task); err != nil {
		return err
	}
	if s.repo, err = s.lane.Repo(ws); err != nil {
		return err
	}
	if target, gone := ws.Repo.Commit(ctx, "refs/heads/"+s.lane.Onto); earlier && gone == nil && !s.repo.IsMerging() {
		if has, err := s.repo.Contains(ctx, "HEAD", target); err != nil {
			return err
		} else if !has {
			if _, err = s.lane.Tip(ctx, ws); err == nil {
				_, err = s.repo.StartMerge(ctx, ws.Caller.Name, target)
			}
			if err != nil {
				return err
			}
		}
	}
	s.merging = s.repo.IsMerging()
	s.before, err = s.repo.Snapshot(ctx, ws.Caller.Name, "Before an attempt")
	return err
}

// openScratch gives a reader a copy of the work as it is now, so that nothing it does can change that work.
func (s *site) openScratch(ctx context.Context, ws *workspace.Workspace, a Assignment) (err error) {
	from := ws.Repo
	if s.judgment != nil {
		from, err = git.Find(s.judgment.Worktree)
	} else if s.lane != nil && s.lane.Exists() {
		from, err = s.lane.Repo(ws)
	}
	if err == nil {
		s.before, err = from.Snapshot(ctx, ws.Caller.Name, "What was not committed yet")
	}
	if fault.Is(err, fault.NotFound) {
		return fault.New(fault.NotFound, "a worktree starts from a commit, and this repository has none")
	} else if err == nil {
		s.repo, err = worktree.Scratch(ctx, ws, scratchName(a), s.before)
	}
	return err
}

func scratchName(a Assignment) string { return string(a.Intent) + "-" + record.Short(a.ID) }
