package report

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestRepeatedBreachesHideNoOther(t *testing.T) {
	by := timeline.Author{Certainty: timeline.Sure, Agents: []timeline.Agent{{Name: "red"}}}
	breaches := slices.Repeat([]timeline.Breach{{Path: "a", By: by}}, maxBreaches)
	found := breachConflicts(append(breaches, timeline.Breach{Path: "b", By: by}))
	if len(found) != 2 {
		t.Errorf("%d conflicts: %v", len(found), found)
	}
}
