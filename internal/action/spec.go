package action

import (
	"slices"
	"strings"
)

// Tier says how often agents need an action.
type Tier string

// The tiers.
const (
	Core     Tier = "core" // in the default MCP list
	Standard Tier = "standard"
	Admin    Tier = "admin"
)

// Category says what an action is for.
type Category string

// The categories.
const (
	Session Category = "session"
	Tasks   Category = "tasks"
	Team    Category = "team"
	Files   Category = "files"
	Memory  Category = "memory"
	Setup   Category = "setup"
)

// Effect says what an action does to the store or the tree.
type Effect int

// The effects. An action that does more than read takes dry_run.
const (
	Reads    Effect = iota
	Adds            // it only adds
	Replaces        // it may replace or remove something
)

// Spec describes an action.
type Spec struct {
	Name     string // dotted: task.add
	Summary  string // one sentence, for people and models
	Help     string // more, for --help and describe
	Category Category
	Tier     Tier
	Effect   Effect

	// How its input is given.
	Args     []string // the fields that may be given without a flag; a list takes the rest
	Phrase   bool     // its one argument may be several words, without quotes
	Document bool     // an argument that names a JSON or YAML file is its input
	Piped    bool     // a harness may pipe its session to it

	// Who may run it, and where.
	PersonOnly    bool
	NotForRoles   bool     // it starts, stops or lands work, or reaches past the project, so no mission's role may have it
	NotForWorkers bool     // it starts other agents, so one that was itself dispatched may not run it
	NotInLinked   bool     // it starts, stops or deletes work, so it is refused in a linked project
	Anywhere      bool     // it runs without a project, and looks at Call.Unready itself
	MendsStore    bool     // it runs though the store cannot be opened, and looks at Call.Unready itself
	OverHTTP      bool     // it is served over HTTP, so it runs no command and takes no path outside the worktree
	LocalFields   []string // the fields that lead out of the project, which are refused over HTTP

	// What is done around it.
	Idempotent     bool
	Passive        bool   // it only looks on: it is no sign of life, and renews nothing
	Queues         bool   // it only adds, so it can wait on this machine while a server is down
	Waits          bool   // it may sleep until something happens, so a server does not count it as running
	NeedsWorktree  bool   // it concerns files, though its category is another, and so refuses a nested project
	ShowsTasks     bool   // it can show a task, though its category is another, so linked projects are asked first
	PicksReady     bool   // it says what is ready, and so warns of a linked project that cannot be asked
	EndsWork       bool   // it ends the caller's turn at work, so notices that were put off are given now
	ChoosesBackend bool   // it decides whether the store is a file or on a server
	Waives         Waiver // a rule that its writes need not pass
}

// Waiver names a rule that binds all writes but those of the actions that waive it.
type Waiver int

// The waivers.
const (
	NoWaiver   Waiver = iota
	Claims            // only a task's holder moves or releases it
	Vocabulary        // a task uses only the project's own words
	NoteUpkeep        // an agent's change to an active note waits for a person
	Moves             // Claims, and that only a round takes a task into review or out of it
)

// Command returns the words that name the action on a command line.
func (s Spec) Command() []string { return strings.Split(s.Name, ".") }

// Tool returns the action's name as an MCP tool.
func (s Spec) Tool() string { return strings.ReplaceAll(s.Name, ".", "_") }

// Description returns the summary and the help.
func (s Spec) Description() string { return strings.TrimSpace(s.Summary + "\n\n" + s.Help) }

// ConcernsFiles reports whether the action works on the worktree's files or leases.
func (s Spec) ConcernsFiles() bool { return s.Category == Files || s.NeedsWorktree }

// ConcernsTasks reports whether the action's reply can depend on where a task stands.
func (s Spec) ConcernsTasks() bool {
	return s.Category == Tasks || s.Category == Session || s.Category == Team || s.ShowsTasks
}

// FollowsSwitch reports whether the action goes to the project that its caller has switched to. Files and set-up stay
// with the worktree.
func (s Spec) FollowsSwitch() bool { return !s.Anywhere && s.Category != Files && s.Category != Setup }

// IsLocal reports whether a field leads out of the project, and so is refused over HTTP.
func (s Spec) IsLocal(field string) bool {
	return field == project || slices.Contains(s.LocalFields, field)
}
