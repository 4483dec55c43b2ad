// Package proposal has a person decide what agents propose: a plan or a roster for a mission, a role, or a skill.
package proposal

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Actions returns the actions on proposals.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "proposal.list",
			Summary:  "List the plans, rosters, roles and skills that wait for a person.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name:     "proposal.show",
			Summary:  "Show all that a proposal holds.",
			Category: action.Team,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(show)),
		action.Define(action.Spec{
			Name:       "proposal.approve",
			Summary:    "Approve a proposal, once. For people only.",
			Category:   action.Team,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(approve)),
		action.Define(action.Spec{
			Name:       "proposal.reject",
			Summary:    "Refuse a proposal, and say why. For people only.",
			Category:   action.Team,
			Tier:       action.Standard,
			Effect:     action.Replaces,
			Args:       []string{"id", "reason"},
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(reject)),
	}
}

type listInput struct {
	All bool `json:"all" doc:"Also those that are decided"`
	action.Paging
}

func list(_ *action.Call, tx *store.Tx, in listInput) (action.List[role.Proposal], error) {
	q := store.Of(record.Proposal, record.Waiting)
	if in.All {
		q = store.Of(record.Proposal)
	}
	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (role.Proposal, error) {
		return role.ProposalOf(tx, r), nil
	})
}

type proposalInput struct {
	ID string `json:"id" is:"required word" doc:"The proposal"`
}

func show(_ *action.Call, tx *store.Tx, in proposalInput) (role.Proposal, error) {
	r, err := tx.Get(in.ID, record.Proposals)
	if err != nil {
		return role.Proposal{}, err
	}

	pr := role.ProposalOf(tx, r)
	pr.Content = new(role.ContentOf(r))
	return pr, nil
}

type decideInput struct {
	proposalInput
	action.Seen
}

func approve(c *action.Call, tx *store.Tx, in decideInput) (role.Proposal, error) {
	r, err := findUndecided(tx, in.ID)
	if err != nil {
		return role.Proposal{}, err
	}
	if err := in.CheckUnchanged(r); err != nil {
		return role.Proposal{}, err
	}

	tx.Edit(r).Set(record.Approver, c.Caller.Name)
	if err := adopt(c.Workspace, tx, c.Catalogue, r); err != nil {
		return role.Proposal{}, err
	}
	return decide(tx, r, record.Accepted, "")
}

func adopt(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, r *record.Record) error {
	content := role.ContentOf(r)
	if missionID := r.Get(record.ForMission); missionID != "" {
		return mission.Adopt(ws, tx, tools, missionID, content)
	}
	return role.Adopt(ws, tx, tools, r.AuthorName(), content)
}

type rejectInput struct {
	decideInput
	Reason string `json:"reason" is:"required line" doc:"Why not; it goes to whoever proposed it"`
}

func reject(_ *action.Call, tx *store.Tx, in rejectInput) (role.Proposal, error) {
	r, err := findUndecided(tx, in.ID)
	if err != nil {
		return role.Proposal{}, err
	}
	if err := in.CheckUnchanged(r); err != nil {
		return role.Proposal{}, err
	}
	return decide(tx, r, record.Rejected, in.Reason)
}

// findUndecided refuses a proposal that is decided, unless two clones have decided it differently.
func findUndecided(tx *store.Tx, name string) (*record.Record, error) {
	r, err := tx.Get(name, record.Proposals)
	if err != nil {
		return nil, err
	}
	if r.Standing() != record.Waiting && !r.Conflicted {
		return nil, fault.New(fault.Conflict, "proposal %s was already %s", r.Item(tx.Now), r.Standing())
	}
	return r, nil
}

// decide gives a proposal its last status, and tells whoever made it.
func decide(tx *store.Tx, r *record.Record, status, reason string) (role.Proposal, error) {
	d := tx.Edit(r)
	d.Set(record.Status, status)
	d.Set(record.Reason, reason)

	body := fmt.Sprintf("Your proposal %s was %s. %s", r.Item(tx.Now), status, reason)
	mail.Post(tx, mail.Letter{To: r.AuthorName(), Body: strings.TrimSpace(body)})
	return role.SaveProposal(tx, d)
}
