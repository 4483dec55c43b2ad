// Package action says what an action is. One definition gives the command,
// the MCP tool, the JSON Schema, the validation and dry_run.
package action

import (
	"reflect"
	"sync"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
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

// Define makes an action of its handler. In is a struct that schema.For can read.
func Define[In any, Out term.Printer](spec Spec, handle func(*Call, In) (Out, error)) *Action {
	input := sync.OnceValue(func() schema.Type { return withCommonFields(schema.For[In](), spec) })

	bind := func(c *Call, given schema.Object, issues fault.Issues) (func() (term.Printer, error), error) {
		checked, _ := input().Check("", given, &issues).(schema.Object) // an object stays one
		var in In
		input().Fill(&in, checked)
		if checker, ok := any(&in).(Checker); ok {
			checker.Check(&issues)
		}
		if len(issues) > 0 {
			return nil, issues.As(fault.Invalid).WithHint("`belay schema %s` describes the input.", spec.Name)
		}

		c.takeInput(checked)
		return func() (term.Printer, error) { return handle(c, in) }, nil
	}

	return &Action{Spec: spec, Input: input, Output: reflect.TypeFor[Out](), Bind: bind}
}

// withCommonFields adds the fields that no input type has to declare.
func withCommonFields(input schema.Type, spec Spec) schema.Type {
	if !spec.Anywhere {
		input.Fields = append(input.Fields, schema.Field{
			Name: project,
			Doc:  "A linked project",
			Type: schema.Type{Kind: schema.String, Format: schema.Line},
		})
	}
	if spec.Effect != Reads {
		input.Fields = append(input.Fields, schema.Field{
			Name: dryRun,
			Doc:  "Decide and reply, but write nothing",
			Type: schema.Type{Kind: schema.Boolean},
		})
	}
	return input
}

// takeInput gives the call its checked input, and what the common fields say.
func (c *Call) takeInput(checked schema.Object) {
	c.Input = checked

	isDry, _ := checked.Get(dryRun)
	c.DryRun = isDry == true

	linked, _ := checked.Get(project)
	c.Project, _ = linked.(string)
}
