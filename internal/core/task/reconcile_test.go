package task

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/git"
)

func TestARevertedCommitFixesNothing(t *testing.T) {
	fix := git.Message{ID: "aaaaaaaa11", Text: "Fixes WI-1"}
	revert := git.Message{ID: "bbbbbbbb22", Text: "Revert\n\nThis reverts commit aaaaaaa."}
	reapply := git.Message{ID: "cccccccc33", Text: "Reapply\n\nThis reverts commit bbbbbbbb22."}

	for _, c := range []struct{ commits, want []git.Message }{
		{[]git.Message{fix}, []git.Message{fix}},
		{[]git.Message{revert, fix}, []git.Message{revert}},
		{[]git.Message{reapply, revert, fix}, []git.Message{reapply, fix}},
	} {
		if got := withoutReverted(c.commits); !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}
