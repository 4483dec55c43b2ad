package role

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func skillNamed(name string) string { return strings.Replace(tidySkill, "Tidy", name, 1) }

func TestWhichProposedSkillsAreAdoptedAtOnce(t *testing.T) {
	ws := wstest.New(t)
	ws.Caller.Role = "scribe"
	ws.Caller.Skills = []string{"of-its-mission"}
	wstest.WriteFile(t, ws, ".belay/teams/default.toml", "[[role]]\nname = 'scribe'\nskills = ['of-its-team']\n")

	const autoAdopt = "[mission]\nauto_adopt = true\n"
	for _, tt := range []struct {
		skill, settings, want string
	}{
		{"by-default", "", record.Waiting},
		{"new", autoAdopt, record.Accepted},
		{"test-first", autoAdopt, record.Waiting}, // a shipped one
		{"of-its-mission", autoAdopt, record.Waiting},
		{"of-its-team", autoAdopt, record.Waiting},
	} {
		wstest.WriteFile(t, ws, config.Path, tt.settings)
		c := &action.Call{Ctx: t.Context(), Workspace: ws}
		pr, err := action.Writing(proposeSkill)(c, addSkillInput{Text: skillNamed(tt.skill)})
		if err != nil || pr.Status != tt.want {
			t.Errorf("%s is %s, %v; want it %s", tt.skill, pr.Status, err, tt.want)
		}

		wstest.View(t, ws, func(tx *store.Tx) error {
			all, err := Skills(tx)
			s := all[tt.skill]
			if isInForce := s.Version > 0; isInForce != (tt.want == record.Accepted) || s.Approver != "" {
				t.Errorf("%s has the version %d, approved by %q", tt.skill, s.Version, s.Approver)
			}
			return err
		})
	}
}

func TestARevertAddsAVersionWithEarlierContent(t *testing.T) {
	ws := wstest.New(t)
	c := &action.Call{Ctx: t.Context(), Workspace: ws}
	for _, ending := range []string{"One.", "Two."} {
		if _, err := action.Writing(addSkill)(c, addSkillInput{Text: skillNamed("challenge") + ending}); err != nil {
			t.Fatal(err)
		}
	}
	name := skillInput{Name: "challenge"}

	for _, step := range []struct {
		to          *int
		wantVersion int
		wantBody    string
	}{
		{nil, 3, "Tidy up.\nOne."},
		{new(2), 4, "Tidy up.\nTwo."},
		{new(0), 0, shippedSkills()["challenge"].Body},
	} {
		if _, err := action.Writing(revertSkill)(c, revertInput{name, step.to}); err != nil {
			t.Fatal(err)
		}
		got, err := action.Reading(showSkill)(c, name)
		if err != nil || got.Version != step.wantVersion || got.Body != step.wantBody {
			t.Errorf("got version %d with %q, %v; want version %d", got.Version, got.Body, err, step.wantVersion)
		}
	}

	if _, err := action.Writing(revertSkill)(c, revertInput{name, new(9)}); !fault.Is(err, fault.NotFound) {
		t.Errorf("a version that it never had gives %v", err)
	}
}
