package capture

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
)

func TestBootstrapStoresANoteOnceAndTakesItBack(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, "AGENTS.md", "- Run the linter before each commit\n- Never push directly to main\n")
	wstest.WriteFile(t, ws, "testdata/AGENTS.md", "- This rule is only a fixture\n")

	for i, c := range []struct {
		step step
		want string
	}{
		{previewStep, "stored stored"},
		{applyStep, "stored stored"},
		{applyStep, "known known"},
		{uninstallStep, "removed removed"},
		{uninstallStep, ""},
	} {
		call := &action.Call{Ctx: t.Context(), Workspace: ws.Fork()}
		reply, err := bootstrap(call, bootstrapInput{Step: c.step, Answers: answers{Instructions: true}})
		if err != nil {
			t.Fatal(err)
		}

		var outcomes []string
		for _, note := range reply.Items {
			outcomes = append(outcomes, note.Outcome)
		}
		if got := strings.Join(outcomes, " "); got != c.want {
			t.Errorf("step %d, %s: got %q, want %q", i+1, c.step, got, c.want)
		}
	}
}
