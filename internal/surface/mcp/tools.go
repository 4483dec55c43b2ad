package mcp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// toolSet is input that names a tier or a category of actions.
type toolSet string

// Choices implements schema.Chooser.
func (toolSet) Choices() []string {
	return []string{
		"all", string(action.Core), string(action.Standard), string(action.Admin),
		string(action.Session), string(action.Tasks), string(action.Team), string(action.Files), string(action.Memory), string(action.Setup),
	}
}

func (t toolSet) has(a *action.Action) bool {
	return t == "all" || t == toolSet(a.Tier) || t == toolSet(a.Category)
}

// caller holds the arguments that every tool takes. They have no descriptions,
// which would be repeated in each tool.
type caller struct {
	Agent string `json:"agent" is:"word"`
	Cwd   string `json:"cwd" is:"line"`
}

type doInput struct {
	Action string        `json:"action" is:"required word" doc:"Such as task.done"`
	Input  schema.Object `json:"input" doc:"Its input"`
}

type describeInput struct {
	Action string `json:"action" is:"word" doc:"Such as task.done"`
}

// route turns a tool's own arguments into a request for an action.
type route func(schema.Object) (*action.Action, schema.Object, error)

func (s *Server) addTools(sets []toolSet) {
	for _, a := range s.app.Actions {
		if !slices.ContainsFunc(sets, func(set toolSet) bool { return set.has(a) }) {
			continue
		}
		tool := newTool(a.Spec, a.Input())
		if !slices.Equal(sets, []toolSet{toolSet(action.Core)}) { // the default list is kept small
			tool.Description, tool.Meta = a.Description(), sdk.Meta{"belay/tier": a.Tier, "belay/category": a.Category}
		}
		s.sdk.AddTool(tool, s.handler(func(input schema.Object) (*action.Action, schema.Object, error) { return a, input, nil }))
	}
	s.sdk.AddTool(newTool(action.Spec{
		Name: "do", Effect: action.Replaces,
		Summary: "Run any other action, such as task.ready, task.comment, timeline or restore.",
	}, schema.For[doInput]()), s.handler(s.do))
	s.sdk.AddTool(newTool(action.Spec{
		Name: "describe", Summary: "Get an action's input schema, or list all actions.",
	}, schema.For[describeInput]()), s.handler(s.describe))
}

// addOnly leaves out do, and so offers no way to any other action.
func (s *Server) addOnly(names []string) error {
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		a := s.app.Actions.Find(name)
		if a == nil {
			return fault.Issues{{Path: "only", Message: "there is no tool " + schema.Quote(name) + text.Suggest(name, s.app.Actions.Names())}}.Err()
		}
		input := a.Input()
		input.Fields = slices.DeleteFunc(slices.Clone(input.Fields), func(f schema.Field) bool { return f.Name == "project" })
		s.sdk.AddTool(newTool(a.Spec, input), s.handler(func(input schema.Object) (*action.Action, schema.Object, error) {
			if _, leaves := input.Get("project"); leaves {
				return nil, nil, fault.New(fault.Refused, "this server works in one project alone").WithHint("Leave project out.")
			}
			return a, input, nil
		}))
	}
	return nil
}

func newTool(spec action.Spec, input schema.Type) *sdk.Tool {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: spec.Effect == action.Reads, IdempotentHint: spec.Idempotent || spec.Effect == action.Reads, OpenWorldHint: new(false)}
	if spec.Effect != action.Reads {
		hints.DestructiveHint = new(spec.Effect == action.Replaces)
	}
	input.Fields = slices.Concat(input.Fields, schema.For[caller]().Fields)
	return &sdk.Tool{Name: spec.Tool(), Description: spec.Summary, InputSchema: input.Short(), Annotations: hints}
}

func (s *Server) handler(to route) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		reply := s.call(ctx, req, to)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(reply.JSON())}}, IsError: !reply.OK}, nil
	}
}

func (s *Server) call(ctx context.Context, call *sdk.CallToolRequest, to route) action.Reply {
	var (
		arguments, common schema.Object
		err               error
	)
	if raw := call.Params.Arguments; len(raw) > 0 && string(raw) != "null" {
		if arguments, err = schema.ParseObject(raw); err != nil {
			return action.Failure(err, nil)
		}
	}
	for _, name := range schema.For[caller]().Names() {
		if value, given := arguments.Get(name); given {
			arguments, common = arguments.Without(name), common.With(name, value)
		}
	}
	req := app.Request{Who: identify(s, call)}
	from := bind[caller](common, &req.Faults)
	req.Action, req.Input, err = to(arguments.Without("wait_for_previous")) // Gemini CLI adds that one
	if err != nil {
		return action.Failure(err, nil)
	}
	if req.Dir = from.Cwd; from.Agent != "" {
		req.Who = req.Who.Named(from.Agent)
	}
	return s.run(ctx, req)
}

func bind[In any](arguments schema.Object, issues *fault.Issues) (in In) {
	t := schema.For[In]()
	t.Fill(&in, t.Check("", arguments, issues))
	return in
}

func (s *Server) do(arguments schema.Object) (*action.Action, schema.Object, error) {
	// Models often send an object whose fields they do not know as JSON text.
	input, _ := arguments.Get("input")
	if encoded, ok := input.(string); ok {
		arguments = arguments.With("input", schema.Typed{encoded})
	}
	var issues fault.Issues
	in := bind[doInput](arguments, &issues)
	if len(issues) > 0 {
		return nil, nil, issues.As(fault.Invalid).WithHint("Put the action's own fields inside input.")
	}
	a := s.app.Actions.Find(in.Action)
	if a == nil {
		return nil, nil, fault.Issues{{Path: "action", Message: "unknown action" + text.Suggest(in.Action, s.app.Actions.Names())}}.As(fault.Invalid).
			WithHint("describe, with no arguments, lists the actions.")
	}
	return a, in.Input, nil
}

func (s *Server) describe(arguments schema.Object) (*action.Action, schema.Object, error) {
	var issues fault.Issues
	in := bind[describeInput](arguments, &issues)
	return s.app.Actions.Find("schema"), schema.Object{{Name: "name", Value: in.Action}}, issues.Err()
}
