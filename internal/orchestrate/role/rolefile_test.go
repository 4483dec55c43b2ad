package role

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestARoleMovesWithItsSkillsAndPublicNotes(t *testing.T) {
	from := &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
	wstest.WriteFile(t, from.Workspace, ".belay/teams/default.toml", "[[role]]\nname = 'scribe'\nskills = ['tidy']\n")
	wstest.Update(t, from.Workspace, func(tx *store.Tx) error {
		for note, private := range map[string]string{"Be brief.": "", "Ask Ann.": "true"} {
			d := tx.Create(record.Instruction)
			d.SetText(note)
			d.Set(record.Audience, "scribe")
			d.Set(record.Private, private)
		}
		_, err := addSkill(from, tx, addSkillInput{Text: tidySkill})
		return err
	})

	exported, err := action.Reading(exportRole)(from, exportInput{Name: "scribe"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := action.Reading(exportRole)(from, exportInput{Name: "scribe"}); !fault.Is(err, fault.Conflict) {
		t.Errorf("exporting over that file gives %v", err)
	}

	to := &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
	for range 2 { // the second time adds no note, and no version of the skill
		if _, err := action.Writing(importRole)(to, importInput{Path: exported.Path}); err != nil {
			t.Fatal(err)
		}
	}

	wstest.View(t, to.Workspace, func(tx *store.Tx) error {
		notes, err := notesFor(tx, "scribe")
		if !slices.Equal(notes, []string{"Be brief."}) {
			t.Errorf("its notes are %q", notes)
		}
		return err
	})
	skill, err := action.Reading(showSkill)(to, skillInput{Name: "tidy"})
	if err != nil || skill.Version != 1 || skill.Body != "Tidy up." {
		t.Errorf("its skill is %+v, %v", skill.Skill, err)
	}
}
