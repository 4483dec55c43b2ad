// Package app assembles the capabilities into one catalogue, and runs a
// request against the project that it is made in.
package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/codemap"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/timelinecmd"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/capture"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/manage/inventory"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/manage/recordcmd"
	"github.com/belay-dev/belay/internal/manage/report"
	"github.com/belay-dev/belay/internal/manage/setup"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/manage/token"
	"github.com/belay-dev/belay/internal/manage/trust"
	"github.com/belay-dev/belay/internal/manage/webhook"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/hookrule"
	"github.com/belay-dev/belay/internal/session/presence"
	"github.com/belay-dev/belay/internal/session/review"
)

// App is Belay apart from its surfaces. It holds no state between requests,
// so it may run several at once.
type App struct {
	Actions action.Catalogue
	Worker  *action.Action // only a command, since it does not end
}

// New returns the application. It opens nothing.
func New() *App {
	a := &App{}
	missions := mission.Missions{Crew: role.Crew{Catalogue: func() action.Catalogue { return a.Actions }}}
	missions.Crew.Adopt = missions.Adopt
	a.Worker = missions.Worker()
	a.Actions = slices.Concat(
		brief.Actions(),
		task.Actions(),
		review.Actions(),
		dispatch.Actions(),
		missions.Actions(),
		missions.Crew.Actions(),
		lease.Actions(),
		mail.MessageActions(),
		presence.Actions(),
		mail.Actions(),
		report.Actions(),
		gate.Actions(),
		trust.Actions(),
		timelinecmd.Actions(),
		memory.Actions(),
		capture.Actions(),
		codemap.Actions(),
		recordcmd.Actions(),
		sync.Actions(),
		projects.Actions(),
		webhook.Actions(),
		token.Actions(),
		exchange.Actions(),
		setup.Actions(Version),
		inventory.Actions(Version),
		a.ownActions(),
	)
	return a
}

func (a *App) ownActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "whoami", Category: action.Setup, Tier: action.Standard, Anywhere: true,
			Summary: "Say who Belay takes you for, and why.",
		}, whoami),
		action.Define(action.Spec{
			Name: "schema", Category: action.Setup, Tier: action.Standard, Args: []string{"name"}, Phrase: true, Anywhere: true,
			Summary: "Print the JSON Schema of an action, a kind of record or the config, or list them.",
		}, a.schema),
		action.Define(action.Spec{
			Name: "doctor", Category: action.Setup, Tier: action.Standard, Args: []string{"backup"}, Anywhere: true,
			Summary: "Verify the store against its log, and prove that each harness's server and hooks work.",
		}, doctor),
		action.Define(action.Spec{
			Name: "rebuild", Category: action.Setup, Tier: action.Admin, Effect: action.Adds, Idempotent: true,
			Summary: "Rebuild the query tables from the log. No record changes.",
		}, action.Writing(rebuild)),
	}
}

// Request asks for one run of an action.
type Request struct {
	Action *action.Action
	Input  schema.Object
	Faults fault.Issues // that the surface found in the input
	Dir    string
	Roams  bool // Dir is only a default, for a caller whose hook does not say where it is
	Who    Identity
	Looks  bool                       // it is the dashboard's own, and no sign of life
	Reach  func(path string) bool     // which files the caller may name; nil for all
	Ask    func(question string) bool // nil without a terminal

	// As in action.Call.
	Emit     func(term.Printer)
	Progress func(step string, done, total int)
}

// Run answers a request. It does not panic.
func (a *App) Run(ctx context.Context, req Request) (reply action.Reply) {
	c := &action.Call{Ctx: ctx, Action: req.Action.Name, Dir: req.Dir, Reach: req.Reach, Ask: req.Ask, Emit: req.Emit, Progress: req.Progress}
	if c.Remote = req.Who.Remote; c.Remote {
		c.Reach = func(string) bool { return false }
	}
	defer func() {
		if cause := recover(); cause != nil {
			reply = action.Failure(fault.New(fault.Internal, "%s failed on a fault of Belay's own: %v", c.Action, cause).
				WithHint("Run `belay doctor`, and report this."), c.Warnings)
		}
		closeStore(c)
	}()
	data, err := a.run(c, req)
	if err != nil {
		if reply = action.Failure(err, c.Warnings); reply.Exit() >= 4 && req.Action.Effect != action.Reads && c.Store != nil && !c.Caller.Person && !c.DryRun && !req.Looks {
			report.Denied(c, reply.Error.Message)
		}
		return reply
	}
	reply = action.Success(data, c.Warnings)
	reply.DryRun = c.DryRun
	return reply
}

func (a *App) run(c *action.Call, req Request) (term.Printer, error) {
	open(c, c.Dir)
	inherit(c)
	req.Who.roams = req.Roams
	if err := cmp.Or(identify(c, req.Who), failpoint.Hit("opened")); err != nil {
		return nil, err
	}
	req.hidePrivate(c)
	act, err := req.Action.Bind(c, req.Input, req.Faults)
	if err = cmp.Or(req.checkRemote(c.Input), err); err == nil && !c.Remote {
		err = turn(c, req.Action)
	}
	if err != nil {
		return nil, err
	}
	if c.Unready == nil && !c.Abroad && !c.Remote {
		doubtPaths(c, req.Action.Input(), c.Input)
	}
	if req.Action.PersonOnly && !c.Caller.Person && c.Unready == nil {
		return nil, fault.New(fault.Refused, "only a person may run %s, and you are the agent %s", c.Action, c.Caller.Name).WithHint("Ask a person.")
	}
	if c.Rules = rules; c.Unready == nil && !req.Action.Passive && !req.Looks && !req.Who.ReadOnly {
		a.catchUp(c, req.Action)
	}
	if req.Action.Queues && (c.Store == nil || c.Store.Server != "") {
		c.Request = store.NewID()
	}
	var data term.Printer
	if err = c.Unready; err == nil || req.Action.Anywhere {
		data, err = act()
	}
	if c.WroteLease {
		lease.RememberLeases(c)
	}
	if req.Action.Queues && isOutage(err) && c.Home.IsSetUp() {
		return enqueue(c, err)
	}
	return data, err
}

// catchUp does what every sign of life does, before the action itself.
func (a *App) catchUp(c *action.Call, act *action.Action) {
	if c.Home.URL != "" && c.Store.Server == "" && act.Name != "migrate" && act.Name != "init" {
		c.Warn("%s is set, but this clone's store is a file; `belay migrate postgres` moves it", store.URLVariable)
	}
	if c.DryRun {
		return
	}
	if c.Store.Server != "" {
		a.drain(c)
	}
	if act.Category == action.Tasks || act.Category == action.Session || act.Category == action.Team || act.Name == "record.get" {
		projects.Refresh(c)
	}
	presence.WarnOfWord(c)
	if act.Anywhere { // such as whoami, whose reply a script takes
		return
	}
	for _, said := range hookrule.Notices(c, c.Action == "finish") {
		c.Warn("%s", said)
	}
}

// Recover ends any change that a crash left in the repository at dir, for
// commands that run no action. It opens the store only if there is one to end.
func Recover(ctx context.Context, dir string) (warnings []string) {
	repo, err := git.Find(dir)
	if err != nil {
		return nil
	}
	if worktrees, _ := gate.Unfinished(repo); len(worktrees) == 0 {
		return nil
	}
	c := &action.Call{Ctx: ctx, Dir: dir}
	if open(c, dir); c.Store != nil {
		_ = identify(c, Identity{Name: "belay"}) // that name is valid
		closeStore(c)
	}
	return c.Warnings
}
