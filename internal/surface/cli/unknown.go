package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// ourVerb gives Belay's verbs for those that people bring from other tools.
var ourVerb = map[string]string{
	"show":   "get",
	"view":   "get",
	"get":    "show",
	"edit":   "update",
	"close":  "done",
	"ls":     "list",
	"rm":     "remove",
	"delete": "remove",
	"create": "add",
	"new":    "add",
}

// ourCommand does the same for first words.
var ourCommand = map[string]string{
	"brief":     "context",
	"plan":      "sequence add",
	"note":      "remember",
	"dashboard": "serve",
	"log":       "changes",
}

// usesRecordVerbs reports whether a group leaves showing, editing and removing to `belay record`.
func usesRecordVerbs(group *cobra.Command) bool {
	return group.Name() == "task" || group.Name() == "memory"
}

// unknown is the error for a word that is none of a group's commands. It suggests what may have been meant.
func (r *run) unknown(group *cobra.Command, word string) error {
	var names []string
	for _, cmd := range group.Commands() {
		names = append(names, cmd.Name())
	}
	typo := text.Suggest(word, names)

	var suggestion string
	if group.HasParent() {
		suggestion = cmp.Or(r.suggestVerb(group, word), typo)
	} else {
		suggestion = cmp.Or(r.suggest(ourCommand[word]), typo, r.suggest(word), r.suggestNoun(word))
	}

	return fault.New(fault.Invalid, "%s has no command %s%s", group.CommandPath(), schema.Quote(word), suggestion).
		WithHint("`%s --help` lists the commands.", group.CommandPath())
}

// suggestVerb prefers a group's own verb to the one that serves every record.
func (r *run) suggestVerb(group *cobra.Command, word string) string {
	own := r.suggest(group.Name() + " " + ourVerb[word])
	if own != "" || !usesRecordVerbs(group) {
		return own
	}
	return cmp.Or(r.suggest("record "+ourVerb[word]), r.suggest("record "+word))
}

// suggestNoun finds the command for a verb that was given without its noun.
func (r *run) suggestNoun(verb string) string {
	for _, a := range r.app().Actions {
		if strings.HasSuffix(a.Name, "."+verb) {
			return r.suggest(a.Name)
		}
	}
	return ""
}

// suggest returns the end of a message that offers a command, if there is one of that name.
func (r *run) suggest(name string) string {
	if name != serveSpec.Name && r.app().Actions.Find(name) == nil {
		return ""
	}
	command := strings.NewReplacer(".", " ", "_", " ").Replace(name)
	return "; did you mean belay " + command + "?"
}
