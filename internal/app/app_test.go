package app

import (
	"slices"
	"testing"
)

// A field of one of these names reaches the user's own settings, other projects or other folders.
var fieldsThatLeave = []string{"linked", "global", "worktree", "audio"}

func TestNoFieldLeadsOutOfTheProjectOverHTTP(t *testing.T) {
	for _, a := range New().Actions {
		fields := a.Input().Names()
		for _, local := range a.LocalFields {
			if !slices.Contains(fields, local) {
				t.Errorf("%s has no field %s", a.Name, local)
			}
		}

		for _, field := range fields {
			if a.OverHTTP && slices.Contains(fieldsThatLeave, field) && !a.IsLocal(field) {
				t.Errorf("%s offers %s over HTTP; list it in LocalFields", a.Name, field)
			}
		}
	}
}
