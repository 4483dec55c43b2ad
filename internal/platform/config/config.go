// Package config reads a project's .belay/config.toml and the user's own settings, and edits the former.
//
// A setting is a struct field. Its tags give its name, its rules and its line in `belay schema config`; see schema.For.
package config

import (
	"fmt"
	"regexp"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Config is a project's settings.
type Config struct {
	Project  string   `json:"project" is:"word" doc:"The project's id, the same in every clone"`
	Lease    Lease    `json:"lease" is:"default={}" doc:"How long holds last"`
	Gate     Gate     `json:"gate" is:"default={}" doc:"How changes are recorded, and for how long"`
	Timeline Timeline `json:"timeline" is:"default={}" doc:"What the timeline copies"`
	Verify   Verify   `json:"verify" doc:"What belay verify asks of a branch"`
	Sync     Sync     `json:"sync" is:"default={}" doc:"Where and when the log is exchanged"`
	Memory   Memory   `json:"memory" is:"default={}" doc:"Which notes get in, and who decides"`
	Review   Review   `json:"review" doc:"Who may review"`
	Dispatch Dispatch `json:"dispatch" is:"default={}" doc:"The bounds of dispatched work"`
	Worktree Worktree `json:"worktree" is:"default={}" doc:"How new worktrees are got ready to run"`
	Workers  []Worker `json:"worker" doc:"Programs to dispatch to, beside claude, codex, gemini, opencode and copilot"`
	Mission  Mission  `json:"mission" is:"default={}" doc:"What missions may run, and how long they wait"`
	Prices   []Price  `json:"price" doc:"What models cost, for budgets"`
	Deps     Deps     `json:"deps" doc:"Where known vulnerabilities are looked up"`
	Checks   []Check  `json:"check" doc:"What every change must pass"`

	Sum   string `json:"-"` // of the file
	Fault string `json:"-"` // what is wrong with the file, if these settings are only its valid part
}

// validate adds the faults that the tags do not rule out.
func (c Config) validate(issues *fault.Issues) {
	Validate("check", c.Checks, issues)
	c.Sync.validate(issues)
	c.Worktree.validate(issues)
	validateWorkers(c.Workers, issues)
	for i, price := range c.Prices {
		price.validate(fmt.Sprintf("price[%d]", i), issues)
	}
}

// Lease says how long a hold lasts unless it is renewed.
type Lease struct {
	TTL      time.Duration `json:"ttl" is:"default=10m" doc:"Of a lease on a path"`
	ClaimTTL time.Duration `json:"claim_ttl" is:"default=30m" doc:"Of a claim on a task"`
}

// Gate holds the gate's settings.
type Gate struct {
	CommitManifests bool          `json:"commit_manifests" doc:"Write each change's manifest to .belay/changes, to be committed with it"`
	AllowSecrets    []string      `json:"allow_secrets" is:"pattern" doc:"Files that may be .env files or hold what looks like a credential"`
	Keep            time.Duration `json:"keep" is:"default=30d" doc:"How long steps, and copies of files, are kept"`
}

// Timeline holds the timeline's settings.
type Timeline struct {
	BudgetMiB int      `json:"budget_mib" is:"min=1 default=1024" doc:"How much disk the copies of files may take"`
	Local     []string `json:"local" is:"pattern" doc:"More ignored files to copy, whose content is never shown"`
}

// Verify holds the settings of belay verify.
type Verify struct {
	Exempt []string `json:"exempt" is:"pattern" doc:"Files that need no manifest, such as lock files"`
}

// Sync holds the settings of belay sync.
type Sync struct {
	Remote   string        `json:"remote" is:"word default=origin" doc:"One of git's remotes"`
	Ref      string        `json:"ref" is:"word" doc:"Default: refs/belay/log. Some hosts take only refs under refs/heads"`
	Hooks    bool          `json:"hooks" doc:"Also sync as a session starts and ends"`
	Deadline time.Duration `json:"deadline" is:"default=2s" doc:"How long a hook may sync, up to 5s"`
}

func (s Sync) validate(issues *fault.Issues) {
	const (
		fullRefName = `^refs(/[\w-]+(\.[\w-]+)*){2,}$`
		maxDeadline = 5 * time.Second
	)
	if s.Ref != "" && !regexp.MustCompile(fullRefName).MatchString(s.Ref) {
		issues.Add("sync.ref", "must be a full name, like refs/heads/belay-log")
	}
	if s.Deadline > maxDeadline {
		issues.Add("sync.deadline", "is over 5s, which leaves the hook no time for its brief")
	}
}

// Memory is the policy for notes.
type Memory struct {
	AutoPromote  bool        `json:"auto_promote" is:"default=true" doc:"Store notes at once. Otherwise they wait for a person"`
	AgentsMay    []Privilege `json:"agents_may" doc:"What agents may do that is otherwise a person's"`
	CaptureOnly  []string    `json:"capture_only" is:"pattern" doc:"Notes may name only these paths"`
	CaptureNever []string    `json:"capture_never" is:"pattern" doc:"Notes may not name these paths"`
}

// Privilege is input that names what only a person may do, unless the policy says otherwise.
type Privilege string

// Choices implements schema.Chooser.
func (Privilege) Choices() []string { return []string{"promote", "consolidate", "graduate", "policy"} }

// Review is the policy for reviews.
type Review struct {
	OtherVendor bool `json:"other_vendor" doc:"A reviewer is a person, or a model of another vendor than the authors', or gives a reason"`
}

// Dispatch bounds dispatched work.
type Dispatch struct {
	Parallel  int           `json:"parallel" is:"min=1 max=64 default=3" doc:"The most workers that run at once in one clone"`
	Timeout   time.Duration `json:"timeout" is:"default=30m" doc:"How long one may run"`
	Silence   time.Duration `json:"silence" is:"default=10m" doc:"How long one may give no sign of life"`
	LimitWait time.Duration `json:"limit_wait" is:"default=12h" doc:"How long a usage limit is waited for"`
	To        []string      `json:"to" is:"word" doc:"The workers that get tasks unless others are named"`
	Review    []string      `json:"review_by" is:"word" doc:"The workers that review what the others hand in"`
}

// Mission holds the settings of missions.
type Mission struct {
	Test        []string      `json:"test" doc:"The command that tests the project. Default: that of the guard named tests"`
	Benchmark   []string      `json:"benchmark" doc:"A command whose output ends in a number, of which less is better"`
	Scan        []string      `json:"scan" doc:"A scanner that prints one finding on each line"`
	ApprovalTTL time.Duration `json:"approval_ttl" is:"default=24h" doc:"How long an approval can be given, and then used"`
	Lease       time.Duration `json:"lease" is:"default=2m" doc:"How long a silent machine keeps a phase"`
	AutoAdopt   bool          `json:"auto_adopt" doc:"Adopt the skills that agents propose without a person"`
}

// ProjectCommand is input that names one of the project's own commands.
type ProjectCommand string

// Choices implements schema.Chooser.
func (ProjectCommand) Choices() []string { return []string{"test", "benchmark", "scan"} }

// Command returns the named command, which is empty unless it is set.
func (m Mission) Command(name ProjectCommand) []string {
	switch name {
	case "test":
		return m.Test
	case "benchmark":
		return m.Benchmark
	case "scan":
		return m.Scan
	default:
		return nil
	}
}

// Deps holds the settings of belay deps check.
type Deps struct {
	Folder string `json:"folder" is:"line" doc:"A folder of OSV advisories. An endpoint is for each user to set"`
}
