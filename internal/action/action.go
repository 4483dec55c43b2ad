// Package action says what an action is. One definition gives the command,
// the MCP tool, the JSON Schema, the validation and dry_run.
package action

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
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
	PersonOnly  bool
	Anywhere    bool     // it runs without a project, and looks at Call.Unready itself
	OverHTTP    bool     // it is served over HTTP, so it runs no command and takes no path outside the worktree
	LocalFields []string // the fields that lead out of the project, which are refused over HTTP

	// What is done around it.
	Idempotent     bool
	Passive        bool   // it only looks on: it is no sign of life, and renews nothing
	Queues         bool   // it only adds, so it can wait on this machine while a server is down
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
)

// Action is a Spec with its input type and its code.
type Action struct {
	Spec
	// Input returns the type of the input. It is derived on first use.
	Input func() schema.Type
	// Output is the type of the reply's data.
	Output reflect.Type
	// Bind validates input and returns the action ready to run. It reports
	// every fault, after those that the surface has found.
	Bind func(*Call, schema.Object, fault.Issues) (func() (term.Printer, error), error)
}

// Checker is input with rules that span its fields. Check sees the fields
// that were valid, and the faults found so far.
type Checker interface {
	Check(*fault.Issues)
}

// The fields that Define adds.
const (
	dryRun  = "dry_run"
	project = "project"
)

// Define makes an action of a function. In is a struct that schema.For can read.
func Define[In any, Out term.Printer](spec Spec, run func(*Call, In) (Out, error)) *Action {
	input := sync.OnceValue(func() schema.Type {
		t := schema.For[In]()
		if !spec.Anywhere {
			t.Fields = append(t.Fields, schema.Field{Name: project, Doc: "A linked project", Type: schema.Type{Kind: schema.String, Format: schema.Line}})
		}
		if spec.Effect != Reads {
			t.Fields = append(t.Fields, schema.Field{Name: dryRun, Doc: "Decide and reply, but write nothing", Type: schema.Type{Kind: schema.Boolean}})
		}
		return t
	})
	bind := func(c *Call, given schema.Object, issues fault.Issues) (func() (term.Printer, error), error) {
		var in In
		checked, _ := input().Check("", given, &issues).(schema.Object)
		input().Fill(&in, checked)
		if checker, ok := any(&in).(Checker); ok {
			checker.Check(&issues)
		}
		if len(issues) > 0 {
			return nil, issues.As(fault.Invalid).WithHint("%s", spec.InputHint())
		}
		dry, _ := checked.Get(dryRun)
		other, _ := checked.Get(project)
		c.Project, _ = other.(string)
		c.DryRun, c.Input = dry == true, checked
		return func() (term.Printer, error) { return run(c, in) }, nil
	}
	return &Action{Spec: spec, Input: input, Output: reflect.TypeFor[Out](), Bind: bind}
}

// Command returns the words that name the action on a command line.
func (s Spec) Command() []string { return strings.Split(s.Name, ".") }

// Tool returns the action's name as an MCP tool.
func (s Spec) Tool() string { return strings.ReplaceAll(s.Name, ".", "_") }

// InputHint is the hint for input that is not valid.
func (s Spec) InputHint() string { return "`belay schema " + s.Name + "` describes the input." }

// Description returns the summary and the help.
func (s Spec) Description() string { return strings.TrimSpace(s.Summary + "\n\n" + s.Help) }

// Catalogue is all actions.
type Catalogue []*Action

// Find returns the action that a name, a command or a tool name means, or nil.
func (c Catalogue) Find(name string) *Action {
	name = strings.NewReplacer(" ", "_", ".", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	if i := slices.IndexFunc(c, func(a *Action) bool { return a.Tool() == name }); i >= 0 {
		return c[i]
	}
	return nil
}

// Names lists the actions' names.
func (c Catalogue) Names() []string {
	names := make([]string, len(c))
	for i, a := range c {
		names[i] = a.Name
	}
	return names
}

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
