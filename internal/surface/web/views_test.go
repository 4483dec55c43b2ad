package web

import (
	"testing"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func TestAViewOnlyReads(t *testing.T) {
	viewer := app.Identity{Fixed: true, ReadOnly: true}
	agent := app.Identity{Fixed: true}
	actions := app.New().Actions

	for _, c := range []struct {
		action, input string
		who           app.Identity
		isAllowed     bool
	}{
		{"task.list", `{"limit": 3}`, viewer, true},
		{"task.list", `{"project": "other"}`, viewer, false},
		{"task.add", `{"title": "No"}`, viewer, false},
		{"export", `{}`, viewer, false},
		{"link.list", `{"limit": 3}`, viewer, true},
		{"task.review", `{"id": "a"}`, viewer, false},
		{"task.review", `{"id": "a", "verdict": "accept"}`, viewer, false},
		{"doctor", `{}`, viewer, true},
		{"doctor", `{"fix": true}`, viewer, false},
		{"doctor", `{}`, agent, false},
	} {
		input, err := schema.ParseObject([]byte(c.input))
		if err != nil {
			t.Fatal(err)
		}

		err = checkView(actions.Find(c.action).Spec, input, c.who)
		if (err == nil) != c.isAllowed {
			t.Errorf("%s %s: got %v", c.action, c.input, err)
		}
	}
}

func TestEachSpecialViewNamesFieldsThatItsActionHas(t *testing.T) {
	actions := app.New().Actions

	for name, special := range specialViews() {
		a := actions.Find(name)
		if a == nil {
			t.Fatalf("there is no action %s", name)
		}
		for _, field := range special.fields {
			if _, exists := a.Input().Field(field); !exists {
				t.Errorf("%s has no field %s", name, field)
			}
		}
	}
}
