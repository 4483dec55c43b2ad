package mission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// cast returns the roles that a mission needs, and refuses any name in them that leads nowhere.
// The rest of the team serves other recipes, so its faults only get a warning.
func (ms Missions) cast(ws *workspace.Workspace, tx *store.Tx, r Recipe, t terms) (role.Roster, error) {
	all, err := role.Roles(ws, tx, cmp.Or(t.Team, r.Team))
	skills, skillsErr := role.Skills(tx)
	if err := cmp.Or(err, skillsErr); err != nil {
		return nil, err
	}
	all.Apply(t.Roster...)
	var issues fault.Issues
	needed := role.Roster{}
	for _, name := range r.roles() {
		role, missing := all.Get(name)
		if missing != nil {
			issues.Add("role", "%v", missing)
			continue
		}
		role.Harness = cmp.Or(role.Harness, t.To)
		needed[name] = role
	}
	var unused fault.Issues
	for _, name := range all.Names() {
		faults := &issues
		_, used := needed[name]
		if !used && !slices.ContainsFunc(t.Roster, func(own role.Role) bool { return strings.EqualFold(own.Name, name) }) {
			faults = &unused
		}
		if !used && all[name].Prompt == "" {
			faults.Add("role "+name, "has no prompt, and the recipe has no such role%s", text.Suggest(name, r.roles()))
		}
		ms.Crew.Check(all[name], skills, faults)
	}
	if err := unused.Err(); err != nil {
		ws.Warn("the team has faults that this recipe does not meet: %v", err)
	}
	for i, s := range r.Steps {
		if s.Role != "" && !needed[s.Role].IsWriter() && (s.DoneWhen.isGated() || s.DoneWhen.Engine == improved) {
			issues.Add(fmt.Sprintf("phase[%d]", i), "could never pass, since the %s only reads", s.Role)
		}
	}
	return needed, role.Faulty("the recipe "+r.Name, issues)
}

