package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/intake"
	"github.com/belay-dev/belay/internal/links"
	"github.com/belay-dev/belay/internal/oversight"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/share"
	"github.com/belay-dev/belay/internal/team"
	"github.com/belay-dev/belay/internal/watch"
)

// Hook answers a harness's event. heard is false if Belay is set up in none of
// the places that it concerns. Whatever fails is logged, and allows the event.
func (a *App) Hook(ctx context.Context, e harness.Event, label string) (all harness.Answer, heard bool) {
	for _, work := range watch.Split(e) {
		c := &action.Call{Ctx: ctx, Action: action.Hook, Dir: work.Dir}
		answer, err := a.hookIn(c, e, Identity{Session: e.Session, Label: label}, work)
		if fault.Is(c.Unready, fault.NotInitialised) || fault.Is(c.Unready, fault.NoRepository) {
			continue
		}
		if heard = true; err != nil {
			HookFailed(work.Dir, e.Session.Harness, err)
		}
		lost := (isOutage(err) || c.Store == nil) && e.Moment != harness.Stop && e.Moment != harness.End
		if err != nil && (lost || e.Moment == harness.BeforeTool && !errors.Is(err, c.Unready)) {
			answer.Context += "\nBelay cannot check leases or others' work now, so your edits go ahead unchecked: " + text.Line(err.Error())
		}
		if all.Refusal = answer.Refusal; all.Refusal != "" {
			break
		}
		all.Context = strings.TrimSpace(all.Context + "\n" + answer.Context)
	}
	return all, heard
}

// HookFailed keeps a hook's failure for doctor.
func HookFailed(dir, harness string, cause error) { watch.Failed(dir, harness, cause) }

func (a *App) hookIn(c *action.Call, e harness.Event, who Identity, work watch.Work) (answer harness.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault of Belay's own: %v", cause)
		}
		closeStore(c)
	}()
	if open(c, c.Dir); c.Store == nil {
		return answer, c.Unready
	}
	if c.Unready != nil { // leases bind even while the config is broken
		c.Config, _ = config.Parse(nil)
	}
	introduced := introduce(c, e)
	who.Call, who.Process = "", "" // the event itself names the session
	if err := cmp.Or(identify(c, who), failpoint.Hit("hook")); err != nil {
		return answer, err
	}
	if c.Rules = rules; c.Store.Server != "" {
		a.drain(c)
	}
	var unsynced error
	if e.Moment == harness.Start && !e.IsSubagent() {
		unsynced = share.InHook(c)
		links.Refresh(c)
	}
	team.Touch(c)
	answer, err = watch.Answer(c, a.gate, e, work)
	if answer.Refusal != "" {
		oversight.Denied(c, answer.Refusal)
	}
	if unsynced != nil {
		answer.Context += "\nBelay: this brief may lack other clones' work, since the sync failed: " + text.Line(unsynced.Error())
	} else if e.Moment == harness.End && !e.IsSubagent() {
		err = cmp.Or(err, intake.AtSessionEnd(c, e))
		unsynced = share.InHook(c)
	}
	if unsynced != nil {
		HookFailed(c.Dir, e.Session.Harness, fmt.Errorf("no sync: %w", unsynced))
	}
	return answer, cmp.Or(err, introduced, c.Unready)
}
