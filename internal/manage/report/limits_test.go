package report

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestRepeatedBreachesHideNoOther(t *testing.T) {
	breaches := slices.Repeat([]timeline.Breach{{Path: "a"}}, maxBreaches)
	found := breachConflicts(append(breaches, timeline.Breach{Path: "b"}))
	if len(found) != 2 {
		t.Errorf("%d conflicts: %v", len(found), found)
	}
}