// checkSteps refuses steps that this machine must not run, or cannot. They run in their own runners unless one is given.
func (ms Missions) checkSteps(ctx context.Context, ws *workspace.Workspace, m Mission, steps []Step, given runner.Name) error {
	programs, checked := Recipe{Name: m.recipe.Name, Steps: steps}.programs(), map[runner.Name]bool{}
	for _, s := range steps {
		for _, name := range []config.ProjectCommand{s.DoneWhen.Run, map[Chore]config.ProjectCommand{scan: "scan", baseline: "benchmark", improved: "benchmark"}[s.DoneWhen.Engine]} {
			if command := ws.Config.Mission.Command(name); len(command) > 0 {
				programs = append(programs, config.Program{Name: string(name), Command: command})
			} else if name != "" && (name != "scan" || s.DoneWhen.Run == name) {
				return fault.New(fault.Invalid, "the phase %s runs the project's %s command, and there is none", s.Name, name).
					WithHint("Add it to %s, as %s = [\"make\", \"%[2]s\"] under [mission], and run `belay trust`.", config.Path, name)
			}
		}
	}
	for _, p := range programs {
		if !guard.Trusted(ws.Repo, p) {
			return fault.New(fault.Refused, "the command %s of %s is not trusted", guard.Spell(p.Command), p.Name).
				WithHint("A person approves it with `belay trust`, and for a recipe outside .belay/recipes with `belay trust --recipe FILE`.")
		}
	}
	for _, s := range steps {
		where := cmp.Or(given, m.runnerOf(s))
		if !checked[where] {
			if err := checkRunner(ctx, ws, where); err != nil {
				return err
			}
		}
		if checked[where] = true; where != runner.Remote {
			if err := cmp.Or(checkPlayer(ws.Repo, ws.Config, m, s.Role, false, where), checkPlayer(ws.Repo, ws.Config, m, s.DoneWhen.Judge, true, where)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPlayer(repo git.Repo, cfg config.Config, m Mission, role string, judges bool, where runner.Name) error {
	if role == "" || m.isByHand(role) {
		return nil
	}
	w, err := player(repo, cfg, m.terms.Roles[role], judges)
	switch _, priced := cfg.PriceOf(modelOf(w)); {
	case err != nil:
		return err
	case (where == runner.Local || where == runner.Sandbox) && !w.IsInstalled():
		return fault.New(fault.NotFound, "the %s is played by %s, which is not on PATH", role, w.Name).WithHint("Install it, or name another with --cast %s=WORKER.", role)
	case !priced && m.terms.Budget.Cost != "":
		return fault.New(fault.Invalid, "a budget of cost needs a price for %s, which plays the %s", modelOf(w), role).WithHint("Add a [[price]] to %s.", config.Path)
	}
	return nil
}

func checkRunner(ctx context.Context, ws *workspace.Workspace, name runner.Name) error {
	s, err := inspect(ctx, ws, name)
	for _, lack := range s.Lacks {
		if lack.Fatal {
			return fault.New(fault.NotFound, "the runner %s lacks %s", name, lack.What).WithHint("`belay mission preflight` says what each runner needs.")
		}
	}
	return err
}

// Standing is what a runner lacks on this machine.
type Standing struct {
	Runner runner.Name   `json:"runner"`
	Ready  bool          `json:"ready"`
	Lacks  []runner.Lack `json:"lacks"`
}

// Print implements term.Printer.
func (s Standing) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%-9s", s.Runner), map[bool]string{true: "ready", false: "not ready"}[s.Ready], "")
	for _, lack := range s.Lacks {
		p.Line("  It lacks %s. That prevents %s.", strings.TrimSuffix(lack.What, "."), lack.Prevents)
	}
}

func inspect(ctx context.Context, ws *workspace.Workspace, name runner.Name) (Standing, error) {
	r, err := newRunner(name)
	s := Standing{Runner: name, Lacks: append([]runner.Lack{}, r.Lacks(ctx)...)}
	if name == runner.Remote {
		remotes, _ := ws.Repo.Remotes(ctx) // then it has none that can be used
		if ws.Store.Server == "" {
			s.Lacks = append(s.Lacks, runner.Lack{What: "a store on PostgreSQL, as `belay migrate postgres` gives", Prevents: "any run", Fatal: true})
		}
		if !slices.Contains(remotes, ws.Config.Sync.Remote) {
			s.Lacks = append(s.Lacks, runner.Lack{What: "the git remote " + ws.Config.Sync.Remote + ", by which work travels", Prevents: "any run", Fatal: true})
		}
	}
	s.Ready = !slices.ContainsFunc(s.Lacks, func(l runner.Lack) bool { return l.Fatal })
	return s, err
}

type preflightInput struct {
	Runner runner.Name `json:"runner" doc:"Only this one, and fail unless it is ready"`
}

func preflight(c *action.Call, in preflightInput) (list action.List[Standing], err error) {
	for _, name := range runner.Name("").Choices() {
		if in.Runner == "" || string(in.Runner) == name {
			s, inspectErr := inspect(c.Ctx, c.Workspace, runner.Name(name))
			list.Items, list.Total, err = append(list.Items, s), list.Total+1, cmp.Or(err, inspectErr)
		}
	}
	if err == nil && in.Runner != "" && !list.Items[0].Ready {
		err = action.Partial{Done: list, Cause: fault.New(fault.NotFound, "the runner %s is not ready", in.Runner).WithHint("Add what it lacks.")}
	}
	return list, err
}

// Programs lists what a person is asked to trust: the commands of the project's recipes, of its unfinished missions, and of one more recipe.
func Programs(ctx context.Context, ws *workspace.Workspace, also string) (all []config.Program, err error) {
	add := func(r Recipe) {
		for _, p := range r.programs() {
			if !slices.ContainsFunc(all, func(other config.Program) bool { return fmt.Sprintf("%q", other) == fmt.Sprintf("%q", p) }) {
				all = append(all, p)
			}
		}
	}
	for _, e := range recipes().All(ws.Repo, ws.Console) {
		if r, _, err := readRecipe(e); err != nil {
			ws.Warn("%v", err)
		} else {
			add(r)
		}
	}
	if also != "" {
		r, _, err := findRecipe(ws, also)
		if add(r); err != nil {
			return nil, err
		}
	}
	err = ws.View(ctx, func(tx *store.Tx) error {
		missions, err := tx.Records(store.Of(record.Mission, record.Drafted, record.Running, record.Blocked))
		for _, m := range missions {
			if r, err := parseRecipe("", m.Get(record.Recipe)); err == nil {
				add(r)
			}
		}
		return err
	})
	return all, err
}

// CheckFiles returns the first fault in the project's recipes and teams.
func CheckFiles(repo git.Repo, console *workspace.Console) (first error) {
	for _, e := range recipes().All(repo, console) {
		_, _, err := readRecipe(e)
		first = cmp.Or(first, err)
	}
	for _, e := range role.Teams().All(repo, console) {
		source, err := e.Read()
		_, parseErr := role.ParseTeam(e.Origin, source)
		first = cmp.Or(first, err, parseErr)
	}
	return first
}

func readRecipe(e role.Entry) (r Recipe, source string, err error) {
	if source, err = e.Read(); err == nil {
		r, err = parseRecipe(e.Origin, source)
	}
	return r, source, err
}

// findRecipe also takes the name inside a file of another name.
func findRecipe(ws *workspace.Workspace, given string) (Recipe, string, error) {
	e, err := recipes().Find(ws, given)
	if err == nil {
		return readRecipe(e)
	}
	for _, e := range recipes().All(ws.Repo, ws.Console) {
		if r, source, faults := readRecipe(e); strings.EqualFold(r.Name, given) {
			return r, source, faults
		}
	}
	return Recipe{}, "", err
}
