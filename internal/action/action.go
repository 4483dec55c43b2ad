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
	Name       string // dotted: task.add
	Summary    string // one sentence, for people and models
	Help       string // more, for --help and describe
	Category   Category
	Tier       Tier
	Effect     Effect
	Args       []string // the fields that may be given without a flag; a list takes the rest
	Phrase     bool     // its one argument may be several words, without quotes
	Document   bool     // an argument that names a JSON or YAML file is its input
	Idempotent bool
	PersonOnly bool
	Passive    bool // it only looks on: it is no sign of life, and renews nothing
	Queues     bool // it only adds, so it can wait on this machine while a server is down
	Piped      bool // a harness may pipe its session to it
	Anywhere   bool // it runs without a project, and looks at Call.Unready itself
}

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
