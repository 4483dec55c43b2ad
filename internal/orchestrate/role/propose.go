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
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Proposal is a change that waits for a person. The package proposal has it decided.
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

// Content is what is proposed: a plan or a roster or both, or else a role, or else a skill.
type Content struct {
	Plan   string `json:"plan,omitempty"`   // a recipe
	Roster string `json:"roster,omitempty"` // a team
	Role   *Role  `json:"role,omitempty"`
	Skill  []File `json:"skill,omitempty"`
}

// Print implements term.Printer.
func (pr Proposal) Print(p *term.Page) {
	line := pr.From + " proposes " + pr.Title + ": " + cmp.Or(pr.Reason, pr.Why)
	p.Row(record.Short(pr.ID), pr.Status, strings.TrimSuffix(line, ": "))
	if pr.Content != nil {
		p.Text(pr.Content.String())
	}
}

func (c Content) String() string {
	var b strings.Builder
	b.WriteString(c.Plan)
	b.WriteString(c.Roster)
	if c.Role != nil {
		data, _ := json.MarshalIndent(c.Role, "", "  ") // text always encodes
		b.Write(data)
	}
	for _, f := range c.Skill {
		if f.Base64 != "" {
			fmt.Fprintf(&b, "%s: about %d bytes that are not text\n", f.Path, f.size())
			continue
		}
		fmt.Fprintf(&b, "%s:\n%s\n", f.Path, f.Text)
	}
	return b.String()
}

// ProposalOf reads a proposal, without its content.
func ProposalOf(tx *store.Tx, r *record.Record) Proposal {
	return Proposal{
		Item:     r.Item(tx.Now),
		From:     r.AuthorName(),
		At:       r.CreatedAt(),
		Mission:  r.Get(record.ForMission),
		Why:      r.Get(record.Body),
		Approver: r.Get(record.Approver),
		Reason:   r.Get(record.Reason),
	}
}

// ContentOf reads what a proposal holds.
func ContentOf(r *record.Record) Content {
	var content Content
	_ = r.Decode(record.Content, &content) // a purge may have erased it
	return content
}

// Propose files a proposal. Only a plan and a roster have a mission.
func Propose(tx *store.Tx, title, why, missionID string, content Content) (Proposal, error) {
	d := tx.Create(record.Proposal)
	d.Set(record.Title, title)
	d.Set(record.Body, why)
	d.Set(record.ForMission, missionID)
	d.SetJSON(record.Content, content)
	return SaveProposal(tx, d)
}

// SaveProposal writes a proposal's draft, and returns the proposal as it then is.
func SaveProposal(tx *store.Tx, d *record.Draft) (Proposal, error) {
	r, err := tx.Saved(d)
	if err != nil {
		return Proposal{}, err
	}
	return ProposalOf(tx, r), nil
}

// Adopt puts a proposed role or skill in force, with the caller as its approver.
func Adopt(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, from string, content Content) error {
	if content.Role != nil {
		_, err := saveRole(ws, tx, tools, *content.Role)
		return err
	}

	s, err := parseSkill(content.Skill)
	if err != nil {
		return err
	}
	_, err = saveSkill(ws.Console, tx, s, ws.Caller.Name, "proposed by "+from)
	return err
}

type proposeRoleInput struct {
	Role
	Reason string `json:"reason" is:"line" doc:"Why"`
}

func proposeRole(c *action.Call, tx *store.Tx, in proposeRoleInput) (Proposal, error) {
	r, err := roleAfter(c.Workspace, tx, c.Catalogue, in.Role)
	if err != nil {
		return Proposal{}, err
	}
	return Propose(tx, "the role "+r.Name, in.Reason, "", Content{Role: &in.Role})
}

func proposeSkill(c *action.Call, tx *store.Tx, in addSkillInput) (Proposal, error) {
	s, err := in.read(c.Origin, c.Console)
	if err != nil {
		return Proposal{}, err
	}
	pr, err := Propose(tx, "the skill "+s.Name, in.Reason, "", Content{Skill: s.Files})
	if err != nil {
		return Proposal{}, err
	}
	if !adoptsAutomatically(c.Repo) {
		return pr, nil
	}

	why, err := whyItWaits(c.Workspace, tx, s.Name)
	if err != nil {
		return Proposal{}, err
	}
	if why != "" {
		c.Warn("%s, so it waits for a person", why)
		return pr, nil
	}

	r, err := tx.Load(pr.ID)
	if err != nil {
		return Proposal{}, err
	}
	if _, err := saveSkill(c.Console, tx, s, "", "proposed by "+c.Caller.Name); err != nil {
		return Proposal{}, err
	}
	d := tx.Edit(r)
	d.Set(record.Status, record.Accepted)
	return SaveProposal(tx, d)
}

// adoptsAutomatically goes by the main worktree's settings, since an agent can edit those of its own.
func adoptsAutomatically(repo git.Repo) bool {
	main, found := repo.Sibling(git.MainWorktree)
	if !found {
		return false
	}
	settings, err := config.Load(main)
	return err == nil && settings.Mission.AutoAdopt
}

// whyItWaits says why the caller's version of a skill is never adopted automatically, or returns "".
func whyItWaits(ws *workspace.Workspace, tx *store.Tx, skill string) (string, error) {
	own, err := ownSkills(ws, tx)
	if err != nil {
		return "", err
	}

	if _, isShipped := shippedSkills()[skill]; isShipped {
		return "it has the name of a shipped skill", nil
	}
	if slices.ContainsFunc(own, func(name string) bool { return strings.EqualFold(name, skill) }) {
		return "it would change your own role", nil
	}
	return "", nil
}

// ownSkills lists the skills of the role that the caller plays, as its mission and the project have it.
func ownSkills(ws *workspace.Workspace, tx *store.Tx) ([]string, error) {
	if ws.Caller.Role == "" {
		return nil, nil
	}

	all, err := Roles(ws, tx, "")
	if err != nil {
		return nil, err
	}
	return slices.Concat(ws.Caller.Skills, all[ws.Caller.Role].Skills), nil
}
