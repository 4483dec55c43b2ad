package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Review is the policy for reviews.
type Review struct {
	OtherVendor bool `json:"other_vendor" doc:"A reviewer is a person, or a model of another vendor than the authors', or gives a reason"`
}

// Dispatch bounds dispatched work.
type Dispatch struct {
	Parallel int           `json:"parallel" is:"min=1 max=64 default=3" doc:"The most workers that run at once in one clone"`
	Timeout  time.Duration `json:"timeout" is:"default=30m" doc:"How long one may run"`
	To       []string      `json:"to" is:"word" doc:"The workers that get tasks unless others are named"`
	Review   []string      `json:"review_by" is:"word" doc:"The workers that review what the others hand in"`
}

// Worker is a program that takes a brief and works on it.
type Worker struct {
	Name    string   `json:"name" is:"required word" doc:"What to call it"`
	Harness Headless `json:"harness" doc:"The harness to run, unless it has a command"`
	Model   string   `json:"model" is:"word" doc:"The model that it runs, from which its vendor follows"`
	Args    []string `json:"args" doc:"More arguments for the harness"`
	Command []string `json:"command" doc:"Any program and its arguments; no shell reads them. The brief is on stdin"`
	Env     []string `json:"env" is:"word" doc:"More variables for it, as NAME=VALUE"`
}

// Headless is input that names a harness which Belay can run.
type Headless string

// Choices implements schema.Chooser.
func (Headless) Choices() []string { return []string{"claude", "codex", "gemini", "opencode"} }

func validateWorkers(workers []Worker, issues *fault.Issues) {
	for i, w := range workers {
		at := fmt.Sprintf("worker[%d]", i)
		switch {
		case issues.Has(at):
		case !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(w.Name):
			issues.Add(at+".name", "may hold only letters, digits, dots and dashes")
		case slices.ContainsFunc(workers[:i], func(other Worker) bool { return strings.EqualFold(other.Name, w.Name) }):
			issues.Add(at+".name", "is that of an earlier worker")
		case (w.Harness == "") == (len(w.Command) == 0 || w.Command[0] == ""):
			issues.Add(at, "needs a harness or a command, and not both")
		case w.Harness == "" && len(w.Args) > 0:
			issues.Add(at+".args", "go with a harness; put them in the command")
		case strings.HasPrefix(w.Model, "-"):
			issues.Add(at+".model", "cannot start with a dash")
		case slices.ContainsFunc(w.Env, func(entry string) bool { return strings.Index(entry, "=") < 1 }):
			issues.Add(at+".env", "takes NAME=VALUE; a worker has your other variables already")
		}
	}
}

// Program is a command that a repository names. It runs only once a person has trusted it.
type Program struct {
	Name    string   `json:"-"`
	Command []string `json:"command"`
	Env     []string `json:"env,omitempty"`
	Needs   []string `json:"needs,omitempty"`
}

// Program returns what a guard runs.
func (c Check) Program() Program { return Program{c.Name(), c.Command, c.Env, c.Needs} }

// Program returns what a worker runs, and whether that is more than a plain harness.
func (w Worker) Program() (p Program, needsTrust bool) {
	p = Program{Name: w.Name, Command: w.Command, Env: w.Env}
	if w.Harness != "" {
		p.Command = append([]string{string(w.Harness)}, w.Args...)
	}
	return p, len(w.Command)+len(w.Args)+len(w.Env) > 0
}

// Programs lists all that the settings would run.
func (c Config) Programs() (all []Program) {
	for _, check := range c.Checks {
		if check.Kind == Guard {
			all = append(all, check.Program())
		}
	}
	for _, name := range ProjectCommand("").Choices() {
		if command := c.Mission.Command(ProjectCommand(name)); len(command) > 0 {
			all = append(all, Program{Name: name, Command: command})
		}
	}
	for _, w := range c.Workers {
		if p, needsTrust := w.Program(); needsTrust {
			all = append(all, p)
		}
	}
	return all
}
