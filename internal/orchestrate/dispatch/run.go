package dispatch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// manualWorker names the worker of an assignment that a person hands on.
const manualWorker = "manual"

// terms is the input of all that starts workers.
type terms struct {
	Timeout time.Duration `json:"timeout" doc:"How long each worker may run. Default: the project's, 30m"`
	Fresh   bool          `json:"fresh" doc:"Set earlier attempts' work aside on its branch, and start anew"`
	Detach  bool          `json:"detach" doc:"Go on in the background. A tool call always does"`
	Notify  bool          `json:"notify" doc:"Send you the outcome as mail, as detach does"`
}

type runInput struct {
	IDs      []string `json:"ids" is:"word" doc:"Sequences or tasks"`
	All      bool     `json:"all" doc:"Take every unfinished task"`
	To       []string `json:"to" is:"word" doc:"The workers, who take turns. Default: the project's, or the first harness that is installed"`
	ReviewBy []string `json:"review_by" is:"word" doc:"Workers to review what is handed in; one of another vendor is chosen first"`
	Intent   Intent   `json:"intent" is:"default=assign" doc:"What the workers are asked for"`
	Question string   `json:"question" doc:"What to consult on; with another intent, more for the brief"`
	Thread   string   `json:"thread" is:"word" doc:"To consult on or summarize: a message, for its thread"`
	Reason   string   `json:"reason" is:"line" doc:"Why a reviewer may be of the authors' own vendor, or an unknown one"`
	Parallel int      `json:"parallel" is:"min=1 max=64" doc:"The most workers at once in this clone. Default: the project's, 3"`
	Resume   bool     `json:"resume" doc:"Go on with the last dispatch that was killed or interrupted, on its own terms"`
	Rounds   int      `json:"rounds" is:"min=1 max=10 default=3" doc:"How often a task is worked on while its reviews or the merge queue send it back"`
	Manual   bool     `json:"manual" doc:"Only make the worktree and the brief; you start the worker, and harvest its result"`
	Accept   bool     `json:"accept" doc:"Land each task in your name once it has passed and is in the merge queue. For people only"`
	budget.Budget
	pullTerms
	terms
}

// Check implements action.Checker.
func (in *runInput) Check(issues *fault.Issues) {
	in.Budget.Check(issues)
	in.checkPulls(issues)

	needsNoTask := in.Intent == Consult || in.Intent == Summarize && in.Thread != ""
	switch {
	case in.Resume && in.namesTasks():
		issues.Add("resume", "takes its tasks from the dispatch that it goes on with")
	case in.Resume:
	case in.All && len(in.IDs) > 0:
		issues.Add("all", "cannot be given with ids")
	case in.Intent == Consult && strings.TrimSpace(in.Question) == "":
		issues.Add("question", "is required to consult")
	case !in.namesTasks() && !needsNoTask && !issues.Has("ids"):
		issues.Add("ids", "are required: name a sequence or some tasks, or give all")
	case in.Accept && (in.Intent.isQuestion() || in.Manual):
		issues.Add("accept", "goes only with work that Belay's workers do or review")
	case in.Thread != "" && !in.Intent.isQuestion():
		issues.Add("thread", "goes only with the intents consult and summarize")
	}
}

func (in *runInput) namesTasks() bool { return in.All || len(in.IDs) > 0 }

// tasks returns what the dispatch is about. A plain question has one task, which is nil.
func (in *runInput) tasks(tx *store.Tx) ([]*record.Record, error) {
	if !in.namesTasks() {
		return []*record.Record{nil}, nil
	}
	if in.Intent.isQuestion() {
		return tasksNamed(tx, in.IDs)
	}
	return workNamed(tx, in.IDs)
}

