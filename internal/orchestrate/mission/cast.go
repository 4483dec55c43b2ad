package mission

import (
	"cmp"
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// castRoles returns the roles that a mission needs, and refuses any name in them that leads nowhere. The rest of the
// team serves other recipes, so its faults only get a warning.
func castRoles(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, r Recipe, t terms) (role.Roster, error) {
	all, err := role.Roles(ws, tx, cmp.Or(t.Team, r.Team))
	if err != nil {
		return nil, err
	}
	skills, err := role.Skills(tx)
	if err != nil {
		return nil, err
	}
	all.Apply(t.Roster...)

	var issues fault.Issues
	needed := role.Roster{}
	for _, name := range r.roles() {
		part, err := all.Get(name)
		if err != nil {
			issues.Add("role", "%v", err)
			continue
		}
		part.Harness = cmp.Or(part.Harness, t.To)
		needed[name] = part
	}

	var otherIssues fault.Issues
	for _, name := range all.Names() {
		_, isNeeded := needed[name]
		faults := &otherIssues
		if isNeeded || role.HasRole(t.Roster, name) {
			faults = &issues
		}

		if !isNeeded && all[name].Prompt == "" {
			faults.Add("role "+name, "has no prompt, and the recipe has no such role%s", text.Suggest(name, r.roles()))
		}
		all[name].Check(tools, skills, faults)
	}
	if err := otherIssues.Err(); err != nil {
		ws.Warn("the team has faults that this recipe does not meet: %v", err)
	}

	checkWriters(r, needed, &issues)
	return needed, role.Faulty("the recipe "+r.Name, issues)
}

// checkWriters reports the steps that need a change from a role whose changes are thrown away.
func checkWriters(r Recipe, roles role.Roster, issues *fault.Issues) {
	for i, s := range r.Steps {
		needsChange := s.DoneWhen.isGated() || s.DoneWhen.Engine == improved
		if needsChange && s.Role != "" && !roles[s.Role].IsWriter() {
			issues.Add(fmt.Sprintf("phase[%d]", i), "could never pass, since the %s only reads", s.Role)
		}
	}
}

// workerFor returns the worker that plays a role.
func workerFor(repo git.Repo, cfg config.Config, part role.Role, judges bool) (worker.Worker, error) {
	names := cfg.Dispatch.To
	if judges && len(cfg.Dispatch.Review) > 0 {
		names = cfg.Dispatch.Review
	}
	if part.Harness != "" {
		names = []string{part.Harness}
	}

	workers, err := worker.Chosen(repo, cfg, names)
	if err != nil {
		return worker.Worker{}, err
	}
	return workers[0], nil
}
