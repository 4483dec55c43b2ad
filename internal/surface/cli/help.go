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
var purposes = []struct{ name, commands string }{
	{"Get started", "demo init doctor trust"},
	{"A turn at work", "start context finish"},
	{"Plan", "task sequence vocabulary"},
	{"Hand out work", "dispatch mission loop recipe role skill proposal worker"},
	{"Talk", "mail handoff request"},
	{"Change files", "change file test commit timeline restore merge lease why verify policy deps"},
	{"Remember", "remember search ask capture memory instruction bootstrap code registry record"},
	{"Oversee", "serve board who status needs digest audit denials stats changes statusline emit"},
	{"Share", "sync link project import export migrate purge"},
	{"Connect", "mcp hook plugin webhook token service uninstall completion"},
	{"About", "whoami env schema rebuild recover"},
}

func rootHelp() string {
	var b strings.Builder
	b.WriteString(tagline + "\n\nUsage: belay COMMAND [--json] [-C DIR] [--agent NAME] [flags]\n\n")

	indent := strings.Repeat(" ", 18)
	for _, purpose := range purposes {
		commands := strings.ReplaceAll(wrap(purpose.commands, 60), "\n", "\n"+indent)
		fmt.Fprintf(&b, "  %-15s %s\n", purpose.name, commands)
	}

	b.WriteString("\n`belay COMMAND --help` says more, and `belay schema` sums up every action.\n")
	return b.String()
}

func (r *run) groupHelp(group *cobra.Command) string {
	if !group.HasParent() {
		return rootHelp()
	}
	if !group.HasAvailableSubCommands() { // cobra's own commands
		return cmp.Or(group.Long, group.Short) + "\n"
	}

	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s COMMAND [flags]\n\n", group.CommandPath())

	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cmd := range r.inCatalogueOrder(group) {
		fmt.Fprintf(table, "  %s\t%s\n", cmd.Name(), cmd.Short)
	}
	_ = table.Flush() // a Builder takes everything

	if usesRecordVerbs(group) {
		b.WriteString("\n`belay record get`, `update` and `remove` show, edit and remove one.\n")
	}
	b.WriteString(globalHelp)
	fmt.Fprintf(&b, "\n`%s COMMAND --help` says more.\n", group.CommandPath())
	return b.String()
}

func (r *run) inCatalogueOrder(group *cobra.Command) []*cobra.Command {
	names := r.app().Actions.Names()
	rank := func(cmd *cobra.Command) int { return slices.Index(names, group.Name()+"."+cmd.Name()) }

	commands := slices.Clone(group.Commands())
	slices.SortStableFunc(commands, func(a, b *cobra.Command) int { return rank(a) - rank(b) })
	return commands
}

func usage(spec action.Spec, input schema.Type) string {
	words := append([]string{"belay"}, spec.Command()...)
	for _, name := range spec.Args {
		field, _ := input.Field(name)
		arg := strings.ToUpper(name)
		if field.Kind == schema.Array {
			arg += "..."
		}
		if !field.Required {
			arg = "[" + arg + "]"
		}
		words = append(words, arg)
	}

	for _, field := range input.Fields {
		if field.Required && !slices.Contains(spec.Args, field.Name) {
			words = append(words, flagOf(field), placeholder(field.Type))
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
	for _, field := range input.Fields {
		fmt.Fprintf(table, "  %s %s\t%s\n", flagOf(field), placeholder(field.Type), fieldHelp(field))
	}
	_ = table.Flush() // a Builder takes everything

	return b.String() + globalHelp
}

func fieldHelp(field schema.Field) string {
	help := field.Doc
	if choices := choicesOf(field); len(choices) > 0 {
		help += ": " + strings.Join(choices, ", ")
	}
	if field.Default != "" {
		help += " (default " + field.Default + ")"
	}
	return help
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
			lines = append(lines, line[:cut])
			line = line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
