// Package config reads a project's .belay/config.toml.
package config

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Path is where the file lives in a worktree.
const Path = ".belay/config.toml"

// Misnamed reports whether a file looks like settings in a format that Belay does not read.
func Misnamed(name string) bool {
	return regexp.MustCompile(`(?i)\.(ya?ml|json|toml\.txt)$`).MatchString(name)
}

// UserDir returns the folder of what Belay keeps for the user, outside any repository.
func UserDir() (string, error) {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fault.New(fault.IO, "there is no place for your settings: %v", err).WithHint("Set HOME or XDG_CONFIG_HOME.")
		}
		dir = filepath.Join(home, ".config")
	}
	return filepath.Join(dir, "belay"), nil
}

// Config is a project's settings.
type Config struct {
	Project  string   `json:"project" is:"word" doc:"The project's id, the same in every clone"`
	Lease    Lease    `json:"lease" is:"default={}" doc:"How long holds last"`
	Gate     Gate     `json:"gate" is:"default={}" doc:"What the gate keeps and allows"`
	Timeline Timeline `json:"timeline" is:"default={}" doc:"What the timeline copies"`
	Verify   Verify   `json:"verify" doc:"What belay verify asks of a branch"`
	Sync     Sync     `json:"sync" is:"default={}" doc:"Where and when the log is exchanged"`
	Memory   Memory   `json:"memory" is:"default={}" doc:"Which notes get in, and who decides"`
	Review   Review   `json:"review" doc:"Who may review"`
	Dispatch Dispatch `json:"dispatch" is:"default={}" doc:"The bounds of dispatched work"`
	Workers  []Worker `json:"worker" doc:"Programs to dispatch to, beside claude, codex, gemini and opencode"`
	Mission  Mission  `json:"mission" is:"default={}" doc:"What missions may run, and how long they wait"`
	Prices   []Price  `json:"price" doc:"What models cost, for budgets"`
	Deps     Deps     `json:"deps" doc:"Where known vulnerabilities are looked up"`
	Checks   []Check  `json:"check" doc:"What every change must pass"`

	Sum string `json:"-"` // of the file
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

// Sync holds the settings of belay sync.
type Sync struct {
	Remote   string        `json:"remote" is:"word default=origin" doc:"One of git's remotes"`
	Ref      string        `json:"ref" is:"word" doc:"Default: refs/belay/log. Some hosts take only refs under refs/heads"`
	Hooks    bool          `json:"hooks" doc:"Also sync as a session starts and ends"`
	Deadline time.Duration `json:"deadline" is:"default=2s" doc:"How long a hook may sync, up to 5s"`
}

func (s Sync) validate(issues *fault.Issues) {
	if s.Ref != "" && !regexp.MustCompile(`^refs(/[\w-]+(\.[\w-]+)*){2,}$`).MatchString(s.Ref) {
		issues.Add("sync.ref", "must be a full name, like refs/heads/belay-log")
	}
	if s.Deadline > 5*time.Second {
		issues.Add("sync.deadline", "is over 5s, which leaves the hook no time for its brief")
	}
}

// Deps holds the settings of belay deps check.
type Deps struct {
	Folder string `json:"folder" is:"line" doc:"A folder of OSV advisories. An endpoint is for each user to set"`
}

// Verify holds the settings of belay verify.
type Verify struct {
	Exempt []string `json:"exempt" is:"pattern" doc:"Files that need no manifest, such as lock files"`
}

// Lease says how long a hold lasts unless it is renewed.
type Lease struct {
	TTL      time.Duration `json:"ttl" is:"default=10m" doc:"Of a lease on a path"`
	ClaimTTL time.Duration `json:"claim_ttl" is:"default=30m" doc:"Of a claim on a task"`
}

// guide shows the tables as comments, so that appending one never defines it twice.
const guide = `
# How long a lease on a path, and a claim on a task, last unless their holder's calls renew them.
# [lease]
# ttl = "10m"
# claim_ttl = "30m"

# Manifests let "belay verify" account for a branch in CI.
# [gate]
# commit_manifests = true
# allow_secrets = ["testdata/**"]
# keep = "30d"

# The timeline copies uncommitted work, and ignored files such as .env that no build makes again.
# [timeline]
# budget_mib = 1024
# local = ["config/keys.json"]

# Once "belay sync" has published the log, sessions can sync as they start and end.
# [sync]
# hooks = true

# With this, a note waits until a person promotes it.
# [memory]
# auto_promote = false

# With this, an agent's work is reviewed by a person or by another vendor's model.
# [review]
# other_vendor = true

# [dispatch]
# parallel = 3
# timeout = "30m"

# [verify]
# exempt = ["**/*.lock", "**/go.sum"]

# Every change must pass each check. "belay schema config" lists the kinds.
# [[check]]
# id = "migration-with-schema"
# kind = "companion"
# when = "db/schema.sql"
# expect = "db/migrations/*.sql"
`

// WithProject puts a project's id at the top of a file that names none. An
// empty file also gets a guide to the settings.
func WithProject(file []byte, project string) []byte {
	rest := text.Decode(file)
	head := fmt.Sprintf("# Belay's settings for this project. Commit this file.\nproject = %q\n", project)
	switch {
	case len(rest) == 0:
		head += guide
	case bytes.Contains(rest, []byte("\r\n")):
		head = strings.ReplaceAll(head, "\n", "\r\n")
	}
	return append([]byte(head), rest...)
}

// Load reads the worktree's settings. A linked worktree without the file uses
// the main worktree's, since init commits nothing. With no file at all, the
// defaults hold and Project is empty.
func Load(repo git.Repo) (Config, error) {
	f, err := os.Open(repo.Path(Path))
	if fsx.Missing(err) {
		if main, ok := repo.Sibling(git.MainWorktree); ok && main != repo {
			return Load(main)
		}
		return Parse(nil)
	}
	if err != nil {
		return Config{}, err
	}
	defer f.Close()
	return Read(f)
}

// LoadFrom reads the settings of the project in a folder. Project is empty if it has none.
func LoadFrom(dir string) (Config, error) {
	return Load(git.Repo{Root: dir, Worktree: git.MainWorktree})
}

// At reads a commit's settings. Without any, the defaults hold.
func At(objects *git.Objects, commit string) (settings Config, found bool, err error) {
	data, err := objects.Read(commit+":"+Path, schema.MaxText)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return settings, false, err
	}
	found = err == nil
	if settings, err = Read(bytes.NewReader(data)); err != nil {
		e := fault.From(err)
		e.Message = "in commit " + text.Clip(commit, 12) + ", " + e.Message
		return settings, found, e
	}
	return settings, found, nil
}

// Read reads settings from a file as people save it.
func Read(r io.Reader) (Config, error) {
	data, err := io.ReadAll(io.LimitReader(text.NewReader(r), schema.MaxText+1))
	if err != nil {
		return Config{}, err
	}
	return Parse(data)
}

// Parse reads settings and reports all their faults.
func Parse(data []byte) (Config, error) {
	var (
		config Config
		issues fault.Issues
	)
	Decode(data, &config, &issues)
	Validate("check", config.Checks, &issues)
	config.Sync.validate(&issues)
	validateWorkers(config.Workers, &issues)
	for i, p := range config.Prices {
		p.validate(fmt.Sprintf("price[%d]", i), &issues)
	}
	if config.Sum = fsx.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))); len(issues) == 0 {
		return config, nil
	}
	e := issues.As(fault.Invalid).WithHint("Correct %s. `belay schema config` lists its settings.", Path)
	e.Message = Path + ": " + e.Message
	return Config{}, e
}
