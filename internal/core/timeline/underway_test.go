package timeline

import (
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAReservationOutlastsAnUpdateThatFails(t *testing.T) {
	ws := wstest.New(t)
	line := Of(ws.Repo, ws.Config)
	err := line.With(t.Context(), func(r *Recorder) error {
		r.Begin(Call{ID: "1", Agent: Agent{ID: "red"}, Kind: Editing, Writes: []Write{{Path: "a"}, {Path: "b"}}})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	err = line.With(t.Context(), func(r *Recorder) error {
		call := r.UnderWay()[0]
		call.Writes[0].Done = true
		r.update(call)
		return os.Mkdir(line.callFile(call)+unfinishedSuffix, 0o700) // so that it cannot be written
	})
	if err == nil {
		t.Fatal("the update did not fail")
	}

	if err := line.CheckFree(Agent{ID: "blue"}, []string{"b"}); !fault.Is(err, fault.Locked) {
		t.Errorf("another agent's write gives %v", err)
	}
}

func TestPurgeReachesACallThatWasLeftHalfWritten(t *testing.T) {
	ws := wstest.New(t)
	line := Of(ws.Repo, ws.Config)
	call := &Call{ID: "1", Agent: Agent{ID: "red"}, Via: "login hunter2-hunter2"}
	left := line.callFile(call) + unfinishedSuffix
	if err := writeCall(left, call); err != nil {
		t.Fatal(err)
	}

	if _, err := line.Purge(t.Context(), "hunter2-hunter2", false); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(left); err == nil {
		t.Error("the file is still there")
	}
}
