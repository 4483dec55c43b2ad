package action

import (
	"slices"
	"strings"
)

// Catalogue is all actions.
type Catalogue []*Action

// Find returns the action that a name, a command or a tool name means, or nil.
func (c Catalogue) Find(name string) *Action {
	name = strings.NewReplacer(" ", "_", ".", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	if i := slices.IndexFunc(c, func(a *Action) bool { return a.Tool() == name }); i >= 0 {
		return c[i]
	}
	return nil
}

// Names lists the actions' names.
func (c Catalogue) Names() []string {
	names := make([]string, len(c))
	for i, a := range c {
		names[i] = a.Name
	}
	return names
}
