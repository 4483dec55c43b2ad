package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// meant gives the commands for words that people bring from other tools. Under
// a noun, the noun's own verb comes before the one that serves every record.
var meant = map[string]string{
	"show": "get", "view": "get", "get": "show", "edit": "update", "close": "done", "ls": "list", "rm": "remove", "delete": "remove", "create": "add", "new": "add",
	"belay brief": "context", "belay plan": "sequence add", "belay note": "remember", "belay dashboard": "serve", "belay log": "changes",
}

// usesRecordVerbs reports whether a group leaves showing, editing and removing to `belay record`.
func usesRecordVerbs(group *cobra.Command) bool {
	return group.Name() == "task" || group.Name() == "memory"
}

func (r *run) unknown(group *cobra.Command, word string) error {
	var names []string
	for _, cmd := range group.Commands() {
		names = append(names, cmd.Name())
	}
	near := text.Suggest(word, names)
	offer := func(name string) string {
		if name == "serve" || r.App.Actions.Find(name) != nil {
			return "; did you mean belay " + strings.NewReplacer(".", " ", "_", " ").Replace(name) + "?"
		}
		return ""
	}
	if group.HasParent() {
		if usesRecordVerbs(group) {
			near = cmp.Or(offer("record "+meant[word]), offer("record "+word), near)
		}
		near = cmp.Or(offer(group.Name()+" "+meant[word]), near)
	} else {
		near = cmp.Or(offer(meant["belay "+word]), near, offer(word))
		for _, a := range r.App.Actions { // the right verb without its noun
			if strings.HasSuffix(a.Name, "."+word) {
				near = cmp.Or(near, offer(a.Name))
			}
		}
	}
	return fault.New(fault.Invalid, "%s has no command %s%s", group.CommandPath(), schema.Quote(word), near).
		WithHint("`%s --help` lists the commands.", group.CommandPath())
}
