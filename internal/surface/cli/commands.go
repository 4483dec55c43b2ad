package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// commands builds the tree of commands. Cobra finds the command and serves help and completion; parse reads the flags.
func (r *run) commands() *cobra.Command {
	root := r.root()

	groups := map[string]*cobra.Command{}
	for _, a := range append(slices.Clip(r.app().Actions), app.Worker()) {
		cmd := r.command(a.Spec, a.Input, r.handlerOf(a))

		words := a.Command()
		first := words[0]
		if len(words) == 1 {
			root.AddCommand(cmd)
			cmd.Args = cobra.ArbitraryArgs
			groups[first] = cmd // it may hold the commands that come after it
			continue
		}
		if groups[first] == nil {
			groups[first] = r.group(first)
			root.AddCommand(groups[first])
		}
		groups[first].AddCommand(cmd)
	}

	root.AddCommand(r.programs()...)
	return root
}

func (r *run) root() *cobra.Command {
	root := r.group("belay")
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(r.Out)
	root.SetErr(r.Err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fault.New(fault.Invalid, "%v", err) })
	root.Flags().Bool("version", false, "Print the version")

	flags := root.PersistentFlags()
	flags.BoolVar(&r.json, "json", false, "Reply with one JSON object")
	flags.StringVarP(&r.dir, "C", "C", "", "Run as if started in this folder")
	flags.StringVar(&r.agent, "agent", "", "The name that you work under")
	flags.BoolP("help", "h", false, "Describe the command")
	flags.Bool("dry-run", false, "") // or cobra would take a command's name after it for its value
	flags.Lookup("dry-run").Hidden = true
	return root
}

// handler carries out a command whose words have been read.
type handler func(context.Context, commandLine) error

func (r *run) handlerOf(a *action.Action) handler {
	return func(ctx context.Context, line commandLine) error { return r.act(ctx, a, line) }
}

// carryOut reads the words after a command's name, and runs or describes it.
func (r *run) carryOut(ctx context.Context, spec action.Spec, input schema.Type, args []string, handle handler) error {
	line := parse(spec, input, args, &r.globals)
	if line.help {
		r.write(commandHelp(spec, input))
		return nil
	}
	return handle(ctx, line)
}

// command makes a command with a flag for each field of its input. The input's type is derived only if it is needed.
func (r *run) command(spec action.Spec, input func() schema.Type, handle handler) *cobra.Command {
	words := spec.Command()
	cmd := &cobra.Command{
		Use:                words[len(words)-1],
		Short:              spec.Summary,
		DisableFlagParsing: true,
		ValidArgsFunction:  flagCompleter(spec, input),
		RunE: func(cmd *cobra.Command, args []string) error {
			return r.carryOut(cmd.Context(), spec, input(), args, handle)
		},
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { r.write(commandHelp(spec, input())) })
	return cmd
}

// group makes a command that only holds others.
func (r *run) group(name string) *cobra.Command {
	cmd := &cobra.Command{
		Use:                name,
		Short:              "The commands of " + name,
		DisableFlagParsing: true,
		Args:               cobra.ArbitraryArgs,
		ValidArgsFunction:  completeCommand,
		RunE:               r.runGroup,
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { r.write(r.groupHelp(cmd)) })
	return cmd
}

type groupInput struct {
	Command string `json:"command"`
	Version bool   `json:"version"`
}

// runGroup answers a command line that names none of a group's commands.
func (r *run) runGroup(group *cobra.Command, args []string) error {
	line := r.parseGroup(args)
	command, isNamed := line.first("command")

	switch {
	case line.has("version"), command == "version" && !group.HasParent():
		r.printVersion()
		return nil
	case isNamed:
		return r.unknown(group, command)
	case r.json, len(line.fields) > 0:
		return fault.New(fault.Invalid, "%s needs a command", group.CommandPath()).
			WithHint("`%s --help` lists them.", group.CommandPath())
	default:
		return group.Help()
	}
}

func (r *run) parseGroup(args []string) commandLine {
	return parse(action.Spec{Args: []string{"command"}}, schema.For[groupInput](), args, &r.globals)
}

func (r *run) printVersion() { r.reply(action.Success(version{app.Version()}, nil)) }

type version struct {
	Version string `json:"version"`
}

func (v version) Print(p *term.Page) { p.Line("belay %s", v.Version) }
