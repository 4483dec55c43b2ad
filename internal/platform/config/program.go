package config

// Program is a command that a repository names. It runs only once a person has trusted it.
type Program struct {
	Name    string   `json:"-"`
	Command []string `json:"command"`
	Env     []string `json:"env,omitempty"`
	Needs   []string `json:"needs,omitempty"`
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

	for _, worker := range c.Workers {
		if program, needsTrust := worker.Program(); needsTrust {
			programs = append(programs, program)
		}
	}
	return programs
}
