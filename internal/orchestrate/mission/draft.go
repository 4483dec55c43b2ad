package mission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// options is input that a resume may change.
type options struct {
	Cast     []string    `json:"cast" is:"word" doc:"Who plays a role, as ROLE=WORKER"`
	Runner   runner.Name `json:"runner" doc:"Where all phases run. Default: as the recipe says, or else local"`
	Parallel int         `json:"parallel" is:"min=1 max=64" doc:"The most phases at once on this machine. Default: as for dispatch"`
	budget.Budget
}

// Check implements action.Checker.
func (o options) Check(issues *fault.Issues) {
	o.Budget.Check(issues)
	for _, entry := range o.Cast {
		roleName, workerName, _ := strings.Cut(entry, "=")
		if roleName == "" || workerName == "" {
			issues.Add("cast", "takes ROLE=WORKER")
		}
	}
}

// apply changes a mission's terms by the options that are given.
func (o options) apply(r Recipe, t *terms) error {
	t.Budget = o.Or(t.Budget)
	t.Runner = cmp.Or(o.Runner, t.Runner)
	t.Parallel = cmp.Or(o.Parallel, t.Parallel)

	for _, entry := range o.Cast {
		roleName, workerName, _ := strings.Cut(entry, "=")
		roleName = strings.ToLower(roleName)
		if !slices.Contains(r.roles(), roleName) {
			message := "the recipe has no role " + schema.Quote(roleName) + text.Suggest(roleName, r.roles())
			return fault.Issues{{Path: "cast", Message: message}}.Err()
		}

		change := role.Role{Name: roleName, Harness: workerName}
		t.Roster = append(t.Roster, change)
		if t.Roles != nil { // the mission has started
			t.Roles.Apply(change)
		}
	}
	return nil
}

type draftInput struct {
	Recipe string `json:"recipe" is:"required line" doc:"A recipe's name, or its file"`
	Goal   string `json:"goal" doc:"What it is to achieve"`
	Team   string `json:"team" is:"line" doc:"A team's name, or its file. Default: the recipe's"`
	To     string `json:"to" is:"word" doc:"The worker for the roles that name none. Default: as for dispatch"`
	options
}

func draft(c *action.Call, tx *store.Tx, in draftInput) (Mission, error) {
	return in.write(c.Workspace, tx, c.Catalogue, false)
}

// write makes a draft. It checks the recipe, and the names in it, before anything else.
func (in draftInput) write(
	ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, byHand bool,
) (Mission, error) {
	r, source, err := findRecipe(ws, in.Recipe)
	if err != nil {
		return Mission{}, err
	}

	t := terms{Team: in.Team, To: in.To, ByHand: byHand, Budget: r.Budget}
	if role.IsPath(t.Team) {
		t.Team = fsx.Absolute(ws.Origin.Dir, t.Team) // it may be started from another folder
	}
	if err := in.apply(r, &t); err != nil {
		return Mission{}, err
	}
	if _, err := castRoles(ws, tx, tools, r, t); err != nil {
		return Mission{}, err
	}

	goal := strings.TrimSpace(in.Goal)
	if goal == "" && len(r.roles()) > 0 {
		return Mission{}, fault.Issues{{Path: "goal", Message: "is required, since the recipe has roles"}}.Err()
	}

	d := tx.Create(record.Mission)
	d.SetText(cmp.Or(goal, r.Description, r.Name))
	d.Set(record.Recipe, source)
	d.SetJSON(record.Terms, t)
	return readSaved(ws, tx, d.Base.ID)
}
