package timeline

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestWhichCallsReserveAFile(t *testing.T) {
	now := fsx.Uptime()
	writes := []Write{{Path: "a"}}
	tests := map[string]struct {
		call Call
		want bool
	}{
		"another's edit":     {Call{Began: now, Writes: writes}, true},
		"the agent's own":    {Call{Began: now, Writes: writes, Agent: Agent{ID: "red"}}, false},
		"of another file":    {Call{Began: now, Writes: []Write{{Path: "b"}}}, false},
		"one that is done":   {Call{Began: now, Writes: []Write{{Path: "a", Done: true}}}, false},
		"one that is old":    {Call{Began: now - time.Minute, Writes: writes}, false},
		"before a restart":   {Call{Began: now + time.Hour, Writes: writes}, false},
		"a refused one":      {Call{Began: now, Writes: writes, Refused: true}, false},
		"in the background":  {Call{Began: now, Writes: writes, Background: true}, false},
		"its anchor is gone": {Call{Began: now, Writes: writes, Anchor: t.TempDir() + "/gone"}, false},
	}
	for name, test := range tests {
		r := &Recorder{calls: []*Call{&test.call}}
		err := r.CheckFree(Agent{ID: "red"}, []string{"a"})
		if fault.Is(err, fault.Locked) != test.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
