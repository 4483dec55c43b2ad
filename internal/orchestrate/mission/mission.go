// Package mission takes a goal through judged phases. One engine serves missions, whose roles are
// played by dispatched workers, and loops, whose roles are played by hand.
package mission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// terms is what was asked of a mission, beside its recipe.
type terms struct {
	Team     string      `json:"team,omitempty"`
	Roster   []role.Role `json:"roster,omitempty"` // over the team
	To       string      `json:"to,omitempty"`
	Runner   runner.Name `json:"runner,omitempty"`
	Parallel int         `json:"parallel,omitempty"`
	ByHand   bool        `json:"by_hand,omitempty"`
	Budget   Budget      `json:"budget"`
	Roles    role.Roster `json:"roles,omitempty"` // as they were at its start
}

// Mission is a mission with all its phases.
type Mission struct {
	record.Item
	Recipe   string    `json:"recipe"`
	Goal     string    `json:"goal"`
	At       time.Time `json:"at"`
	Reason   string    `json:"reason,omitempty"` // why it stopped
	Task     string    `json:"task,omitempty"`
	Worktree string    `json:"worktree,omitempty"`
	Branch   string    `json:"branch,omitempty"`
	Spent    Spent     `json:"spent"`
	Graph    []Node    `json:"graph"`
	Phases   []Phase   `json:"phases"`           // oldest first
	Prompt   string    `json:"prompt,omitempty"` // of the phase that is to be done by hand

	record *record.Record
	recipe Recipe
	terms  terms
	lane   *worktree.Lane
	told   bool // its phases were shown as they ended
}

// Node is a phase of the recipe, and where it stands.
type Node struct {
	Name   string   `json:"name"`
	Status string   `json:"status"`
	After  []string `json:"after"`
	OnFail string   `json:"on_fail,omitempty"`
}

// Load reads a mission.
func Load(c *action.Call, tx *store.Tx, id string) (Mission, error) {
	r, err := tx.Get(id, record.Missions)
	if err != nil {
		return Mission{}, err
	}
	m := Mission{Item: r.Item(tx.Now), Goal: r.Text(), At: r.CreatedAt(), Reason: r.Get(record.Summary), Task: r.Get(record.ForTask), Phases: []Phase{}, record: r}
	m.recipe, err = parseRecipe("the recipe of mission "+record.Short(r.ID), r.Get(record.Recipe))
	phases, phasesErr := tx.Records(store.Linking(r.ID, record.ForMission).And("kind = ?", record.Phase.Name))
	if err := cmp.Or(err, phasesErr, r.Decode(record.Terms, &m.terms)); err != nil {
		return m, err
	}
	m.Recipe, m.Spent.Millis = m.recipe.Name, r.Int(record.Elapsed)
	for _, r := range phases {
		m.Phases = append(m.Phases, phaseOf(tx, r))
		m.Spent.add(m.Phases[len(m.Phases)-1].Runs...)
	}
	slices.SortStableFunc(m.Phases, func(a, b Phase) int { return a.Number - b.Number })
	for _, s := range m.recipe.Steps {
		m.Graph = append(m.Graph, Node{s.Name, cmp.Or(m.current(s.Name).Status, record.Pending), append([]string{}, s.After...), s.OnFail})
	}
	if m.Task != "" {
		m.lane, err = worktree.Of(c.Workspace, tx, m.Task)
	}
	if m.lane != nil {
		m.Worktree, m.Branch = m.lane.Dir, m.lane.Branch
	}
	return m, err
}

func load(ctx context.Context, ws *workspace.Workspace, id string) (Mission, error) {
	return action.Reading(Load)(action.Shim(ctx, ws), id)
}

// current returns the cycle of a phase that counts. It has no status if that has not begun.
func (m Mission) current(name string) Phase {
	return m.find(func(p Phase) bool { return p.Name == name && !p.Redone })
}

func (m Mission) phase(id string) Phase {
	return m.find(func(p Phase) bool { return p.ID == id })
}

func (m Mission) find(test func(Phase) bool) Phase {
	if i := slices.IndexFunc(m.Phases, test); i >= 0 {
		return m.Phases[i]
	}
	return Phase{}
}

func (m Mission) all(test func(Phase) bool) []Phase {
	return slices.DeleteFunc(slices.Clone(m.Phases), func(p Phase) bool { return !test(p) })
}

// now returns the phases that count, and have one of some statuses.
func (m Mission) now(statuses ...string) []Phase {
	return m.all(func(p Phase) bool { return !p.Redone && slices.Contains(statuses, p.Status) })
}

// chore returns the phase in which the engine has done one.
func (m Mission) chore(chore Chore) Phase {
	return m.find(func(p Phase) bool { return p.Status == record.Passed && m.recipe.step(p.Name).DoneWhen.Engine == chore })
}

// runnerOf lets no recipe take a phase out of the runner that a person has asked for.
func (m Mission) runnerOf(s Step) runner.Name { return cmp.Or(m.terms.Runner, s.Runner, runner.Local) }

