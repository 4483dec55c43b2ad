// Package app assembles the capabilities into one catalogue, and runs a request in the project where it is made.
package app

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/codemap"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/merge"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/timelinecmd"
	"github.com/belay-dev/belay/internal/manage/capture"
	"github.com/belay-dev/belay/internal/manage/doctor"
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
	"github.com/belay-dev/belay/internal/orchestrate/proposal"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/commit"
	"github.com/belay-dev/belay/internal/session/presence"
	"github.com/belay-dev/belay/internal/session/review"
)

// App is Belay apart from its surfaces. It holds no state between requests, so it may run several at once.
type App struct {
	Actions action.Catalogue
}

// New returns the application. It opens nothing, but defining every action costs a quarter of an empty program, so
// hooks do without it.
func New() *App {
	actions := slices.Concat(
		brief.Actions(),
		report.StatusActions(),
		brief.EmitActions(),
		task.Actions(),
		review.Actions(queue.RunOf),
		dispatch.Actions(),
		mission.Actions(),
		role.Actions(),
		proposal.Actions(),
		lease.Actions(),
		mail.MessageActions(),
		presence.Actions(),
		mail.Actions(),
		report.Actions(),
		gate.Actions(),
		trust.Actions(),
		timelinecmd.Actions(),
		merge.Actions(),
		commit.Actions(),
		memory.Actions(),
		capture.Actions(),
		codemap.Actions(),
		recordcmd.Actions(),
		sync.Actions(),
		projects.Actions(),
		webhook.Actions(),
		report.DigestActions(),
		token.Actions(),
		exchange.Actions(),
		setup.Actions(Version),
		inventory.Actions(Version),
		ownActions(),
		doctor.Actions(),
	)
	return &App{Actions: actions}
}

// Worker returns the action that runs remote phases. It does not end, so it is only a command, and in no catalogue.
func Worker() *action.Action { return mission.Worker() }

func ownActions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "whoami",
			Summary:  "Say who Belay takes you for, and why.",
			Category: action.Setup,
			Tier:     action.Standard,
			Anywhere: true,
			OverHTTP: true,
		}, whoami),
		action.Define(action.Spec{
			Name:     "schema",
			Summary:  "Print the JSON Schema of an action, a kind of record or the config, or list or search them.",
			Category: action.Setup,
			Tier:     action.Standard,
			Args:     []string{"name"},
			Phrase:   true,
			Anywhere: true,
			OverHTTP: true,
		}, showSchema),
	}
}
