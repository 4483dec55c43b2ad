package mission

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Mission is a mission with all its phases.
type Mission struct {
	record.Item
	Recipe   string       `json:"recipe"`
	Goal     string       `json:"goal"`
	At       time.Time    `json:"at"`
	Reason   string       `json:"reason,omitempty"` // why it stopped, or what a completed one leaves behind
	Task     string       `json:"task,omitempty"`
	Worktree string       `json:"worktree,omitempty"`
	Branch   string       `json:"branch,omitempty"`
	Spent    budget.Spent `json:"spent"`
	Graph    []Node       `json:"graph"`
	Phases   []Phase      `json:"phases"`           // oldest first
	Prompt   string       `json:"prompt,omitempty"` // of the phase that is to be done by hand
	Next     string       `json:"next,omitempty"`   // how one that has stopped short, or is a draft, goes on

	record      *record.Record
	recipe      Recipe
	terms       terms
	lane        *worktree.Lane
	wasStreamed bool // its phases were shown as they ended
}

// Node is a step of the recipe, and where it stands.
type Node struct {
	Name    string   `json:"name"`
	Status  string   `json:"status"`
	After   []string `json:"after"`
	OnFail  string   `json:"on_fail,omitempty"`
	Task    string   `json:"task"`
	Role    string   `json:"role,omitempty"`
	Command string   `json:"command,omitempty"` // that does it, in place of a role
	Risky   bool     `json:"risky,omitempty"`
}

// terms is what was asked of a mission, beside its recipe.
type terms struct {
	Team     string        `json:"team,omitempty"`
	Roster   []role.Role   `json:"roster,omitempty"` // over the team
	To       string        `json:"to,omitempty"`
	Runner   runner.Name   `json:"runner,omitempty"`
	Parallel int           `json:"parallel,omitempty"`
	ByHand   bool          `json:"by_hand,omitempty"`
	Budget   budget.Budget `json:"budget"`
	Roles    role.Roster   `json:"roles,omitempty"` // as they were at its start
}

// load reads a mission from a snapshot of its own.
func load(ctx context.Context, ws *workspace.Workspace, id string) (Mission, error) {
	var m Mission
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		m, err = read(ws, tx, id)
		return err
	})
	return m, err
}

// readSaved reads a mission with all that the transaction has changed.
func readSaved(ws *workspace.Workspace, tx *store.Tx, id string) (Mission, error) {
	if err := tx.Seal(); err != nil {
		return Mission{}, err
	}
	return read(ws, tx, id)
}

// read reads a mission. Of one that is damaged, it also returns what it could read.
func read(ws *workspace.Workspace, tx *store.Tx, id string) (Mission, error) {
	r, err := find(tx, id)
	if err != nil {
		return Mission{}, err
	}
	m := Mission{
		Item:   r.Item(tx.Now),
		Goal:   r.Text(),
		At:     r.CreatedAt(),
		Reason: r.Get(record.Summary),
		Task:   r.Get(record.ForTask),
		record: r,
	}

	m.recipe, err = parseRecipe("the recipe of mission "+record.Short(r.ID), r.Get(record.Recipe))
	if err != nil {
		return m, err
	}
	if err := r.Decode(record.Terms, &m.terms); err != nil {
		return m, err
	}
	m.Phases, err = readPhases(tx, r.ID)
	if err != nil {
		return m, err
	}

	if err := m.addUnbookedRuns(ws, tx); err != nil {
		return m, err
	}

	m.Recipe = m.recipe.Name
	m.Graph = m.graph()
	m.Spent.Millis = r.Int(record.Elapsed)
	for _, p := range m.Phases {
		addRuns(&m.Spent, p.Runs...)
	}
	if m.Task == "" {
		return m, nil // it is a draft
	}

	m.lane, err = worktree.Of(ws, tx, m.Task)
	if err != nil || m.lane == nil {
		return m, err
	}
	m.Worktree = m.lane.Dir
	m.Branch = m.lane.Branch
	return m, nil
}

