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
	width = 100
)

// groupHelp lists a group's commands. The root's fits one screen, by naming
// only the verbs of each group.
func (r *run) groupHelp(group *cobra.Command) string {
	var b strings.Builder
	if !group.HasAvailableSubCommands() { // cobra's own commands
		return cmp.Or(group.Long, group.Short) + "\n"
	}
	if !group.HasParent() {
		b.WriteString(tagline + "\n\n")
	}
	fmt.Fprintf(&b, "Usage: %s COMMAND [flags]\n\n", group.CommandPath())
	order := []string{"demo", "init"}
	for _, a := range r.App.Actions {
		if words := a.Command(); !group.HasParent() || words[0] == group.Name() {
			order = append(order, words...)
		}
	}
	rank := func(cmd *cobra.Command) uint { return uint(slices.Index(order, cmd.Name())) } // the rest come last
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cmd := range slices.SortedStableFunc(slices.Values(group.Commands()), func(a, b *cobra.Command) int { return cmp.Compare(rank(a), rank(b)) }) {
		var verbs []string
		for _, verb := range cmd.Commands() {
			verbs = append(verbs, verb.Name())
		}
		if cmd.IsAvailableCommand() {
			fmt.Fprintf(table, "  %s\t%s\n", cmd.Name(), cmp.Or(strings.Join(verbs, " | "), cmd.Short))
		}
	}
	_ = table.Flush() // a Builder takes everything
	return b.String() + globalHelp + "\n`" + group.CommandPath() + " COMMAND --help` says more, and `belay --version` names this build.\n"
}

func commandHelp(spec action.Spec, input schema.Type) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nUsage: belay %s", wrap(spec.Description()), strings.Join(spec.Command(), " "))
	for _, name := range spec.Args {
		f, _ := input.Field(name)
		arg := strings.ToUpper(name)
		if f.Kind == schema.Array {
			arg += "..."
		}
		if !f.Required {
			arg = "[" + arg + "]"
		}
		b.WriteString(" " + arg)
	}
	b.WriteString(" [flags]\n")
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

func wrap(s string) string {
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
