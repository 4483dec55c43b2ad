package timeline_test

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/git"
)

func TestAClaimedCommitStaysItsAgentsThroughAnAmend(t *testing.T) {
	ws := wstest.New(t)
	line := timeline.Of(ws.Repo, ws.Config)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	commit := func(args ...string) string {
		t.Helper()
		words := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty"}
		_, err := git.Run(t.Context(), ws.Repo.Root, append(words, args...)...)
		check(err)
		id, err := ws.Repo.Commit(t.Context(), "HEAD")
		check(err)
		return id
	}

	check(line.Look(t.Context()))
	first := commit("-m", "First")
	check(line.ClaimCommit(t.Context(), "HEAD", timeline.AgentOf(wstest.Agent("red"))))
	amended := commit("--amend", "-m", "Amended")
	unclaimed := commit("-m", "By hand")
	check(line.Look(t.Context()))

	found, err := line.Commits(t.Context(), first, amended, unclaimed)
	check(err)
	for id, want := range map[string]string{first: "red", amended: "red", unclaimed: "a person"} {
		if got := timeline.Who(found[id].Authors); got != want {
			t.Errorf("%s is of %q, want %s", id, got, want)
		}
	}
	if found[amended].Origin != first {
		t.Errorf("the amended commit began as %q", found[amended].Origin)
	}
}
