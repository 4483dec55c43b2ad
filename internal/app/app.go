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
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/timelinecmd"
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
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/presence"
	"github.com/belay-dev/belay/internal/session/review"
)

// App is Belay apart from its surfaces. It holds no state between requests, so it may run several at once.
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
	declareTraits(a.Actions)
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
