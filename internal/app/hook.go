package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/manage/capture"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/manage/report"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/hookrule"
)

// Hook answers a harness's event. heard is false if Belay is set up in none of
// the places that it concerns. Whatever fails is logged, and allows the event.
func (a *App) Hook(ctx context.Context, e harness.Event, label string) (all harness.Answer, heard bool) {
	var allowing []*action.Call
	for _, work := range hookrule.Split(e) {
		origin := workspace.Origin{Surface: workspace.Hook, Dir: work.Dir}
		c := &action.Call{Ctx: ctx, Workspace: workspace.New(origin, workspace.Unwatched{}, termsOf(action.Spec{Name: "hook"}))}
		who := Identity{Session: e.Session, Label: label}
		if work.IsFurther() {
			who.standsIn = e.Dir
		}
		answer, err := a.hookIn(c, e, who, work)
		if !isSetUp(c) {
			continue
		}
		heard = true
		if failure := cmp.Or(err, c.Unready); failure != nil && !isOutage(failure) {
			HookFailed(work.Dir, e.Session.Harness, failure)
		}
		if hookrule.IsUntold(err) && e.Moment == harness.BeforeTool {
			answer.Context += "\nBelay cannot check leases or others' work now, so your edits go ahead unchecked: " + text.Line(err.Error())
		}
		if answer.Refusal != "" {
			withdraw(allowing, e)
			return harness.Answer{Refusal: answer.Refusal}, true
		}
		allowing = append(allowing, c)
		all.Context = strings.TrimSpace(all.Context + "\n" + answer.Context)
	}
	return all, heard
}

func isSetUp(c *action.Call) bool {
	return !fault.Is(c.Unready, fault.NotInitialised) && !fault.Is(c.Unready, fault.NoRepository)
}

// withdraw ends a call in the worktrees that allowed it, since a later one has not.
func withdraw(allowing []*action.Call, e harness.Event) {
	for _, c := range allowing {
		if err := hookrule.Withdraw(c.Workspace, e); err != nil {
			HookFailed(c.Origin.Dir, e.Session.Harness, err)
		}
	}
}

// HookFailed keeps a hook's failure for doctor.
func HookFailed(dir, harness string, cause error) { hookrule.Failed(dir, harness, cause) }

func (a *App) hookIn(c *action.Call, e harness.Event, who Identity, work hookrule.Work) (answer harness.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault of Belay's own: %v", cause)
		}
		c.Close()
	}()
	if c.Unready = c.Open(c.Ctx, c.Origin.Dir); !isSetUp(c) {
		return answer, nil
	}
	if c.Config.Lease.TTL == 0 { // leases bind even while the config is broken
		c.Config, _ = config.Parse(nil)
	}
	inherit(c)
	introduced := introduce(c, e)
	who.Call, who.Process = "", "" // the event itself names the session
	if err := identify(c, who); err != nil {
		return answer, err
	}
	if err := failpoint.Hit("hook"); err != nil {
		return answer, err
	}

	isSession := c.Store != nil && !e.IsSubagent()
	var unsynced error
	if c.Store != nil && c.Store.Server != "" && (e.Moment == harness.Start || e.Moment == harness.Stop) {
		a.drain(c)
	}
	if e.Moment == harness.Start && isSession {
		unsynced = sync.InHook(c.Ctx, c.Workspace)
		projects.Refresh(c.Ctx, c.Workspace)
	}
	answer, err = hookrule.Answer(c.Ctx, c.Workspace, e, work, c.Unready)
	if answer.Refusal != "" {
		report.Denied(c.Workspace, answer.Refusal)
	}
	if unsynced != nil {
		answer.Context += "\nBelay: this brief may lack other clones' work, since the sync failed: " + text.Line(unsynced.Error())
	} else if e.Moment == harness.End && isSession {
		err = errors.Join(err, capture.AtSessionEnd(c.Repo, e))
		unsynced = sync.InHook(c.Ctx, c.Workspace)
	}
	if unsynced != nil {
		HookFailed(c.Origin.Dir, e.Session.Harness, fmt.Errorf("no sync: %w", unsynced))
	}
	return answer, errors.Join(err, hookrule.Warned(introduced))
}
