package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/app"
)

func TestLeadingAction(t *testing.T) {
	actions := app.New().Actions
	for _, tt := range []struct{ line, name, rest string }{
		{"task ready --limit 3", "task.ready", "--limit 3"},
		{"status --json", "status", "--json"},
		{"dispatch land --quick", "dispatch.land", "--quick"},
		{"dispatch --json land", "", ""},
		{"task", "", ""},
		{"task.ready", "", ""},
		{"--json status", "", ""},
	} {
		var name string
		a, rest := leadingAction(actions, strings.Fields(tt.line))
		if a != nil {
			name = a.Name
		}
		if name != tt.name || a != nil && !slices.Equal(rest, strings.Fields(tt.rest)) {
			t.Errorf("%s: got %q with %q, want %q with %q", tt.line, name, rest, tt.name, tt.rest)
		}
	}
}
