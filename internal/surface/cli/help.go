package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/schema"
)

const (
	tagline    = "Belay: many coding agents, one repository, nothing lost."
	globalHelp = `
Every command takes:
  --json          Reply with one JSON object
  -C DIR          Run as if started in DIR
  --agent NAME    The name that you work under
  --input FILE    Give an action's whole input as JSON or YAML; - is stdin
`
)

// purposes groups the first words of all commands for the root's help, which fits one screen.
var purposes = [][2]string{
	{"Get started", "demo init doctor trust"},
	{"A turn at work", "start context finish"},
	{"Plan", "task sequence vocabulary"},
	{"Hand out work", "dispatch mission loop recipe role skill proposal worker"},
	{"Talk", "mail handoff request"},
	{"Change files", "change file timeline restore lease why verify policy deps"},
	{"Remember", "remember search ask capture memory instruction bootstrap code registry record"},
	{"Oversee", "serve board who status digest audit denials stats changes statusline emit"},
	{"Share", "sync link project import export migrate purge"},
	{"Connect", "mcp hook plugin webhook token service uninstall completion"},
	{"About", "whoami env schema rebuild"},
}

func rootHelp() string {
	var b strings.Builder
	b.WriteString(tagline + "\n\nUsage: belay COMMAND [--json] [-C DIR] [--agent NAME] [flags]\n\n")
	for _, p := range purposes {
		fmt.Fprintf(&b, "  %-15s %s\n", p[0], strings.ReplaceAll(wrap(p[1], 60), "\n", "\n"+strings.Repeat(" ", 18)))
	}
	return b.String() + "\n`belay COMMAND --help` says more, and `belay schema` sums up every action.\n"
}

// groupHelp lists a group's commands, in the catalogue's order.
func (r *run) groupHelp(group *cobra.Command) string {
	if !group.HasParent() {
		return rootHelp()
	} else if !group.HasAvailableSubCommands() { // cobra's own commands
		return cmp.Or(group.Long, group.Short) + "\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s COMMAND [flags]\n\n", group.CommandPath())
	rank := func(cmd *cobra.Command) int { return slices.Index(r.App.Actions.Names(), group.Name()+"."+cmd.Name()) }
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cmd := range slices.SortedStableFunc(slices.Values(group.Commands()), func(a, b *cobra.Command) int { return rank(a) - rank(b) }) {
		fmt.Fprintf(table, "  %s\t%s\n", cmd.Name(), cmd.Short)
	}
	_ = table.Flush() // a Builder takes everything
	if usesRecordVerbs(group) {
		b.WriteString("\n`belay record get`, `update` and `remove` show, edit and remove one.\n")
	}
	return b.String() + globalHelp + "\n`" + group.CommandPath() + " COMMAND --help` says more.\n"
}

func usage(spec action.Spec, input schema.Type) string {
	words := append([]string{"belay"}, spec.Command()...)
	for _, name := range spec.Args {
		f, _ := input.Field(name)
		arg := strings.ToUpper(name)
		if f.Kind == schema.Array {
			arg += "..."
		}
		if !f.Required {
			arg = "[" + arg + "]"
		}
		words = append(words, arg)
	}
	for _, f := range input.Fields {
		if f.Required && !slices.Contains(spec.Args, f.Name) {
			words = append(words, flagOf(f), placeholder(f.Type))
		}
	}
	return strings.Join(words, " ") + " [flags]"
}

func commandHelp(spec action.Spec, input schema.Type) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nUsage: %s\n", wrap(spec.Description(), 100), usage(spec, input))
	if len(input.Fields) > 0 {
		b.WriteString("\n")
	}
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, f := range input.Fields {
		doc := f.Doc
		if choices := choicesOf(f); len(choices) > 0 {
			doc += ": " + strings.Join(choices, ", ")
		}
		if f.Default != "" {
			doc += " (default " + f.Default + ")"
		}
		fmt.Fprintf(table, "  %s %s\t%s\n", flagOf(f), placeholder(f.Type), doc)
	}
	_ = table.Flush() // a Builder takes everything
	return b.String() + globalHelp
}

func flagOf(f schema.Field) string { return "--" + strings.ReplaceAll(f.Name, "_", "-") }

func choicesOf(f schema.Field) []string {
	if f.Kind == schema.Array {
		return f.Elem.Choices
	}
	return f.Choices
}

func placeholder(t schema.Type) string {
	switch {
	case t.Kind == schema.Boolean:
		return ""
	case t.Kind == schema.Integer:
		return "N"
	case t.Kind == schema.Map, t.Kind == schema.Array && t.Elem.Kind == schema.Map:
		return "JSON"
	case t.Kind == schema.Array:
		return "A,B"
	case t.Stream:
		return "FILE"
	case t.Format == schema.Duration:
		return "TIME"
	default:
		return "TEXT"
	}
}

func wrap(s string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(s, "\n") {
		for len(line) > width && strings.Contains(line[:width], " ") {
			cut := strings.LastIndexByte(line[:width], ' ')
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// complete offers a command's flags, and the choices of a flag or an argument.
func complete(spec action.Spec, input schema.Type, args []string, word string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	if strings.HasPrefix(word, "-") {
		for _, f := range input.Fields {
			if strings.HasPrefix(flagOf(f), word) {
				offers = append(offers, cobra.CompletionWithDesc(flagOf(f), f.Doc))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	const mark = "\x00" // no real word holds it
	for _, given := range parse(spec, input, append(args, mark), new(globals)).fields {
		if typed, _ := given.Value.(schema.Typed); slices.Contains(typed, mark) {
			f, _ := input.Field(given.Name)
			offers = slices.DeleteFunc(choicesOf(f), func(choice string) bool { return !strings.HasPrefix(choice, word) })
		}
	}
	if len(offers) > 0 {
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// completeCommand offers a group's commands after global flags, where cobra itself offers none.
func completeCommand(group *cobra.Command, args []string, word string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	line := parse(action.Spec{}, schema.Type{}, args, new(globals))
	if len(line.faults) > 0 { // as when the word is a flag's value
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, cmd := range group.Commands() {
		if len(args) > 0 && cmd.IsAvailableCommand() && strings.HasPrefix(cmd.Name(), word) {
			offers = append(offers, cobra.CompletionWithDesc(cmd.Name(), cmd.Short))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
