package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// flagCompleter offers a command's flags, and the choices of a flag or an argument.
func flagCompleter(spec action.Spec, input func() schema.Type) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if strings.HasPrefix(word, "-") {
			return offerFlags(input(), word), cobra.ShellCompDirectiveNoFileComp
		}

		offers := offerChoices(spec, input(), args, word)
		if len(offers) == 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

func offerFlags(input schema.Type, word string) []cobra.Completion {
	var offers []cobra.Completion
	for _, field := range input.Fields {
		if strings.HasPrefix(flagOf(field), word) {
			offers = append(offers, cobra.CompletionWithDesc(flagOf(field), field.Doc))
		}
	}
	return offers
}

// offerChoices parses the line with a mark in the word's place, to see which field the word is for.
func offerChoices(spec action.Spec, input schema.Type, args []string, word string) []cobra.Completion {
	const mark = "\x00" // no real word holds it
	line := parse(spec, input, append(args, mark), new(globals))

	var offers []cobra.Completion
	for _, field := range input.Fields {
		if !slices.Contains(line.words(field.Name), mark) {
			continue
		}
		for _, choice := range choicesOf(field) {
			if strings.HasPrefix(choice, word) {
				offers = append(offers, choice)
			}
		}
	}
	return offers
}

// completeCommand offers a group's commands after global flags, where cobra itself offers none.
func completeCommand(group *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}

	line := parse(action.Spec{}, schema.Type{}, args, new(globals))
	if len(line.faults) > 0 { // as when the word is a flag's value
		return nil, cobra.ShellCompDirectiveDefault
	}

	var offers []cobra.Completion
	for _, cmd := range group.Commands() {
		if cmd.IsAvailableCommand() && strings.HasPrefix(cmd.Name(), word) {
			offers = append(offers, cobra.CompletionWithDesc(cmd.Name(), cmd.Short))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
