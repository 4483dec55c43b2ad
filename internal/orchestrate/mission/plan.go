package mission

import (
	"cmp"
	"context"
	"fmt"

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

func (ms Missions) propose(c *action.Call, tx *store.Tx, in proposeInput) (role.Proposal, error) {
	content := role.Content{Plan: in.Plan, Roster: in.Roster}
	m, err := ms.changed(c.Ctx, c.Workspace, tx, in.ID, content)
	if err != nil {
		return role.Proposal{}, err
	}
	what := map[[2]bool]string{{true, false}: "a plan", {false, true}: "a roster", {true, true}: "a plan and a roster"}[[2]bool{in.Plan != "", in.Roster != ""}]
	return role.Propose(tx, fmt.Sprintf("%s for mission %s", what, m.Item), in.Reason, m.ID, content)
}

// changed returns a draft as it would be with a proposal.
func (ms Missions) changed(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, id string, content role.Content) (Mission, error) {
	m, err := Load(action.Shim(ctx, ws), tx, id)
	if err == nil && m.Status != record.Drafted {
		err = fault.New(fault.Conflict, "mission %s is %s, and only a draft takes a plan or a roster", m.Item, m.Status).WithHint("`belay mission draft` makes one.")
	}
	if err == nil && content.Plan != "" {
		m.recipe, err = parseRecipe("the plan", content.Plan)
		b := &m.terms.Budget // a plan cannot lift a bound
		b.Time, b.Tokens, b.Cost = cmp.Or(b.Time, m.recipe.Time), cmp.Or(b.Tokens, m.recipe.Tokens), cmp.Or(b.Cost, m.recipe.Cost)
	}
	if err == nil && content.Roster != "" {
		var t role.Team
		t, err = role.ParseTeam("the roster", content.Roster)
		m.terms.Roster = append(m.terms.Roster, t.Roles...)
	}
	if err == nil {
		_, err = ms.cast(ws, tx, m.recipe, m.terms)
	}
	return m, err
}

// Adopt implements crew.Adopter.
func (ms Missions) Adopt(c *action.Call, tx *store.Tx, id string, content role.Content) error {
	m, err := ms.changed(c.Ctx, c.Workspace, tx, id, content)
	if err == nil {
		tx.Edit(m.record).Set(record.Recipe, cmp.Or(content.Plan, m.record.Get(record.Recipe)))
		tx.Edit(m.record).SetJSON(record.Terms, m.terms)
	}
	return err
}
