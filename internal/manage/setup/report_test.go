package setup

import (
	"slices"
	"testing"
)

func TestAFolderOfSkillsIsOneLineThatShowsAnyChange(t *testing.T) {
	got := withSkillsJoined([]fileReport{
		{Path: ".mcp.json", Status: unchanged},
		{Path: ".claude/skills/belay-decide/SKILL.md", Status: unchanged},
		{Path: ".claude/skills/belay-finish/SKILL.md", Status: updated},
		{Path: ".claude/skills/belay-start/SKILL.md", Status: unchanged},
		{Path: ".agents/skills/belay-start/SKILL.md", Status: unchanged},
	})
	want := []fileReport{
		{Path: ".mcp.json", Status: unchanged},
		{Path: ".claude/skills/belay-*", Status: updated},
		{Path: ".agents/skills/belay-*", Status: unchanged},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
