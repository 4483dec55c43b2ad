package supervisor

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAWorkerCannotStartOthers(t *testing.T) {
	if err := MayStart(workspace.Caller{}); err != nil {
		t.Errorf("an agent gets %v", err)
	}
	if err := MayStart(workspace.Caller{Assigned: "3f2a1b"}); !fault.Is(err, fault.Refused) {
		t.Errorf("a worker gets %v", err)
	}
}