func (m Mission) graph() []Node {
	nodes := []Node{}
	for _, s := range m.recipe.Steps {
		nodes = append(nodes, Node{
			Name:    s.Name,
			Status:  cmp.Or(m.current(s.Name).Status, record.Pending),
			After:   append([]string{}, s.After...),
			OnFail:  s.OnFail,
			Task:    s.Task,
			Role:    s.Role,
			Command: guard.Spell(s.Command),
			Risky:   s.Risky,
		})
	}
	return nodes
}

// find returns the oldest phase that passes a test.
func (m Mission) find(test func(Phase) bool) (Phase, bool) {
	for _, p := range m.Phases {
		if test(p) {
			return p, true
		}
	}
	return Phase{}, false
}

func (m Mission) hasPhase(test func(Phase) bool) bool { return slices.ContainsFunc(m.Phases, test) }

// phase returns the phase of an id, or the zero Phase.
func (m Mission) phase(id string) Phase {
	p, _ := m.find(func(p Phase) bool { return p.ID == id })
	return p
}

// current returns the cycle of a step that counts, or the zero Phase if that has not begun.
func (m Mission) current(name string) Phase {
	p, _ := m.find(func(p Phase) bool { return p.Name == name && !p.Redone })
	return p
}

// withStatus returns the phases that count, and have one of some statuses.
func (m Mission) withStatus(statuses ...string) []Phase {
	var phases []Phase
	for _, p := range m.Phases {
		if !p.Redone && slices.Contains(statuses, p.Status) {
			phases = append(phases, p)
		}
	}
	return phases
}

// chore returns the phase in which the engine has done one, or the zero Phase.
func (m Mission) chore(chore Chore) Phase {
	p, _ := m.find(func(p Phase) bool { return p.Status == record.Passed && m.stepOf(p).DoneWhen.Engine == chore })
	return p
}

func (m Mission) stepOf(p Phase) Step { return m.recipe.step(p.Name) }

// runnerOf lets no recipe take a step out of the runner that a person has asked for.
func (m Mission) runnerOf(s Step) runner.Name { return cmp.Or(m.terms.Runner, s.Runner, runner.Local) }

func (m Mission) isRemote(s Step) bool { return m.runnerOf(s) == runner.Remote }

// isByHand reports whether nobody is dispatched for a role.
func (m Mission) isByHand(roleName string) bool {
	return m.terms.ByHand && roleName != "" && m.terms.Roles[roleName].Harness == ""
}

// writes reports whether what a step changes is kept.
func (m Mission) writes(s Step) bool {
	if s.Role != "" {
		return m.terms.Roles[s.Role].IsWriter()
	}
	return len(s.Command) > 0
}

// isInPlace reports whether a step gets the mission's own worktree, which it does if nothing else can be using that.
func (m Mission) isInPlace(s Step) bool {
	if m.isByHand(s.Role) {
		return true
	}

	onlyReads := s.Role != "" && !m.writes(s)
	return !onlyReads && !m.isRemote(s) && m.recipe.runsAlone(s.Name)
}

// move changes a mission's status, and its task's with it.
func (m Mission) move(tx *store.Tx, status, reason string) error {
	d := tx.Edit(m.record)
	d.Set(record.Status, status)
	d.Set(record.Summary, text.Abridge(reason, 2000))
	if status == record.Completed {
		return nil // its task is handed in
	}

	t, err := tx.Load(m.Task)
	if err != nil {
		return err
	}
	if t == nil || t.IsAbsent() || t.IsInReview() {
		return nil
	}

	to := taskStatusFor(status)
	_, isClaimed := t.LiveClaim(tx.Now)
	if !isClaimed && slices.Contains(record.Task.State(t.Standing()).Next, to) {
		tx.Edit(t).Move(to, tx.Now)
	}
	return nil
}

func taskStatusFor(missionStatus string) string {
	switch missionStatus {
	case record.Running:
		return record.InProgress
	case record.Cancelled:
		return record.Dropped
	default:
		return record.Blocked
	}
}
