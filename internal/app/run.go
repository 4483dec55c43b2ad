package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/manage/report"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/session/hookrule"
	"github.com/belay-dev/belay/internal/session/presence"
)

// Run answers a request. It does not panic.
func (a *App) Run(ctx context.Context, req Request) (reply action.Reply) {
	c := &action.Call{
		Ctx:       ctx,
		Workspace: workspace.New(req.origin(), req.watcher(), termsOf(req.Action.Spec)),
		Spec:      req.Action.Spec,
		Catalogue: a.Actions,
	}
	defer c.Release()
	defer func() {
		if cause := recover(); cause != nil {
			err := fault.New(fault.Internal, "%s failed on a fault of Belay's own: %v", req.Action.Name, cause).
				WithHint("Run `belay doctor`, and report this.")
			reply = action.Failure(err, c.Warnings())
		}
	}()

	data, err := run(c, req)
	if err != nil {
		reply = action.Failure(err, c.Warnings())
		if isDenial(c.Workspace, req, reply) {
			report.Denied(c.Workspace, reply.Error.Message)
		}
		return reply
	}

	reply = action.Success(data, c.Warnings())
	reply.DryRun = c.DryRun
	return reply
}

// isDenial reports whether a failure is that of an agent's write which Belay would not allow.
func isDenial(ws *workspace.Workspace, req Request, failure action.Reply) bool {
	isWrite := req.Action.Effect != action.Reads && !ws.DryRun && !req.Looks
	return isWrite && failure.Exit() >= fault.Conflict.Exit() && ws.Store != nil && !ws.Caller.Person
}

func run(c *action.Call, req Request) (term.Printer, error) {
	handler, err := prepare(c, req)
	if err != nil {
		return nil, err
	}
	if c.Unready == nil && req.isSignOfLife() {
		catchUp(c)
	}

	mayQueue := c.Spec.Queues && (c.Store == nil || c.Store.Server != "")
	if mayQueue {
		c.Terms.Request = store.NewID()
	}

	var data term.Printer
	if c.Unready == nil || c.Spec.Anywhere || c.Spec.MendsStore {
		data, err = handler()
	} else {
		err = c.Unready
	}
	if c.Spec.Queues && outbox.IsOutage(err) && c.Home.IsSetUp() {
		return enqueue(c.Workspace, c.Input, err)
	}
	return data, err
}

// prepare opens the project, says who is calling and checks the input. It returns the handler, ready to run.
func prepare(c *action.Call, req Request) (func() (term.Printer, error), error) {
	p := openProject(c.Ctx, c.Workspace)
	p.inherit(c.Ctx)
	req.Who.roams = req.Roams
	if err := p.admit(c.Ctx, req.Who); err != nil {
		return nil, err
	}
	c.Unready = p.unready
	if err := failpoint.Hit("opened"); err != nil {
		return nil, err
	}

	// The dashboard's own look at the machine, such as the doctor's, needs the whole log.
	if req.Who.Remote && c.Store != nil && c.Spec.OverHTTP {
		c.Store.HidePrivate()
	}

	handler, invalid := req.Action.Bind(c, req.Input, req.Faults)
	if err := req.checkAllowed(c.Input); err != nil { // a refusal says more than faults in the input
		return nil, err
	}
	if invalid != nil {
		return nil, req.withInputHint(invalid)
	}

	if !req.Who.Remote {
		if err := switchProject(c); err != nil {
			return nil, err
		}
	}
	if c.Unready != nil {
		return handler, nil
	}

	if !c.InLinked && !req.Who.Remote {
		warnOfMistakenPaths(c.Workspace, req.Action.Input(), c.Input)
	}
	if err := checkCaller(c); err != nil {
		return nil, err
	}
	return handler, nil
}

// checkCaller refuses a caller whom the action's traits rule out.
func checkCaller(c *action.Call) error {
	name := c.Spec.Name
	if c.Spec.PersonOnly && !c.Caller.Person {
		return fault.New(fault.Refused, "only a person may run %s, and you are the agent %s", name, c.Caller.Name).
			WithHint("Ask a person.")
	}
	if c.Spec.NotForWorkers {
		if err := supervisor.MayStart(c.Caller); err != nil {
			return err
		}
	}
	if c.Spec.NotInLinked && c.InLinked {
		return fault.New(fault.Refused, "%s runs only in your own project", name).
			WithHint("Someone in that project runs %s there.", name)
	}
	return nil
}

// switchProject sends a call to the project that its input names, or that its caller has switched to.
func switchProject(c *action.Call) error {
	if c.Repo.Root == "" {
		return nil
	}
	if c.Project == "" && c.Spec.FollowsSwitch() {
		c.Project = projects.Switched(c.Caller, c.Repo)
		if c.Project != "" {
			c.Warn(
				"this concerns the project %s, which you have switched to; `belay project switch` brings you back",
				c.Project,
			)
		}
	}
	if c.Project == "" || c.Project == c.ProjectID() {
		return nil
	}

	link, err := c.FindLink(c.Ctx, c.Project)
	if err != nil {
		return err
	}
	c.Close()
	c.Unready = c.OpenLinked(c.Ctx, link)
	c.InLinked = true
	if c.Store != nil && c.Nested == "" {
		gate.Recover(c.Ctx, c.Workspace)
	}

	if !c.Spec.ConcernsFiles() {
		return nil
	}
	if c.Nested != "" {
		const why = "a nested project has only records: one worktree has one set of leases"
		return fault.New(fault.Refused, "%s concerns files, and %s", c.Spec.Name, why).
			WithHint("Leave out project. `belay task next --project %s` claims one of its tasks.", link.Name)
	}
	if !c.Origin.MayName(c.Repo.Root) {
		return workspace.OutOfReach("project", link.Name)
	}
	return nil
}

// catchUp does what is due before an action: it sends queued writes, asks linked projects about the tasks that wait
// for them, renews the caller's claims and leases, and adds the caller's notices to the reply.
func catchUp(c *action.Call) {
	if c.Home.URL != "" && c.Store.Server == "" && !c.Spec.ChoosesBackend {
		c.Warn("%s is set, but this clone's store is a file; `belay migrate postgres` moves it", store.URLVariable)
	}
	if c.DryRun {
		return
	}

	if c.Store.Server != "" {
		sendOutbox(c.Ctx, c.Workspace, c.Catalogue)
	}
	if c.Spec.ConcernsTasks() {
		for _, err := range projects.Refresh(c.Ctx, c.Workspace) {
			if c.Spec.PicksReady {
				c.Warn("some tasks wait on a project that could not be asked: %v. %s", err, fault.From(err).Hint)
			}
		}
	}

	presence.WarnOfNotices(c.Ctx, c.Workspace)
	if !c.Spec.Anywhere { // a script takes the reply of whoami, and would swallow these
		c.AddWarnings(hookrule.Notices(c.Ctx, c.Workspace, c.Spec.EndsWork)...)
	}
}
