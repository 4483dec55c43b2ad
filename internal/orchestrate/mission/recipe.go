package mission

import (
	"cmp"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
)

// Recipe is a graph of phases, as its file has it.
type Recipe struct {
	Name        string `json:"name" is:"required word" doc:"What to call it"`
	Description string `json:"description" is:"line" doc:"What it is for"`
	Team        string `json:"team" is:"word" doc:"The team that plays its roles, unless another is named"`
	budget.Budget
	Steps []Step `json:"phase" is:"required max=100" doc:"Its phases"`
}

// Step is a phase as a recipe has it.
type Step struct {
	Name     string            `json:"name" is:"required word" doc:"What to call it"`
	Task     string            `json:"task" is:"required" doc:"What is to be done"`
	Role     string            `json:"role" is:"word" doc:"The role that does it"`
	Command  []string          `json:"command" doc:"Or else the program that does; no shell reads it. The prompt is on stdin"`
	DoneWhen Test              `json:"done_when" is:"required" doc:"How that is judged. All that it names must hold"`
	After    []string          `json:"after" is:"word" doc:"The phases that come first. Default: the one before"`
	When     Condition         `json:"when" doc:"Skip it unless the scan has findings, or a later phase has sent the work back to it"`
	OnFail   string            `json:"on_fail" is:"word" doc:"If it fails, go on from this phase: itself, or one before it"`
	Cycles   int               `json:"cycles" is:"min=1 max=100" doc:"With on_fail, the failures that end the mission. Default: 3"`
	Risky    bool              `json:"risky" doc:"Each attempt waits for a person's approval"`
	Recall   []record.NoteKind `json:"recall" doc:"Its agents also get the notes of these kinds that bear on the work"`
	Runner   runner.Name       `json:"runner" doc:"Where it runs, unless the mission names a runner"`
	Timeout  time.Duration     `json:"timeout" doc:"How long each of its programs may run. Default: as for dispatch"`
}

// Test is a phase's done_when.
type Test struct {
	Command  []string              `json:"command" doc:"This program succeeds. The phase's answer is on stdin"`
	Run      config.ProjectCommand `json:"run" doc:"Or else this command of the project's does"`
	Fails    bool                  `json:"fails" doc:"That program must run, and fail"`
	Gate     bool                  `json:"gate" doc:"The phase changed files, and the mission's work passes the project's checks"`
	Checks   []config.Check        `json:"checks" doc:"More checks that the work must pass, beside the project's"`
	Engine   Chore                 `json:"engine" doc:"The engine scans, takes the benchmark's baseline, or sees it improved"`
	By       int                   `json:"by" is:"min=1 max=99" doc:"The percentage by which it must have improved. Default: 2"`
	Judge    string                `json:"judge" is:"word" doc:"This role passes it"`
	Approval bool                  `json:"approval" doc:"A person approves it"`
}

// Condition is input that says when a phase is needed.
type Condition string

const (
	ifFindings Condition = "findings"
	ifSentBack Condition = "sent_back"
)

// Choices implements schema.Chooser.
func (Condition) Choices() []string { return []string{string(ifFindings), string(ifSentBack)} }

// Chore is input that names something which is not left to an agent.
type Chore string

const (
	scan     Chore = "scan"
	baseline Chore = "baseline"
	improved Chore = "improved"
)

// Choices implements schema.Chooser.
func (Chore) Choices() []string { return []string{string(scan), string(baseline), string(improved)} }

// runsOnce reports whether the engine does the chore alone, and once in a mission.
func (c Chore) runsOnce() bool { return c == scan || c == baseline }

// isBenchmark reports whether the chore runs the project's benchmark.
func (c Chore) isBenchmark() bool { return c == baseline || c == improved }

func (s Step) hasWork() bool { return s.Role != "" || len(s.Command) > 0 }

// maxFailures is the number of failures that ends the mission, for a step that has on_fail.
func (s Step) maxFailures() int { return cmp.Or(s.Cycles, 3) }

func (t Test) isGated() bool { return t.Gate || len(t.Checks) > 0 }

func (t Test) hasCommand() bool { return len(t.Command) > 0 || t.Run != "" }

func (t Test) program(settings config.Config) config.Program {
	if t.Run != "" {
		return settings.Command(t.Run)
	}
	return config.Program{Command: t.Command}
}

// minGain is the percentage by which the benchmark must improve.
func (t Test) minGain() int { return cmp.Or(t.By, 2) }
