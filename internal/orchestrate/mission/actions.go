package mission

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Missions is this package with the gate that work is handed in through, and the crew that does it.
type Missions struct {
	Crew role.Crew
}

// Actions returns the actions of missions and loops.
func (ms Missions) Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary, help string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Help: help, Category: action.Team, Tier: action.Standard, Effect: effect, Args: args}
	}
	return []*action.Action{
		action.Define(spec("mission.run", action.Adds, "Take a goal through a recipe's phases, in a worktree of its own.",
			"It stays in the foreground, fails unless the mission completes, and lands nothing.", "recipe", "goal"), ms.run),
		action.Define(spec("mission.resume", action.Replaces, "Continue a mission that was killed, is blocked or has failed. No finished phase is repeated.", "", "id"),
			ms.goOn(record.Running, record.Blocked, record.Failed)),
		action.Define(spec("mission.draft", action.Adds, "Write a mission down without starting it, so that a plan or a roster can be proposed.", "", "recipe", "goal"), action.Writing(ms.draft)),
		action.Define(spec("mission.propose", action.Adds, "Propose a plan or a roster for a draft. It waits for a person.", "", "id"), action.Writing(ms.propose)),
		action.Define(spec("mission.start", action.Replaces, "Run a draft.", "", "id"), ms.goOn(record.Drafted)),
		action.Define(spec("mission.list", action.Reads, "List missions and loops, newest first.", ""), action.Reading(list)),
		action.Define(spec("mission.show", action.Reads, "Show a mission's phases, with their evidence.", "", "id"), watch),
		action.Define(spec("mission.cancel", action.Replaces, "Stop a mission or a loop for good. Its work stays in its worktree.", "", "id", "reason"), ms.cancel),
		action.Define(spec("mission.preflight", action.Reads, "Say what each runner lacks on this machine, and what that prevents.", "", "runner"), preflight),
		action.Define(spec("loop.open", action.Adds, "Open a recipe to be stepped through by hand.", "A role that has a worker, by --cast or a team, is still dispatched.", "recipe", "goal"), ms.openLoop),
		action.Define(spec("loop.step", action.Replaces, "Hand in the phase that you have done. It is judged, and you get the next.", "", "id"), ms.step),
		action.Define(spec("loop.judge", action.Replaces, "Give the verdict on a phase that someone else has done.", "", "id", "verdict"), ms.rule),
		action.Define(spec("recipe.list", action.Reads, "List the recipes: the project's own, and the shipped ones.", ""), listRecipes),
		action.Define(spec("recipe.show", action.Reads, "Check a recipe and all the names in it, and print it.", "", "recipe"), action.Reading(ms.showRecipe)),
		action.Define(spec("skill.usage", action.Reads, "Report from the logs whether each run's skills were triggered, followed and kept in bounds.", "", "name"), action.Reading(usage)),
	}
}

// Worker returns the command that serves remote missions.
func (ms Missions) Worker() *action.Action {
	return action.Define(action.Spec{
		Name: "worker", Category: action.Setup, Effect: action.Adds, Summary: "Run the phases of remote missions on this machine.",
		Help: "The store must be on PostgreSQL. Work comes and goes through the git remote.",
	}, ms.serve)
}

// show adds the prompt of the phase that waits to be done or judged by hand.
func show(c *action.Call, tx *store.Tx, in missionInput) (Mission, error) {
	m, err := Load(c, tx, in.ID)
	p := m.find(func(p Phase) bool { return p.Status == record.Waiting && (p.Awaits == handwork || p.Awaits == ruling) })
	if err != nil || p.ID == "" || m.Status != record.Running {
		return m, err
	}
	s := m.recipe.step(p.Name)
	role := m.terms.Roles[map[awaited]string{handwork: s.Role, ruling: s.DoneWhen.Judge}[p.Awaits]]
	skills, err := skillsOf(c, tx, role)
	if err == nil {
		m.Prompt, err = prompt{m: m, phase: p, role: role, judges: p.Awaits == ruling, skills: skills}.write(c.Ctx, c.Workspace, tx)
	}
	return m, err
}

// watch says so if a mission that reads as running has no engine.
func watch(c *action.Call, in missionInput) (Mission, error) {
	m, err := action.Reading(show)(c, in)
	if err == nil && m.Status == record.Running && !m.terms.ByHand && m.record.Get(record.Clone) == c.Clone && isOrphan(c.Ctx, c.Workspace, m.ID) {
		c.Warn("mission %s has lost its engine; `belay mission resume %[1]s` continues it", record.Short(m.ID))
	}
	return m, err
}

type listed struct {
	record.Item
	Recipe string    `json:"recipe"`
	At     time.Time `json:"at"`
	Spent  Spent     `json:"spent"`
}

func (l listed) Print(p *term.Page) { p.Row(record.Short(l.ID), l.Status, l.Recipe+": "+l.Title) }

func list(c *action.Call, tx *store.Tx, in action.Paging) (action.List[listed], error) {
	q := store.Of(record.Mission)
	q.Order = "born DESC"
	return action.ListRecords(tx, q, in, func(r *record.Record) (listed, error) {
		m, err := Load(c, tx, r.ID)
		if err != nil {
			c.Warn("%v", err)
		}
		return listed{m.Item, m.Recipe, m.At, m.Spent}, nil
	})
}

type shownRecipe struct {
	Name        string   `json:"name"`
	Origin      string   `json:"origin"`
	Description string   `json:"description"`
	Phases      []string `json:"phases"`
	Roles       []string `json:"roles"`
	Fault       string   `json:"fault,omitempty"`
	Source      string   `json:"source,omitempty"`
}

func describe(e role.Entry, r Recipe) shownRecipe {
	return shownRecipe{Name: e.Name, Origin: e.Origin, Description: r.Description, Phases: r.names(func(Step) bool { return true }), Roles: r.roles()}
}

func (s shownRecipe) Print(p *term.Page) {
	if s.Source != "" {
		p.Text(s.Source)
	} else {
		p.Row(fmt.Sprintf("%-16s", s.Name), map[bool]string{true: role.Shipped, false: "project"}[s.Origin == role.Shipped], cmp.Or(s.Fault, s.Description, strings.Join(s.Phases, ", ")))
	}
}

func listRecipes(c *action.Call, in action.Paging) (action.List[shownRecipe], error) {
	var all []shownRecipe
	for _, e := range recipes().All(c.Repo, c.Console) {
		r, _, err := readRecipe(e)
		if all = append(all, describe(e, r)); err != nil {
			all[len(all)-1].Fault = err.Error()
		}
	}
	return action.PageOf(all, in), nil
}

type recipeInput struct {
	Recipe string `json:"recipe" is:"required line" doc:"A recipe's name, or its file"`
	Team   string `json:"team" is:"line" doc:"The team to check it with. Default: its own"`
}

func (ms Missions) showRecipe(c *action.Call, tx *store.Tx, in recipeInput) (out shownRecipe, err error) {
	r, source, err := findRecipe(c.Workspace, in.Recipe)
	if err == nil {
		_, err = ms.cast(c.Workspace, tx, r, terms{Team: in.Team})
	}
	e, _ := recipes().Find(c.Workspace, in.Recipe) // it may go by the name inside it
	out = describe(e, r)
	out.Name, out.Source = r.Name, source
	return out, err
}
