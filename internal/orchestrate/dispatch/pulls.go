package dispatch

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/pull"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// pullTerms is the input for pull requests.
type pullTerms struct {
	PR      bool   `json:"pr" doc:"At the end, push each task that has passed to your branch's remote, and open a pull request for it"`
	BaseURL string `json:"base_url" is:"line" doc:"With pr: the address of the API. Default: GITHUB_API_URL, or the remote's host"`
}

func (in *runInput) checkPulls(issues *fault.Issues) {
	switch {
	case in.PR && in.Accept:
		issues.Add("pr", "cannot be given with accept, which lands the work here")
	case in.PR && (in.Intent.isQuestion() || in.Manual):
		issues.Add("pr", "goes only with work that Belay's workers do or review")
	case !in.PR && in.BaseURL != "":
		issues.Add("base_url", "goes only with pr")
	}
}

// dispatchWithPulls is dispatch, followed by the pull requests if they were asked for. The host is tried first, so that
// a missing token does not come to light only after a night's work.
func (r request) dispatchWithPulls(ctx context.Context, ws *workspace.Workspace) (report, error) {
	if !r.PR {
		return r.dispatch(ctx, ws)
	}
	remote, err := pull.Connect(ctx, ws, r.BaseURL)
	if err != nil {
		return report{}, err
	}

	out, failure := r.dispatch(ctx, ws)
	if ws.DryRun || ctx.Err() != nil {
		return out, failure
	}
	out.Pulls, err = r.openPulls(ctx, ws, remote)

	hadOnlyPullsLeft := out.Total == 0 && len(out.Pulls) > 0 && fault.Is(failure, fault.NotFound)
	if failure == nil || hadOnlyPullsLeft {
		return out, err
	}
	if err != nil {
		ws.Warn("%v", err)
	}
	return out, failure
}

// openPulls gives a pull request to each of the dispatch's tasks that is in the merge queue. One that fails does not
// stop the others.
func (r request) openPulls(ctx context.Context, ws *workspace.Workspace, remote pull.Remote) ([]pull.Result, error) {
	unlock, err := fsx.Lock(ctx, statedir.Of(ws.Repo).LandingLock(), fsx.Forever) // so that no two open the same one
	if err != nil {
		return nil, err
	}
	defer unlock()

	var w demand
	err = ws.View(ctx, func(tx *store.Tx) error {
		var err error
		w, err = r.readDemand(ctx, ws, tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	opener, err := pull.NewOpener(ctx, ws, remote, w.stored)
	if err != nil {
		return nil, err
	}

	var results []pull.Result
	for _, c := range inQueueOrder(w.stored, w.candidates) {
		if _, isQueued := w.stored.Entry(c.Task); !isQueued {
			continue
		}
		if !hasRecord(w.own, c.Task) {
			if err := opener.Follow(ctx, c.Task); err != nil {
				return results, err
			}
			continue
		}

		result, err := w.openPull(ctx, ws, opener, c)
		if err != nil {
			result = pull.Result{Status: pull.Failed, Why: err.Error()}
		}
		result.Task = c.Task
		result.Title = c.task.Get(record.Title)
		results = append(results, result)
	}
	return results, firstFailedPull(results)
}

func (w demand) openPull(
	ctx context.Context, ws *workspace.Workspace, opener *pull.Opener, c candidate,
) (pull.Result, error) {
	entry, _ := w.stored.Entry(c.Task)
	work, err := c.work(ctx, ws, entry)
	if err != nil {
		return pull.Result{}, err
	}
	return opener.Open(ctx, c.task, work)
}

func firstFailedPull(results []pull.Result) error {
	i := slices.IndexFunc(results, func(r pull.Result) bool { return r.Status == pull.Failed })
	if i < 0 {
		return nil
	}
	return fault.New(fault.Failed, "the pull request of task %s failed: %s", record.Short(results[i].Task), results[i].Why).
		WithHint("Its work is kept. Once that is put right, the same command opens those that are missing.")
}
