package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// commands builds the tree of commands. Cobra finds the command and serves help and completion; parse reads the flags.
func (r *run) commands(args []string) *cobra.Command {
	root := r.root()

	groups := map[string]*cobra.Command{}
	for _, a := range r.reachable(args) {
		cmd := r.command(a.Spec, a.Input, func(cmd *cobra.Command, line commandLine) error {
			return r.act(cmd.Context(), a, line)
		})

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

// reachable leaves out the actions that the first word rules out, since each command adds to the start-up.
func (r *run) reachable(args []string) []*action.Action {
	all := append(slices.Clip(r.App.Actions), app.Worker())
	if len(args) == 0 {
		return all
	}

	var named []*action.Action
	for _, a := range all {
		first, _, _ := strings.Cut(a.Name, ".")
		if first == args[0] {
			named = append(named, a)
		}
	}
	if len(named) == 0 && args[0] != hookSpec.Name {
		return all
	}
	return named
}

// handler carries out a command whose words have been read.
type handler func(*cobra.Command, commandLine) error

// command makes a command with a flag for each field of its input. The input's type is derived only if it is needed.
func (r *run) command(spec action.Spec, input func() schema.Type, handle handler) *cobra.Command {
	words := spec.Command()
	cmd := &cobra.Command{
		Use:                words[len(words)-1],
		Short:              spec.Summary,
		DisableFlagParsing: true,
		ValidArgsFunction:  flagCompleter(spec, input),
		RunE: func(cmd *cobra.Command, args []string) error {
			line := parse(spec, input(), args, &r.globals)
			if line.help {
				return cmd.Help()
			}
			return handle(cmd, line)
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
	line := parse(action.Spec{Args: []string{"command"}}, schema.For[groupInput](), args, &r.globals)
	command, isNamed := line.first("command")

	switch {
	case line.has("version"), command == "version" && !group.HasParent():
		r.reply(action.Success(version{app.Version()}, nil))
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

type version struct {
	Version string `json:"version"`
}

func (v version) Print(p *term.Page) { p.Line("belay %s", v.Version) }
