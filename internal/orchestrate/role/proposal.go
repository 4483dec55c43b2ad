package role

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Content is what is proposed: one of these.
type Content struct {
	Plan   string `json:"plan,omitempty"`   // a recipe
	Roster string `json:"roster,omitempty"` // a team
	Role   *Role  `json:"role,omitempty"`
	Skill  []File `json:"skill,omitempty"`
}

// Adopter applies a plan or a roster to a mission, or says why it cannot.
type Adopter func(c *action.Call, tx *store.Tx, mission string, content Content) error

// Proposal is a change that waits for a person.
type Proposal struct {
	record.Item
	From     string    `json:"from"`
	At       time.Time `json:"at"`
	Mission  string    `json:"mission,omitempty"`
	Why      string    `json:"why,omitempty"`
	Approver string    `json:"approver,omitempty"`
	Reason   string    `json:"reason,omitempty"` // for a refusal
	Content  *Content  `json:"content,omitempty"`
}

// Print implements term.Printer.
func (pr Proposal) Print(p *term.Page) {
	p.Row(record.Short(pr.ID), pr.Status, strings.TrimSuffix(pr.From+" proposes "+pr.Title+": "+cmp.Or(pr.Reason, pr.Why), ": "))
	if pr.Content != nil {
		p.Text(pr.Content.String())
	}
}

func (c Content) String() string {
	said := c.Plan + c.Roster
	if c.Role != nil {
		data, _ := json.MarshalIndent(c.Role, "", "  ") // text always encodes
		said += string(data)
	}
	for _, f := range c.Skill {
		said += fmt.Sprintf("%s:\n%s\n", f.Path, f.Text)
	}
	return said
}

// ProposalOf reads a proposal, with its content.
func ProposalOf(tx *store.Tx, r *record.Record) Proposal {
	pr := Proposal{r.Item(tx.Now), r.AuthorName(), r.CreatedAt(), r.Get(record.ForMission), r.Get(record.Body), r.Get(record.Approver), r.Get(record.Reason), &Content{}}
	_ = r.Decode(record.Content, pr.Content) // a purge may have erased it
	return pr
}

// Propose files a proposal. Only a plan and a roster have a mission.
func Propose(tx *store.Tx, title, why, mission string, content Content) (Proposal, error) {
	d := tx.Create(record.Proposal)
	d.Set(record.Title, title)
	d.Set(record.Body, why)
	d.Set(record.ForMission, mission)
	d.SetJSON(record.Content, content)
	return saved(tx, d)
}

func saved(tx *store.Tx, d *record.Draft) (Proposal, error) {
	r, err := tx.Saved(d)
	if err != nil {
		return Proposal{}, err
	}
	pr := ProposalOf(tx, r)
	pr.Content = nil
	return pr, nil
}

func proposeSkill(c *action.Call, tx *store.Tx, in addSkillInput) (Proposal, error) {
	s, err := in.read(c.Origin, c.Console)
	if err != nil {
		return Proposal{}, err
	}
	pr, err := Propose(tx, "the skill "+s.Name, in.Reason, "", Content{Skill: s.Files})
	if err != nil || !adoptsAtOnce(c.Repo) {
		return pr, err
	}
	own, err := ownSkills(c.Workspace, tx)
	switch _, isShipped := shippedSkills()[s.Name]; {
	case err != nil:
		return pr, err
	case isShipped:
		c.Warn("it has the name of a shipped skill, so it waits for a person")
	case slices.ContainsFunc(own, func(name string) bool { return strings.EqualFold(name, s.Name) }):
		c.Warn("it would change your own role, so it waits for a person")
	default:
		r, err := tx.Load(pr.ID)
		if _, keepErr := keep(tx, s, "", "proposed by "+c.Caller.Name); cmp.Or(err, keepErr) != nil {
			return pr, cmp.Or(err, keepErr)
		}
		tx.Edit(r).Set(record.Status, record.Accepted)
		return saved(tx, tx.Edit(r))
	}
	return pr, nil
}

