package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/surface/demo"
	"github.com/belay-dev/belay/internal/surface/mcp"
	"github.com/belay-dev/belay/internal/surface/web"
)

// commands builds the tree of commands. Cobra finds the command and serves
// help and completion; parse reads the flags.
func (r *run) commands(args []string) *cobra.Command {
	root := r.group("belay")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(r.Out)
	root.SetErr(r.Err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fault.New(fault.Invalid, "%v", err) })
	root.PersistentFlags().BoolVar(&r.json, "json", false, "Reply with one JSON object")
	root.PersistentFlags().StringVarP(&r.dir, "C", "C", "", "Run as if started in this folder")
	root.PersistentFlags().StringVar(&r.agent, "agent", "", "The name that you work under")
	root.PersistentFlags().BoolP("help", "h", false, "Describe the command")
	root.PersistentFlags().Bool("dry-run", false, "") // or cobra would take a command's name after it for its value
	root.PersistentFlags().Lookup("dry-run").Hidden = true
	root.Flags().Bool("version", false, "Print the version")

	groups := map[string]*cobra.Command{}
	for _, a := range r.reachable(args) {
		parent, words := root, a.Command()
		if len(words) > 1 {
			if groups[words[0]] == nil {
				groups[words[0]] = r.group(words[0])
				root.AddCommand(groups[words[0]])
			}
			parent = groups[words[0]]
		}
		cmd := r.command(a.Spec, a.Input, func(cmd *cobra.Command, line commandLine) error { return r.act(cmd.Context(), a, line) })
		parent.AddCommand(cmd)
		if len(words) == 1 { // it may hold the commands that come after it
			cmd.Args, groups[words[0]] = cobra.ArbitraryArgs, cmd
		}
	}
	root.AddCommand(program(r, demoSpec, r.demo), program(r, mcpSpec, r.mcp), program(r, serveSpec, r.serve), r.command(hookSpec, schema.For[hookInput], r.hook))
	return root
}

// reachable leaves out the actions that the first word rules out, since each command adds to the start-up.
func (r *run) reachable(args []string) (named []*action.Action) {
	all := append(slices.Clip(r.App.Actions), r.App.Worker)
	if len(args) == 0 {
		return all
	}
	for _, a := range all {
		if first, _, _ := strings.Cut(a.Name, "."); first == args[0] {
			named = append(named, a)
		}
	}
	if len(named) == 0 && args[0] != hookSpec.Name {
		return all
	}
	return named
}

func (r *run) command(spec action.Spec, input func() schema.Type, do func(*cobra.Command, commandLine) error) *cobra.Command {
	words := spec.Command()
	cmd := &cobra.Command{
		Use: words[len(words)-1], Short: spec.Summary, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			line := parse(spec, input(), args, &r.globals)
			if line.help {
				return cmd.Help()
			}
			return do(cmd, line)
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return complete(spec, input(), args, word)
		},
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { r.write(commandHelp(spec, input())) })
	return cmd
}

// group makes a command that only holds others.
func (r *run) group(name string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: "The commands of " + name, DisableFlagParsing: true, Args: cobra.ArbitraryArgs}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flags := schema.For[struct {
			Command string `json:"command"`
			Version bool   `json:"version"`
		}]()
		line := parse(action.Spec{Args: []string{"command"}}, flags, args, &r.globals)
		command, named := line.fields.Get("command")
		_, versionAsked := line.fields.Get("version")
		switch typed, _ := command.(schema.Typed); {
		case versionAsked, named && typed[0] == "version" && !cmd.HasParent():
			r.reply(action.Success(version{app.Version()}, nil))
			return nil
		case named:
			return r.unknown(cmd, typed[0])
		case r.json, len(line.fields) > 0:
			return fault.New(fault.Invalid, "%s needs a command", cmd.CommandPath()).WithHint("`%s --help` lists them.", cmd.CommandPath())
		default:
			return cmd.Help()
		}
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { r.write(r.groupHelp(cmd)) })
	cmd.ValidArgsFunction = completeCommand
	return cmd
}

type version struct {
	Version string `json:"version"`
}

func (v version) Print(p *term.Page) { p.Line("belay %s", v.Version) }

// program makes a command that is no action, with flags of the same sort.
func program[In any](r *run, spec action.Spec, do func(*cobra.Command, In) error) *cobra.Command {
	return r.command(spec, schema.For[In], func(cmd *cobra.Command, line commandLine) error {
		var in In
		t := schema.For[In]()
		t.Fill(&in, t.Check("", line.fields, &line.faults))
		if len(line.faults) > 0 {
			return line.faults.As(fault.Invalid).WithHint("`belay %s --help` lists its flags.", spec.Name)
		}
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		return do(cmd, in)
	})
}

var (
	demoSpec  = action.Spec{Name: "demo", Summary: "Watch real agents share a scratch repository."}
	mcpSpec   = action.Spec{Name: "mcp", Summary: "Serve the actions to an agent, as MCP tools over stdio."}
	serveSpec = action.Spec{Name: "serve", Summary: "Serve the dashboard, the HTTP API and MCP, and deliver webhooks.", Help: "With BELAY_TOKEN set, or after `belay token add`, every caller needs a token."}
)

func (r *run) demo(cmd *cobra.Command, in demo.Options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	narration := r.Out
	if r.json {
		narration = r.Err
	}
	result, err := demo.Run(cmd.Context(), self, in, narration)
	if err == nil {
		r.reply(action.Success(result, nil))
	}
	return err
}

func (r *run) mcp(cmd *cobra.Command, in mcp.Options) error {
	r.json, r.acted = false, true // stdout belongs to the protocol
	if socket := cmp.Or(in.Relay, r.Getenv(app.SocketVariable)); socket != "" {
		return mcp.Relay(cmd.Context(), socket, r.In, r.Out)
	}
	r.warn(app.Recover(cmd.Context(), r.dir))
	server, err := mcp.New(r.App, r.dir, r.identity(), in)
	if err != nil {
		return err
	}
	return server.Serve(cmd.Context(), r.In, r.Out)
}

func (r *run) serve(cmd *cobra.Command, in web.Options) error {
	site, err := r.App.Site(cmd.Context(), r.dir)
	if err != nil {
		return err
	}
	server, at, err := web.Listen(site, r.identity(), r.Getenv("BELAY_TOKEN"), in, r.Err)
	if err != nil {
		return err
	}
	r.reply(action.Success(at, nil))
	return server.Serve(cmd.Context())
}
