package hookrule

import (
	"testing"

	"github.com/belay-dev/belay/internal/harness"
)

func TestTheStopHookJudgesOnlyTheCallersLines(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.json": "[\n1,\n2,\n3,\n4\n]\n"}))
	s.red.edit("a.json", "1,", "1 broken,")
	s.blue.edit("a.json", "4", "44")

	requireSays(t, "blue's stop", s.blue.hook(harness.Stop, harness.Tool{}).Refusal)
	requireSays(t, "red's stop", s.red.hook(harness.Stop, harness.Tool{}).Refusal, "a.json")
}
