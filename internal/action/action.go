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
	// Output is the type of the reply's data.
	Output reflect.Type

	inputStruct reflect.Type
	handle      func(c *Call, in any) (term.Printer, error) // in points to an inputStruct

	deriveInput sync.Once
	input       *schema.Type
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
//
// Every command defines all actions, and the binary holds a copy of this function for each. So it does no more than
// it must, and leaves the rest to methods.
func Define[In any, Out term.Printer](spec Spec, handle func(*Call, In) (Out, error)) *Action {
	return &Action{
		Spec:        spec,
		Output:      reflect.TypeFor[Out](),
		inputStruct: reflect.TypeFor[In](),
		handle:      func(c *Call, in any) (term.Printer, error) { return handle(c, *in.(*In)) },
	}
}

// Input returns the type of the input. It is derived on first use.
func (a *Action) Input() schema.Type {
	a.deriveInput.Do(func() { a.input = new(withCommonFields(schema.Of(a.inputStruct), a.Spec)) })
	return *a.input
}

// Bind validates input and returns the action ready to run. It reports every fault, after those that the surface has
// found.
func (a *Action) Bind(c *Call, given schema.Object, issues fault.Issues) (func() (term.Printer, error), error) {
	checked, _ := a.Input().Check("", given, &issues).(schema.Object) // an object stays one
	in := reflect.New(a.inputStruct).Interface()
	a.Input().Fill(in, checked)
	if checker, ok := in.(Checker); ok {
		checker.Check(&issues)
	}
	if len(issues) > 0 {
		return nil, issues.As(fault.Invalid).WithHint("`belay schema %s` describes the input.", a.Name)
	}

	c.takeInput(checked)
	return func() (term.Printer, error) { return a.handle(c, in) }, nil
}

// withCommonFields adds the fields that no input type has to declare.
func withCommonFields(input schema.Type, spec Spec) schema.Type {
	if !spec.Anywhere {
		input.Fields = append(input.Fields, schema.Field{
			Name: project,
			Doc:  "A linked project",
			Rare: spec.ConcernsFiles(),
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
