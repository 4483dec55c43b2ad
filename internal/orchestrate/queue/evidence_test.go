package queue

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/check"
)

func TestATaskInABatchHasThatBatchsResults(t *testing.T) {
	passed := func(guard string) []check.Result { return []check.Result{{ID: "data"}, {ID: guard, Exit: new(0)}} }
	q := Queue{Entries: []Entry{
		{Task: "ahead", Tested: Alone, Checks: passed("earlier")},
		{Task: "mine", Tested: InBatch, Source: Source{Digest: "own"}},
		{Task: "last", Tested: Alone, Checks: passed("batch")},
	}}

	run := q.runOf("mine")
	if len(run.Guards) != 1 || run.Guards[0].ID != "batch" || !run.InBatch || run.Digest != "own" {
		t.Errorf("got %+v", run)
	}
}
