package config

import (
	"slices"
	"strings"
)

// Program is a command that a repository names. It runs only once a person has trusted it.
type Program struct {
	Name    string   `json:"-"`
	Command []string `json:"command"`
	Env     []string `json:"env,omitempty"`
	Needs   []string `json:"needs,omitempty"`
}

// Equal reports whether trust in one program covers the other.
func (p Program) Equal(other Program) bool {
	return slices.Equal(p.Command, other.Command) && slices.Equal(p.Env, other.Env) &&
		slices.Equal(p.Needs, other.Needs)
}

// Command returns one of the project's own commands. Its Command is empty if the project has none.
func (c Config) Command(name ProjectCommand) Program {
	command := c.Mission.Command(name)
	if len(command) == 0 && name == "test" {
		return c.testGuard()
	}
	return Program{Name: string(name), Command: command}
}

// testGuard returns the guard that runs the tests, which its id says or else its command. A linter must not pass for
// them.
func (c Config) testGuard() Program {
	guards := slices.DeleteFunc(slices.Clone(c.Checks), func(check Check) bool { return check.Kind != Guard })
	for _, isIt := range []func(Check) bool{
		func(g Check) bool { return g.ID == "tests" || g.ID == "test" },
		func(g Check) bool { return strings.Contains(g.ID+" "+strings.Join(g.Command, " "), "test") },
	} {
		if i := slices.IndexFunc(guards, isIt); i >= 0 {
			return guards[i].Program()
		}
	}
	return Program{}
}

// Program returns what a guard runs.
func (c Check) Program() Program {
	return Program{Name: c.Name(), Command: c.Command, Env: c.Env, Needs: c.Needs}
}

// Program returns what a worker runs. It needs trust if that is more than a plain harness.
func (w Worker) Program() (program Program, needsTrust bool) {
	command := w.Command
	if w.Harness != "" {
		command = append([]string{string(w.Harness)}, w.Args...)
	}

	needsTrust = len(w.Command) > 0 || len(w.Args) > 0 || len(w.Env) > 0
	return Program{Name: w.Name, Command: command, Env: w.Env}, needsTrust
}

// Programs lists all that the settings would run.
func (c Config) Programs() []Program {
	var programs []Program
	for _, check := range c.Checks {
		if check.Kind == Guard {
			programs = append(programs, check.Program())
		}
	}

	for _, name := range ProjectCommand("").Choices() {
		command := c.Mission.Command(ProjectCommand(name))
		if len(command) > 0 {
			programs = append(programs, Program{Name: name, Command: command})
		}
	}

	if setup, found := c.Worktree.Program(); found {
		programs = append(programs, setup)
	}

	for _, worker := range c.Workers {
		if program, needsTrust := worker.Program(); needsTrust {
			programs = append(programs, program)
		}
	}
	return programs
}
