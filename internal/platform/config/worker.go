package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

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

// Choices implements schema.Chooser. This package is below package harness, whose tests hold this list to its own.
func (Headless) Choices() []string {
	return []string{"claude", "codex", "gemini", "opencode", "copilot"}
}

func validateWorkers(workers []Worker, issues *fault.Issues) {
	for i, worker := range workers {
		at := fmt.Sprintf("worker[%d]", i)
		if !issues.Has(at) {
			worker.validate(at, workers[:i], issues)
		}
	}
}

// validate adds the worker's first fault.
func (w Worker) validate(at string, earlier []Worker, issues *fault.Issues) {
	hasHarness := w.Harness != ""
	hasCommand := len(w.Command) > 0 && w.Command[0] != ""
	hasSameName := func(other Worker) bool { return strings.EqualFold(other.Name, w.Name) }

	switch {
	case !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(w.Name):
		issues.Add(at+".name", "may hold only letters, digits, dots and dashes")
	case slices.ContainsFunc(earlier, hasSameName):
		issues.Add(at+".name", "is that of an earlier worker")
	case hasHarness == hasCommand:
		issues.Add(at, "needs a harness or a command, and not both")
	case !hasHarness && len(w.Args) > 0:
		issues.Add(at+".args", "go with a harness; put them in the command")
	case strings.HasPrefix(w.Model, "-"):
		issues.Add(at+".model", "cannot start with a dash")
	case slices.ContainsFunc(w.Env, isNoAssignment):
		issues.Add(at+".env", "takes NAME=VALUE; a worker has your other variables already")
	}
}

func isNoAssignment(entry string) bool {
	name, _, hasValue := strings.Cut(entry, "=")
	return name == "" || !hasValue
}