// adoptsAtOnce goes by the main worktree's settings, since an agent can edit those of its own.
func adoptsAtOnce(repo git.Repo) bool {
	main, found := repo.Sibling(git.MainWorktree)
	settings, err := config.Load(main)
	return found && err == nil && settings.Mission.AutoAdopt
}

// ownSkills lists the skills of the role that the caller plays, as its mission and the project have it.
func ownSkills(ws *workspace.Workspace, tx *store.Tx) ([]string, error) {
	if ws.Caller.Role == "" {
		return nil, nil
	}
	all, err := Roles(ws, tx, "")
	return slices.Concat(ws.Caller.Skills, all[ws.Caller.Role].Skills), err
}

type proposeRoleInput struct {
	Role
	Reason string `json:"reason" is:"line" doc:"Why"`
}

func (cr Crew) proposeRole(c *action.Call, tx *store.Tx, in proposeRoleInput) (Proposal, error) {
	r, err := cr.changed(c.Workspace, tx, in.Role)
	if err != nil {
		return Proposal{}, err
	}
	return Propose(tx, "the role "+r.Name, in.Reason, "", Content{Role: &in.Role})
}

type listProposalsInput struct {
	All bool `json:"all" doc:"Also those that are decided"`
	action.Paging
}

func listProposals(_ *action.Call, tx *store.Tx, in listProposalsInput) (action.List[Proposal], error) {
	q := store.Of(record.Proposal, record.Waiting)
	if in.All {
		q = store.Of(record.Proposal)
	}
	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (Proposal, error) {
		pr := ProposalOf(tx, r)
		pr.Content = nil
		return pr, nil
	})
}

type proposalInput struct {
	ID string `json:"id" is:"required word" doc:"The proposal"`
}

func showProposal(_ *action.Call, tx *store.Tx, in proposalInput) (Proposal, error) {
	r, err := tx.Get(in.ID, record.Proposals)
	if err != nil {
		return Proposal{}, err
	}
	return ProposalOf(tx, r), nil
}

// decide settles a proposal once, and tells whoever made it.
func (in proposalInput) decide(tx *store.Tx, status, reason string, apply func(Proposal, *record.Draft) error) (Proposal, error) {
	r, err := tx.Get(in.ID, record.Proposals)
	if err != nil {
		return Proposal{}, err
	} else if r.Standing() != record.Waiting && !r.Conflicted {
		return Proposal{}, fault.New(fault.Conflict, "proposal %s was already %s", r.Item(tx.Now), r.Standing())
	}
	if err := apply(ProposalOf(tx, r), tx.Edit(r)); err != nil {
		return Proposal{}, err
	}
	d := tx.Edit(r)
	d.Set(record.Status, status)
	d.Set(record.Reason, reason)
	mail.Post(tx, mail.Letter{To: r.AuthorName(), Body: strings.TrimSpace(fmt.Sprintf("Your proposal %s was %s. %s", r.Item(tx.Now), status, reason))})
	return saved(tx, d)
}

func (cr Crew) approve(c *action.Call, tx *store.Tx, in proposalInput) (Proposal, error) {
	return in.decide(tx, record.Accepted, "", func(pr Proposal, d *record.Draft) (err error) {
		switch d.Set(record.Approver, c.Caller.Name); {
		case pr.Mission != "":
			return cr.Adopt(c, tx, pr.Mission, *pr.Content)
		case pr.Content.Role != nil:
			_, err = cr.keepRole(c.Workspace, tx, *pr.Content.Role)
			return err
		}
		s, err := skillOf(pr.Content.Skill)
		if err == nil {
			_, err = keep(tx, s, c.Caller.Name, "proposed by "+pr.From)
		}
		return err
	})
}

type rejectInput struct {
	proposalInput
	Reason string `json:"reason" is:"required line" doc:"Why not; it goes to whoever proposed it"`
}

func reject(_ *action.Call, tx *store.Tx, in rejectInput) (Proposal, error) {
	return in.decide(tx, record.Rejected, in.Reason, func(Proposal, *record.Draft) error { return nil })
}
