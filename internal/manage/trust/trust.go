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
	"github.com/belay-dev/belay/internal/platform/git"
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
		}, runTrust),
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

// command is a program that the repository names, and whether it may run.
type command struct {
	ID string `json:"id"`
	config.Program
	Trusted bool `json:"trusted"`
}

func (c command) String() string { return guard.Describe(c.Program) }

func (c command) Print(p *term.Page) {
	status := "untrusted"
	if c.Trusted {
		status = "trusted"
	}
	p.Row(c.ID, status, c.String())
}

func runTrust(c *action.Call, in trustInput) (action.List[command], error) {
	ofRecipes, recipeErr := mission.Programs(c.Ctx, c.Workspace, in.Recipe)
	if recipeErr != nil && !in.Revoke { // a broken recipe must not keep its approvals
		return action.List[command]{}, recipeErr
	}
	commands := commandsOf(c.Repo, slices.Concat(c.Config.Programs(), ofRecipes))

	var err error
	switch {
	case (in.Yes || in.Revoke) && !c.Caller.Person:
		const refusal = "only a person may change what is trusted, and you are the agent %s"
		err = fault.New(fault.Refused, refusal, c.Caller.Name).WithHint("Ask a person to run `belay trust`.")
	case in.Revoke:
		err = revokeAll(c.Repo, commands, c.DryRun)
	case in.Yes:
		err = approveAll(c.Repo, commands, c.DryRun)
	case areAllTrusted(commands):
		// There is nothing to ask about.
	case c.Caller.Person && c.Confirm(question(commands)):
		err = approveAll(c.Repo, commands, c.DryRun)
	default:
		c.Warn("nothing was approved; a person does that with `belay trust`, on a terminal or with --yes")
	}
	return action.List[command]{Items: commands, Total: len(commands)}, err
}

func commandsOf(repo git.Repo, programs []config.Program) []command {
	commands := make([]command, len(programs))
	for i, program := range programs {
		commands[i] = command{ID: program.Name, Program: program, Trusted: guard.Trusted(repo, program)}
	}
	return commands
}

func areAllTrusted(commands []command) bool {
	return !slices.ContainsFunc(commands, func(c command) bool { return !c.Trusted })
}

// question asks a person about the commands that are not trusted yet.
func question(commands []command) string {
	lines := []string{"These would run with your rights, on code that agents write:"}
	for _, c := range commands {
		if !c.Trusted {
			lines = append(lines, "  "+c.String())
		}
	}
	lines = append(lines, "Trust them?")
	return strings.Join(lines, "\n")
}

// approveAll approves the commands, and marks them as trusted.
func approveAll(repo git.Repo, commands []command, dryRun bool) error {
	for i, c := range commands {
		if !dryRun {
			if err := guard.Trust(repo, c.Program); err != nil {
				return err
			}
		}
		commands[i].Trusted = true
	}
	return nil
}

// revokeAll withdraws every approval in the clone, and marks the commands as untrusted.
func revokeAll(repo git.Repo, commands []command, dryRun bool) error {
	for i := range commands {
		commands[i].Trusted = false
	}
	if dryRun {
		return nil
	}
	return guard.Revoke(repo)
}
