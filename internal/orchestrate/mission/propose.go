package mission

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type proposeInput struct {
	missionInput
	Plan   string `json:"plan" is:"stream" doc:"A recipe in TOML, to take the place of the draft's"`
	Roster string `json:"roster" is:"stream" doc:"A team in TOML, to be laid over the draft's"`
	Reason string `json:"reason" is:"line" doc:"Why"`
}

// Check implements action.Checker.
func (in *proposeInput) Check(issues *fault.Issues) {
	if in.Plan == "" && in.Roster == "" {
		issues.Add("plan", "or roster is required")
	}
}

func propose(c *action.Call, tx *store.Tx, in proposeInput) (role.Proposal, error) {
	content := role.Content{Plan: in.Plan, Roster: in.Roster}
	m, err := draftAfter(c.Workspace, tx, c.Catalogue, in.ID, content)
	if err != nil {
		return role.Proposal{}, err
	}

	var parts []string
	if in.Plan != "" {
		parts = append(parts, "a plan")
	}
	if in.Roster != "" {
		parts = append(parts, "a roster")
	}
	title := fmt.Sprintf("%s for mission %s", strings.Join(parts, " and "), m.Item)
	return role.Propose(tx, title, in.Reason, m.ID, content)
}

// Adopt applies a proposed plan or roster to a draft, or says why it cannot.
func Adopt(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, id string, content role.Content) error {
	m, err := draftAfter(ws, tx, tools, id, content)
	if err != nil {
		return err
	}

	d := tx.Edit(m.record)
	d.Set(record.Recipe, cmp.Or(content.Plan, m.record.Get(record.Recipe)))
	d.SetJSON(record.Terms, m.terms)
	return nil
}

// draftAfter returns a draft as it would be after a proposal, unless that has faults.
func draftAfter(
	ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, id string, content role.Content,
) (Mission, error) {
	m, err := read(ws, tx, id)
	if err != nil {
		return Mission{}, err
	}
	if m.Status != record.Drafted {
		const message = "mission %s is %s, and only a draft takes a plan or a roster"
		return Mission{}, fault.New(fault.Conflict, message, m.Item, m.Status).
			WithHint("`belay mission draft` makes one.")
	}

	if content.Plan != "" {
		m.recipe, err = parseRecipe("the plan", content.Plan)
		if err != nil {
			return Mission{}, err
		}
		m.terms.Budget = m.terms.Budget.Or(m.recipe.Budget) // a plan cannot lift a bound
	}
	if content.Roster != "" {
		team, err := role.ParseTeam("the roster", content.Roster)
		if err != nil {
			return Mission{}, err
		}
		m.terms.Roster = append(m.terms.Roster, team.Roles...)
	}

	if _, err := castRoles(ws, tx, tools, m.recipe, m.terms); err != nil {
		return Mission{}, err
	}
	return m, nil
}
