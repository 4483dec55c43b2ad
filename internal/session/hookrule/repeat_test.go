package hookrule

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestANoteInTheBriefIsOnlyPointedTo(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.txt": "a\n"}))
	wstest.Update(t, s.ws, func(tx *store.Tx) error {
		return tx.Fill(tx.Create(record.Trap), record.Values{
			record.Title.Given("It is read at boot"),
			record.Paths.Given("a.txt"),
		})
	})

	requireSays(t, "the brief", s.red.hook(harness.Start, harness.Tool{}).Context, "read at boot")
	if told := s.red.read("a.txt"); !strings.Contains(told, "on a.txt") || strings.Contains(told, "read at boot") {
		t.Errorf("after its brief, an agent is told %q", told)
	}
	requireSays(t, "a read without a brief", s.blue.read("a.txt"), "read at boot")
}

func TestAFaultyConfigIsToldOnceForEachFault(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.txt": "a\n"}))
	for _, fault := range []string{"line 1 is wrong", "line 2 is wrong"} {
		s.red.ws.Config.Fault = fault
		requireSays(t, "the first call", s.red.hook(harness.BeforeTool, shellTool("make")).Context, fault)
		requireSays(t, "the next call", s.red.hook(harness.BeforeTool, shellTool("make")).Context)
	}
}
