package mcp

import (
	"context"
	"slices"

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
		"all",
		string(action.Core), string(action.Standard), string(action.Admin),
		string(action.Session), string(action.Tasks), string(action.Team),
		string(action.Files), string(action.Memory), string(action.Setup),
	}
}

var defaultTools = []toolSet{toolSet(action.Core)}

// formerCore are the actions that a release has listed by default, and that clients may therefore call by name.
var formerCore = []string{"context", "lease.take"}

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
	Query  string `json:"query" doc:"What you want to do"`
	Action string `json:"action" is:"word" doc:"Such as task.done"`
}

// route turns a tool's own arguments into a request for an action.
type route func(schema.Object) (*action.Action, schema.Object, error)

var (
	doSpec = action.Spec{
		Name:    "do",
		Summary: "Run any other action, such as lease.take, context, task.ready, timeline or restore.",
		Effect:  action.Replaces,
	}
	describeSpec = action.Spec{
		Name:    "describe",
		Summary: "Get an action's input schema, find actions by what they do, or list their names.",
	}
)

func (s *Server) addTools(sets []toolSet) {
	isDefault := slices.Equal(sets, defaultTools)
	hasCore := slices.Contains(sets, toolSet(action.Core))
	var unlisted []string
	for _, a := range s.app.Actions {
		isListed := slices.ContainsFunc(sets, func(set toolSet) bool { return set.has(a) })
		isCallable := isListed || hasCore && slices.Contains(formerCore, a.Name)
		if !isCallable {
			continue
		}
		if s.who.Remote { // those that would be refused make room for the former ones
			isListed = a.OverHTTP
		}
		if !isListed {
			unlisted = append(unlisted, a.Tool())
		}

		tool := newTool(a.Spec, a.Input())
		if !isDefault { // the default list is kept small
			tool.Description = a.Description()
			tool.Meta = sdk.Meta{"belay/tier": a.Tier, "belay/category": a.Category}
		}
		s.sdk.AddTool(tool, s.handler(routeTo(a)))
	}

	s.sdk.AddTool(newTool(doSpec, schema.For[doInput]()), s.handler(s.do))
	s.sdk.AddTool(newTool(describeSpec, schema.For[describeInput]()), s.handler(s.describe))
	s.sdk.AddReceivingMiddleware(withoutListing(unlisted))
}

// withoutListing keeps some tools out of the list. They can still be called.
func withoutListing(names []string) sdk.Middleware {
	isUnlisted := func(tool *sdk.Tool) bool { return slices.Contains(names, tool.Name) }
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*sdk.ListToolsResult); ok && list != nil {
				list.Tools = slices.DeleteFunc(slices.Clone(list.Tools), isUnlisted)
			}
			return result, err
		}
	}
}

// addConfinedTool offers an action that cannot be sent to another project.
func (s *Server) addConfinedTool(name string) error {
	a := s.app.Actions.Find(name)
	if a == nil {
		message := "there is no tool " + schema.Quote(name) + text.Suggest(name, s.app.Actions.Names())
		return fault.Issues{{Path: "only", Message: message}}.Err()
	}

	input := a.Input()
	input.Fields = slices.DeleteFunc(slices.Clone(input.Fields), func(f schema.Field) bool {
		return f.Name == "project"
	})
	s.sdk.AddTool(newTool(a.Spec, input), s.handler(routeWithinProject(a)))
	return nil
}

func newTool(spec action.Spec, input schema.Type) *sdk.Tool {
	onlyReads := spec.Effect == action.Reads
	hints := &sdk.ToolAnnotations{
		ReadOnlyHint:   onlyReads,
		IdempotentHint: onlyReads || spec.Idempotent,
		OpenWorldHint:  new(false),
	}
	if !onlyReads {
		hints.DestructiveHint = new(spec.Effect == action.Replaces)
	}

	input.Fields = slices.Concat(input.Fields, schema.For[caller]().Fields)
	return &sdk.Tool{Name: spec.Tool(), Description: spec.Summary, InputSchema: input.Short(), Annotations: hints}
}

func (s *Server) handler(to route) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		reply := s.call(ctx, req, to)
		envelope := &sdk.TextContent{Text: string(reply.JSON())}
		return &sdk.CallToolResult{Content: []sdk.Content{envelope}, IsError: !reply.OK}, nil
	}
}

func (s *Server) call(ctx context.Context, call *sdk.CallToolRequest, to route) action.Reply {
	own, common, err := splitArguments(call.Params.Arguments)
	if err != nil {
		return action.Failure(err, nil)
	}
	a, input, err := to(own)
	if err != nil {
		return action.Failure(err, nil)
	}

	req := app.Request{Action: a, Input: input, Who: identify(s, call), Watcher: watcherOf(ctx, call)}
	from := bind[caller](common, &req.Faults)
	req.Dir = from.Cwd
	if from.Agent != "" {
		req.Who = req.Who.Named(from.Agent)
	}
	return s.run(ctx, req)
}

// splitArguments parts a tool's own arguments from those that every tool takes.
func splitArguments(raw []byte) (own, common schema.Object, err error) {
	if len(raw) == 0 || string(raw) == "null" {
		return nil, nil, nil
	}
	own, err = schema.ParseObject(raw)
	if err != nil {
		return nil, nil, err
	}

	for _, name := range schema.For[caller]().Names() {
		if value, given := own.Get(name); given {
			own = own.Without(name)
			common = common.With(name, value)
		}
	}
	return own.Without("wait_for_previous"), common, nil // Gemini CLI adds that one
}

func bind[In any](arguments schema.Object, issues *fault.Issues) In {
	t := schema.For[In]()
	checked := t.Check("", arguments, issues)

	var in In
	t.Fill(&in, checked)
	return in
}

func routeTo(a *action.Action) route {
	return func(input schema.Object) (*action.Action, schema.Object, error) { return a, input, nil }
}

func routeWithinProject(a *action.Action) route {
	return func(input schema.Object) (*action.Action, schema.Object, error) {
		if _, leaves := input.Get("project"); leaves {
			return nil, nil, fault.New(fault.Refused, "this server works in one project alone").
				WithHint("Leave project out.")
		}
		return a, input, nil
	}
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
		issues.Add("action", "unknown action%s", text.Suggest(in.Action, s.app.Actions.Names()))
		return nil, nil, issues.As(fault.Invalid).WithHint("describe lists the actions, or finds one by a query.")
	}
	return a, in.Input, nil
}

func (s *Server) describe(arguments schema.Object) (*action.Action, schema.Object, error) {
	var issues fault.Issues
	in := bind[describeInput](arguments, &issues)
	if len(issues) > 0 {
		return nil, nil, issues.Err()
	}
	return s.app.Actions.Find("schema"), with("name", in.Action).With("query", in.Query).With("brief", true), nil
}