func run(c *action.Call, in runInput) (report, error) {
	if in.Resume {
		var err error
		in, err = inputToResume(c.Ctx, c.Workspace, in.terms)
		if err != nil {
			return report{}, err
		}
	}
	if c.InLinked {
		return writeToInbox(c.Ctx, c.Workspace, in)
	}

	if in.To == nil && in.Intent == Review {
		in.To = in.ReviewBy
		in.ReviewBy = nil
	}
	req, err := newRequest(c.Workspace, in)
	if err != nil {
		return report{}, err
	}

	if err := checkPrices(in.Budget, c.Config, slices.Concat(req.workers, req.reviewers)); err != nil {
		return report{}, err
	}

	req.warnIfUntested(c.Workspace)
	if !req.detaches(c.Workspace) {
		out, err := req.dispatchWithPulls(c.Ctx, c.Workspace)
		return req.conclude(c.Ctx, c.Workspace, out, err)
	}

	// A dry run comes first, so that the caller hears of a refusal at once.
	rehearsal := c.Fork()
	rehearsal.DryRun = true
	rehearsal.Watcher = workspace.Unwatched{}
	out, err := req.dispatchWithPulls(c.Ctx, rehearsal)
	if err != nil {
		return req.conclude(c.Ctx, c.Workspace, out, err)
	}
	out.Detached = true
	return out, inBackground(c.Spec.Name, c.Input).Detach(c.Caller, c.Repo)
}

// inBackground returns the command with which another process goes on with a call.
func inBackground(name string, input schema.Object) supervisor.Command {
	return supervisor.Command{Action: name, Input: input.Without("detach").With("notify", true)}
}

// request is a dispatch that may start, with the project's defaults filled in and its workers found.
type request struct {
	runInput
	workers   []worker.Worker
	reviewers []worker.Worker
}

func newRequest(ws *workspace.Workspace, in runInput) (request, error) {
	if err := supervisor.MayStart(ws.Caller); err != nil {
		return request{}, err
	}
	if err := worktree.CheckSetup(ws.Repo, ws.Config); err != nil {
		return request{}, err
	}
	if in.Accept {
		if err := mayLand(ws.Caller, ws.Repo, true); err != nil {
			return request{}, err
		}
	}
	in.Parallel = cmp.Or(in.Parallel, ws.Config.Dispatch.Parallel)
	in.Timeout = cmp.Or(in.Timeout, ws.Config.Dispatch.Timeout)

	workers, err := chooseWorkers(ws.Repo, ws.Config, in)
	if err != nil {
		return request{}, err
	}
	if in.Intent == Review {
		return request{runInput: in, workers: workers, reviewers: workers}, nil
	}

	reviewers, err := chooseReviewers(ws.Repo, ws.Config, in)
	if err != nil {
		return request{}, err
	}
	return request{runInput: in, workers: workers, reviewers: reviewers}, nil
}

// chooseWorkers takes the project's list only if none was given. An empty list is a choice.
func chooseWorkers(repo git.Repo, cfg config.Config, in runInput) ([]worker.Worker, error) {
	names := in.To
	if names == nil && in.Intent == Review {
		names = cfg.Dispatch.Review
	}
	if names == nil {
		names = cfg.Dispatch.To
	}

	if len(names) == 0 && in.Manual {
		return []worker.Worker{{Worker: config.Worker{Name: manualWorker}}}, nil
	}
	return worker.Chosen(repo, cfg, names)
}

// chooseReviewers returns those who review what the workers hand in. There may be none.
func chooseReviewers(repo git.Repo, cfg config.Config, in runInput) ([]worker.Worker, error) {
	if in.Intent != Assign || in.Manual {
		return nil, nil
	}

	names := in.ReviewBy
	if names == nil {
		names = cfg.Dispatch.Review
	}
	return worker.Named(repo, cfg, names...)
}

// detaches reports whether the dispatch goes on in the background. A server's client waits only so long.
func (r request) detaches(ws *workspace.Workspace) bool {
	isTooLongForCaller := ws.Origin.IsServed() && !r.Manual
	return (r.Detach || isTooLongForCaller) && !ws.DryRun
}

// conclude makes the reply of a dispatch that has ended, and mails it if that was asked for.
func (r request) conclude(ctx context.Context, ws *workspace.Workspace, out report, failure error) (report, error) {
	if r.Notify && !ws.DryRun {
		err := supervisor.Notify(context.WithoutCancel(ctx), ws, "", out.letter(failure)) // also of an interrupt
		if failure == nil {
			failure = err
		}
	}

	if failure != nil && out.Total+len(out.Pulls) > 0 {
		return out, action.Partial{Done: out, Cause: failure}
	}
	return out, failure
}