// isByHand reports whether nobody is dispatched for a role.
func (m Mission) isByHand(role string) bool {
	return m.terms.ByHand && role != "" && m.terms.Roles[role].Harness == ""
}

func (m Mission) writes(s Step) bool {
	return len(s.Command) > 0 || s.Role != "" && m.terms.Roles[s.Role].IsWriter()
}

// isInPlace reports whether a phase has the mission's own worktree, which it does if nothing else can be using that.
func (m Mission) isInPlace(s Step) bool {
	return m.isByHand(s.Role) || m.runnerOf(s) != runner.Remote && m.recipe.runsAlone(s.Name) && (m.writes(s) || s.Role == "")
}

// move changes a mission's status, and its task's with it.
func (m Mission) move(tx *store.Tx, status, reason string) error {
	d := tx.Edit(m.record)
	d.Set(record.Status, status)
	d.Set(record.Summary, text.Clip(reason, 2000))
	task, err := tx.Load(m.Task)
	if task == nil || task.IsAbsent() || status == record.Completed {
		return err
	}
	to := cmp.Or(map[string]string{record.Running: record.InProgress, record.Cancelled: record.Dropped}[status], record.Blocked)
	if _, claimed := task.LiveClaim(tx.Now); !claimed && !task.IsInReview() && slices.Contains(record.Task.State(task.Standing()).Next, to) {
		tx.Edit(task).Move(to, tx.Now)
	}
	return nil
}

// Print implements term.Printer.
func (m Mission) Print(p *term.Page) {
	for _, phase := range m.Phases {
		if !m.told {
			phase.Print(p)
		}
	}
	p.Row(record.Short(m.ID), m.Status, m.Recipe+": "+m.Title)
	if !m.told {
		p.Field("reason", m.Reason)
	}
	p.Field("worktree", m.Worktree)
	p.Field("spent", m.Spent.String())
	var filed []string
	for _, phase := range m.Phases {
		for _, id := range phase.Filed {
			filed = append(filed, record.Short(id))
		}
	}
	p.Field("tasks filed", text.Some(slices.Compact(slices.Sorted(slices.Values(filed))), 10))
	changed, answered := m.all(func(p Phase) bool { return len(p.Changed) > 0 }), m.all(func(p Phase) bool { return p.Answer != "" })
	switch {
	case m.Prompt != "":
		p.Text("\n" + m.Prompt)
	case m.Status == record.Drafted:
		p.Aside("`belay mission start %s` starts it.", record.Short(m.ID))
	case m.Status == record.Completed && len(changed) > 0 && m.Worktree != "":
		p.Aside("Nothing has landed. `belay task review %s` shows the work, and `belay dispatch land` merges it once it is accepted.", record.Short(m.Task))
	case m.Status == record.Completed && len(changed) == 0 && len(answered) > 0:
		p.Text("\n" + answered[len(answered)-1].Answer)
	}
}

// Phase is one cycle of one step.
type Phase struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Status  string    `json:"status"`
	Cycle   int       `json:"cycle"`
	Attempt int       `json:"attempt"`
	Redone  bool      `json:"redone,omitempty"`
	At      time.Time `json:"at"` // of its last change
	Evidence

	record *record.Record
}

func phaseOf(tx *store.Tx, r *record.Record) Phase {
	p := Phase{ID: r.ID, Name: r.Get(record.Title), Status: r.StatusAt(tx.Now), Cycle: r.Int(record.Cycle), Attempt: r.Int(record.Attempt), Redone: r.Get(record.Redone) != "", At: r.UpdatedAt(), record: r}
	_ = r.Decode(record.Evidence, &p.Evidence) // a purge may have erased it
	return p
}

func (p Phase) isThrough() bool {
	return p.Status == record.Skipped || p.Status == record.Passed && p.Merged
}

// write stores a phase's evidence with a status, which ends any claim.
func (p Phase) write(tx *store.Tx, status string) {
	d := tx.Edit(p.record)
	d.SetJSON(record.Evidence, p.Evidence)
	d.Set(record.Status, status)
	d.Set(record.ClaimField, "")
}

// Print implements term.Printer.
func (p Phase) Print(page *term.Page) {
	name := p.Name
	if p.Cycle > 1 {
		name += " #" + strconv.Itoa(p.Cycle)
	}
	var said []string
	for _, proof := range p.Proofs {
		said = append(said, text.Clip(text.Line(proof.Detail), 100))
	}
	if p.Status == record.Waiting {
		said = []string{p.waitsFor()}
	}
	page.Row(fmt.Sprintf("%-12s", name), p.Status, cmp.Or(text.Clip(p.Why, 400), strings.Join(said, "; ")))
}

func (p Phase) waitsFor() string {
	return map[awaited]string{
		leave: "for a person to approve this risky step: request " + record.Short(p.Request), signOff: "for a person to approve its result: request " + record.Short(p.Request),
		handwork: "for you to do it", ruling: "for a verdict",
	}[p.Awaits]
}
