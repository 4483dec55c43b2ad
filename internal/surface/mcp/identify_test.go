package mcp

import (
	"testing"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
)

func TestWhoMakesACall(t *testing.T) {
	tests := []struct {
		name        string
		environment harness.Session
		client      string
		meta        map[string]any
		harness     string
		id          string
		process     string
	}{
		{
			name:        "a client that is no harness is whoever started it",
			environment: harness.Session{Harness: "gemini", ID: "outer"},
			harness:     "gemini",
			id:          "outer",
		},
		{
			name:        "a harness does not inherit another's session",
			environment: harness.Session{Harness: "claude", ID: "outer"},
			client:      "gemini",
			harness:     "gemini",
		},
		{
			name:        "Codex does not inherit even its own",
			environment: harness.Session{Harness: "codex", ID: "outer"},
			client:      "codex",
			harness:     "codex",
		},
		{
			name:    "Codex names its thread",
			meta:    map[string]any{"threadId": "thread"},
			harness: "codex",
			id:      "thread",
		},
		{
			name:    "Claude Code is known by its process",
			meta:    map[string]any{"claudecode/toolUseId": "call"},
			harness: "claude",
			process: "parent",
		},
	}
	for _, tt := range tests {
		s := &Server{who: app.Identity{Session: tt.environment}, parent: "parent"}
		got := s.callerOf(tt.client, tt.meta)
		if got.Harness != tt.harness || got.ID != tt.id || got.Process != tt.process {
			t.Errorf("%s: got %+v", tt.name, got.Session)
		}
	}
}
