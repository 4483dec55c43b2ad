// Package trust lets a person approve the commands that a repository's config and recipes name.
package trust

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns the action that lists and approves commands.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "trust",
			Summary:  "List the commands that the repository's config and recipes name, and approve them.",
			Help:     "Only a person can approve. An approval covers one exact command in one clone.",
			Category: action.Setup,
			Tier:     action.Admin,
			Effect:   action.Replaces,
		}, approve),
	}
}

type trustInput struct {
	Yes    bool   `json:"yes" doc:"Approve them all without asking"`
	Revoke bool   `json:"revoke" doc:"Withdraw every approval in this clone"`
	Recipe string `json:"recipe" is:"line" doc:"Also the commands of this recipe file"`
}

// Check implements action.Checker.
func (in *trustInput) Check(issues *fault.Issues) {
	if in.Yes && in.Revoke {
		issues.Add("revoke", "cannot be given with yes")
	}
}

type command struct {
	ID string `json:"id"`
	config.Program
	Trusted bool `json:"trusted"`
}

func (c command) String() string {
	s := guard.Spell(c.Command)
	if given := slices.Concat(c.Env, c.Needs); len(given) > 0 {
		s += " (given " + guard.Spell(given) + ")"
	}
	return s
}

func (c command) Print(p *term.Page) {
	standing := "untrusted"
	if c.Trusted {
		standing = "trusted"
	}
	p.Row(c.ID, standing, c.String())
}

func approve(c *action.Call, in trustInput) (list action.List[command], err error) {
	programs, recipeErr := mission.Programs(c.Ctx, c.Workspace, in.Recipe)
	if recipeErr != nil && !in.Revoke { // a broken recipe must not keep its approvals
		return list, recipeErr
	}
	programs = append(c.Config.Programs(), programs...)
	list = action.List[command]{Items: make([]command, len(programs)), Total: len(programs)}
	var waiting []string
	for i, p := range programs {
		if list.Items[i] = (command{p.Name, p, guard.Trusted(c.Repo, p)}); !list.Items[i].Trusted {
			waiting = append(waiting, "  "+list.Items[i].String())
		}
	}
	switch {
	case (in.Yes || in.Revoke) && !c.Caller.Person:
		return list, fault.New(fault.Refused, "only a person may change what is trusted, and you are the agent %s", c.Caller.Name).WithHint("Ask a person to run `belay trust`.")
	case in.Yes || in.Revoke:
	case len(waiting) == 0:
		return list, nil
	case !c.Caller.Person || !c.Confirm("These would run with your rights, on code that agents write:\n"+strings.Join(waiting, "\n")+"\nTrust them?"):
		c.Warn("nothing was approved; a person does that with `belay trust`, on a terminal or with --yes")
		return list, nil
	}
	for i, p := range programs {
		if list.Items[i].Trusted = !in.Revoke; !in.Revoke && !c.DryRun && err == nil {
			err = guard.Trust(c.Repo, p)
		}
	}
	if in.Revoke && !c.DryRun {
		err = guard.Revoke(c.Repo)
	}
	return list, err
}
