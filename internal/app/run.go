package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/manage/report"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/session/hookrule"
	"github.com/belay-dev/belay/internal/session/presence"
)

// Request asks for one run of an action.
type Request struct {
	Action *action.Action
	Input  schema.Object
	Faults fault.Issues // that the surface found in the input
	Who    Identity

	Dir     string
	Roams   bool // Dir is only a default, for a caller whose hook does not say where it is
	Surface workspace.Surface
	Roots   workspace.Roots   // for MCP
	Watcher workspace.Watcher // optional
	Looks   bool              // it is the dashboard's own, and no sign of life
}

func (req Request) origin() workspace.Origin {
	if req.Who.Remote {
		return workspace.Origin{Surface: workspace.HTTP, Dir: req.Dir}
	}
	return workspace.Origin{Surface: req.Surface, Dir: req.Dir, Roots: req.Roots}
}

// isSignOfLife reports whether the request shows that its caller is at work.
func (req Request) isSignOfLife() bool {
	return !req.Action.Passive && !req.Looks && !req.Who.ReadOnly
}

// Run answers a request. It does not panic.
func (a *App) Run(ctx context.Context, req Request) (reply action.Reply) {
	if req.Watcher == nil {
		req.Watcher = workspace.Unwatched{}
	}
	c := &action.Call{
		Ctx:       ctx,
		Workspace: workspace.New(req.origin(), req.Watcher, termsOf(req.Action.Spec)),
		Spec:      req.Action.Spec,
		Catalogue: a.Actions,
	}
	defer c.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err := fault.New(fault.Internal, "%s failed on a fault of Belay's own: %v", req.Action.Name, cause).
				WithHint("Run `belay doctor`, and report this.")
			reply = action.Failure(err, c.Warnings())
		}
	}()

	data, err := a.run(c, req)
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

func (a *App) run(c *action.Call, req Request) (term.Printer, error) {
	handler, err := prepare(c, req)
	if err != nil {
		return nil, err
	}
	if c.Unready == nil && req.isSignOfLife() {
		a.catchUp(c)
	}

	mayQueue := c.Spec.Queues && (c.Store == nil || c.Store.Server != "")
	if mayQueue {
		c.Terms.Request = store.NewID()
	}

	var data term.Printer
	if c.Unready == nil || c.Spec.Anywhere {
		data, err = handler()
	} else {
		err = c.Unready
	}
	if c.Spec.Queues && isOutage(err) && c.Home.IsSetUp() {
		return enqueue(c, err)
	}
	return data, err
}

// prepare opens the project, says who is calling and checks the input. It returns the handler, ready to run.
func prepare(c *action.Call, req Request) (func() (term.Printer, error), error) {
	req.Who.roams = req.Roams
	c.Unready = c.Open(c.Ctx, req.Dir)
	inherit(c)
	if err := identify(c, req.Who); err != nil {
		return nil, err
	}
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
		return nil, invalid
	}

	if !req.Who.Remote {
		if err := turn(c); err != nil {
			return nil, err
		}
	}
	if c.Unready != nil {
		return handler, nil
	}

	if !c.InLinked && !req.Who.Remote {
		doubtPaths(c, req.Action.Input(), c.Input)
	}
	if c.Spec.PersonOnly && !c.Caller.Person {
		return nil, fault.New(fault.Refused, "only a person may run %s, and you are the agent %s", c.Spec.Name, c.Caller.Name).
			WithHint("Ask a person.")
	}
	return handler, nil
}

// turn sends a call to the project that its input names, or that its caller has switched to.
func turn(c *action.Call) error {
	if c.Repo.Root == "" {
		return nil
	}
	if c.Project == "" && c.Spec.FollowsSwitch() {
		c.Project = projects.Switched(c.Caller, c.Repo)
		if c.Project != "" {
			c.Warn("this concerns the project %s, which you have switched to; `belay project switch` brings you back", c.Project)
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
		return fault.New(fault.Refused, "%s concerns files, and a nested project has only records: one worktree has one set of leases", c.Spec.Name).
			WithHint("Leave out project. `belay task next --project %s` claims one of its tasks.", link.Name)
	}
	if !c.Origin.MayName(c.Repo.Root) {
		return workspace.OutOfReach("project", link.Name)
	}
	return nil
}

// catchUp does what is due before an action: it sends queued writes, asks linked projects about the tasks that wait
// for them, renews the caller's claims and leases, and adds the caller's notices to the reply.
func (a *App) catchUp(c *action.Call) {
	if c.Home.URL != "" && c.Store.Server == "" && !c.Spec.ChoosesBackend {
		c.Warn("%s is set, but this clone's store is a file; `belay migrate postgres` moves it", store.URLVariable)
	}
	if c.DryRun {
		return
	}

	if c.Store.Server != "" {
		a.drain(c)
	}
	if c.Spec.ConcernsTasks() {
		for _, err := range projects.Refresh(c.Ctx, c.Workspace) {
			if c.Spec.PicksReady {
				c.Warn("some tasks wait on a project that could not be asked: %v. %s", err, fault.From(err).Hint)
			}
		}
	}

	presence.WarnOfWord(c.Ctx, c.Workspace)
	if !c.Spec.Anywhere { // a script takes the reply of whoami, and would swallow these
		c.AddWarnings(hookrule.Notices(c.Ctx, c.Workspace, c.Spec.EndsWork)...)
	}
}

// Recover ends any change that a crash left in the repository at dir, for commands that run no action. It opens the
// store only if there is such a change.
func Recover(ctx context.Context, dir string) (warnings []string) {
	repo, err := git.Find(dir)
	if err != nil {
		return nil
	}
	worktrees, err := gate.Unfinished(repo)
	if err != nil || len(worktrees) == 0 {
		return nil
	}

	ws := workspace.New(workspace.Origin{Dir: dir}, workspace.Unwatched{}, termsOf(action.Spec{}))
	_ = ws.Open(ctx, dir) // a faulty config does not matter here
	defer ws.Close()
	if ws.Store == nil {
		return nil
	}

	c := action.Shim(ctx, ws)
	_ = itself.resolve(c) // its name is valid
	gate.Recover(c.Ctx, c.Workspace)
	return ws.Warnings()
}
