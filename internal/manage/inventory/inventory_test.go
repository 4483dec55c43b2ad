package inventory

import (
	"fmt"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestScanningKeepsOnlyProgramsAndHosts(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, ".mcp.json", `{"mcpServers": {
		"db": {"command": "pg-mcp", "args": ["--password", "hunter2"]},
		"web": {"url": "https://me:hunter2@example.com/mcp?key=hunter2"}}}`)
	wstest.WriteFile(t, ws, "opencode.jsonc", `{"mcp": {"db": {"command": ["pg-mcp", "hunter2"]}}}`)
	wstest.WriteFile(t, ws, ".claude/settings.json",
		`{"hooks": {"Stop": [{"hooks": [{"command": "KEY=hunter2 bin/lint --all"}]}]}}`)
	wstest.WriteFile(t, ws, ".claude/skills/ship/SKILL.md", "---\ndescription: Release it\n---\n")

	var got []string
	for _, e := range scanSettings(ws.Console, ws.Repo, false) {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%v", e.Of, e.Name, e.About, e.Command, e.Paths))
	}

	want := []string{
		"skill|ship|Release it||[.claude/skills/ship/SKILL.md]",
		"mcp|db||pg-mcp|[.mcp.json opencode.jsonc]",
		"mcp|web||https://example.com|[.mcp.json]",
		"hook|Stop lint||bin/lint|[.claude/settings.json]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRegisteringAgainKeepsWhatIsLeftOut(t *testing.T) {
	ws := wstest.New(t)
	save := func(e entry) entry {
		wstest.Update(t, ws, func(tx *store.Tx) (err error) {
			e, err = register(tx, e)
			return err
		})
		return e
	}

	first := save(entry{Of: "tool", Name: "lint", About: "Checks style", Command: "make lint", Paths: []string{"a"}})
	second := save(entry{Of: "tool", Name: "Lint", Command: "just lint", Paths: []string{"b"}})

	if second.ID != first.ID || second.About != "Checks style" || second.Command != "just lint" {
		t.Errorf("got %+v after %+v", second, first)
	}
	if !slices.Equal(second.Paths, []string{"a", "b"}) {
		t.Errorf("paths = %q", second.Paths)
	}
}

func TestPick(t *testing.T) {
	entries := []entry{
		{ID: "1", Of: skill, Name: "db"},
		{ID: "2", Of: server, Name: "db"},
		{ID: "3", Of: hook, Name: "lint"},
	}
	tests := []struct {
		name, given string
		kind        entryKind
		want        string
		fails       fault.Code
	}{
		{name: "a name in any case", given: "LINT", want: "3"},
		{name: "a shared name with its kind", given: "db", kind: server, want: "2"},
		{name: "a shared name alone", given: "db", fails: fault.Invalid},
		{name: "a name of another kind", given: "lint", kind: skill, fails: fault.NotFound},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := pick(entries, tt.given, tt.kind)
			if got.ID != tt.want || (err != nil && !fault.Is(err, tt.fails)) {
				t.Errorf("got %q, %v; want %q, %v", got.ID, err, tt.want, tt.fails)
			}
		})
	}
}

func TestUpdateAmong(t *testing.T) {
	tests := []struct {
		name string
		tags []string
		want update
	}{
		{name: "no release", tags: []string{"nightly"}},
		{name: "the same", tags: []string{"v1.2.0"}, want: update{Latest: "v1.2.0"}},
		{name: "by number", tags: []string{"v1.10.0", "v1.9.0"}, want: update{Latest: "v1.10.0", Newer: true}},
		{name: "not a pre-release", tags: []string{"v1.1.0", "v2.0.0-rc1"}, want: update{Latest: "v1.1.0"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := *updateAmong(tt.tags, "v1.2.0"); got != tt.want {
				t.Errorf("got %#v, want %#v", got, tt.want)
			}
		})
	}
}
