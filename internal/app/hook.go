package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/manage/capture"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/manage/report"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/hookrule"
)

// Hook answers a harness's event. heard is false if Belay is set up in none of the worktrees that the event concerns.
// Whatever fails is logged, and allows the event.
func Hook(ctx context.Context, e harness.Event, label, assignment string) (all harness.Answer, heard bool) {
	var allowing []*project
	for _, work := range hookrule.Split(e) {
		p := &project{Workspace: unwatched("hook", workspace.Origin{Surface: workspace.Hook, Dir: work.Dir})}
		who := Identity{Session: e.Session, Label: label, Assignment: assignment}
		if work.IsFurther() {
			who.standsIn = e.Dir
		}

		answer, err := hookIn(ctx, p, e, who, work)
		if !p.isSetUp() {
			continue
		}
		heard = true
		logFailure(p, e, err)

		if answer.Refusal != "" {
			withdraw(allowing, e)
			return harness.Answer{Refusal: answer.Refusal}, true
		}
		if hookrule.IsUntold(err) && e.Moment == harness.BeforeTool {
			answer.Context += "\nBelay cannot check leases or others' work now, so your edits go ahead unchecked: " +
				text.Line(err.Error())
		}
		allowing = append(allowing, p)
		all.Context = strings.TrimSpace(all.Context + "\n" + answer.Context)
	}
	return all, heard
}

// IsOwnTool reports whether a call of an unnamed MCP server's tool is one of Belay's, by its name and its arguments.
func IsOwnTool(tool string, arguments []string) bool {
	fields := []string{"agent", "cwd"}
	found := New().Actions.Find(tool)
	switch {
	case tool == "do":
		fields = append(fields, "action", "input")
	case tool == "search": // many servers have one, which may refuse a stamp, and ours does without
		return false
	case found != nil:
		for _, field := range found.Input().Fields {
			fields = append(fields, field.Name)
		}
	default:
		return false
	}

	isForeign := func(argument string) bool { return !slices.Contains(fields, argument) }
	return !slices.ContainsFunc(arguments, isForeign)
}

// HookFailed keeps a hook's failure for doctor.
func HookFailed(dir, harness string, cause error) { hookrule.LogFailure(dir, harness, cause) }

// logFailure keeps why a hook failed, or else why it could not open all of its project. An outage is no fault of its.
func logFailure(p *project, e harness.Event, err error) {
	if err == nil {
		err = p.unready
	}
	if err != nil && !outbox.IsOutage(err) {
		HookFailed(p.Origin.Dir, e.Session.Harness, err)
	}
}

// withdraw ends a tool call in the worktrees that allowed it, since a later one has not.
func withdraw(allowing []*project, e harness.Event) {
	for _, p := range allowing {
		if err := hookrule.Withdraw(p.Workspace, e); err != nil {
			HookFailed(p.Origin.Dir, e.Session.Harness, err)
		}
	}
}

// hookIn answers the part of an event that concerns one worktree. It does not panic.
func hookIn(
	ctx context.Context, p *project, e harness.Event, who Identity, work hookrule.Work,
) (answer harness.Answer, err error) {
	defer p.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault of Belay's own: %v", cause)
		}
	}()

	p.openForHook(ctx, work.Dir)
	if !p.isSetUp() {
		return harness.Answer{}, nil
	}
	p.inherit(ctx)

	aliasErr := introduce(ctx, p.Workspace, e)
	who.Call = "" // the event itself names the session
	who.Process = ""
	if err := p.admit(ctx, who); err != nil {
		return harness.Answer{}, err
	}
	if err := failpoint.Hit("hook"); err != nil {
		return harness.Answer{}, err
	}

	answer, err = applyRules(ctx, p, e, work)
	return answer, errors.Join(err, hookrule.Warned(aliasErr))
}

// openForHook opens a project so that what is left of it still binds: a hook has no way to stop and ask for a repair.
func (p *project) openForHook(ctx context.Context, dir string) {
	p.unready = p.OpenIfSetUp(ctx, dir)
	if p.HasLostStore(p.unready) {
		lost := fault.From(p.unready)
		p.unready = fault.New(fault.Damaged, "%s. Tell the user: %s", lost.Message, lost.Hint)
	}

	isConfigUnread := p.isSetUp() && p.Config.Sum == ""
	if isConfigUnread {
		p.Config, _ = config.Parse(nil) // the defaults always parse
		p.Config.Fault = config.Path + " cannot be read"
	}
}

// applyRules applies the hooks' rules, and does what else is due when a session starts, stops or ends.
func applyRules(ctx context.Context, p *project, e harness.Event, work hookrule.Work) (harness.Answer, error) {
	isOnServer := p.Store != nil && p.Store.Server != ""
	if isOnServer && (e.Moment == harness.Start || e.Moment == harness.Stop) {
		sendOutbox(ctx, p.Workspace, New().Actions)
	}

	isSession := p.Store != nil && !e.IsSubagent()
	var syncErr error
	if isSession && e.Moment == harness.Start {
		syncErr = syncInHook(ctx, p, e)
		projects.Refresh(ctx, p.Workspace)
	}

	answer, err := hookrule.Answer(ctx, p.Workspace, e, work, p.unready)
	if answer.Refusal != "" {
		report.Denied(p.Workspace, answer.Refusal)
	}
	if syncErr != nil {
		answer.Context += "\nBelay: this brief may lack other clones' work, since the sync failed: " +
			text.Line(syncErr.Error())
	}

	// What the session leaves is captured and sent, even if the rules have failed.
	if isSession && e.Moment == harness.End {
		err = errors.Join(err, capture.AtSessionEnd(p.Repo, e))
		_ = syncInHook(ctx, p, e) // it is logged, and nobody is left to tell
	}
	return answer, err
}

func syncInHook(ctx context.Context, p *project, e harness.Event) error {
	err := sync.InHook(ctx, p.Workspace)
	if err != nil {
		HookFailed(p.Origin.Dir, e.Session.Harness, fmt.Errorf("no sync: %w", err))
	}
	return err
}
