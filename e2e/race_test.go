package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const crowd = 16

func agent(i int) string { return fmt.Sprintf("agent-%02d", i) }

// oneWins runs a contest and checks that every loser is told who won.
func oneWins(p project, contest func(rival project, i int) reply) (winner int) {
	p.t.Helper()
	replies := make([]reply, crowd)
	race(crowd, func(i int) { replies[i] = contest(p.as(agent(i)), i) })
	winner = slices.IndexFunc(replies, func(r reply) bool { return r.OK })
	if winner < 0 {
		p.t.Fatalf("nobody won: %s", replies[0].raw)
	}

	for i, r := range replies {
		if i != winner && (r.exit != 4 || !strings.Contains(r.Error.Message, agent(winner))) {
			p.t.Errorf("%s won, and %s got exit %d: %s", agent(winner), agent(i), r.exit, r.raw)
		}
	}

	p.healthy()
	return winner
}

func TestOneClaimerWins(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.ok("task", "add", "Wanted").Data.ID
	winner := oneWins(p, func(rival project, _ int) reply { return rival.run("task", "claim", id) })
	r := p.want(4, p.as("latecomer").run("task", "done", id))
	if r.Error.Holder == nil || r.Error.Holder.Agent != agent(winner) {
		t.Errorf("closing a claimed task does not name its holder: %s", r.raw)
	}
}

func TestOneLeaseWins(t *testing.T) {
	t.Parallel()
	patterns := []string{"src", "src/a/b.go", "**/*.go", "src/*/b.*"}
	oneWins(newProject(t), func(rival project, i int) reply {
		return rival.run("lease", "take", patterns[i%len(patterns)])
	})
}

func TestOneWriterOfALineWins(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("f", "old\n")
	base := p.ok("file", "read", "f").Data.SHA256
	winner := oneWins(p, func(rival project, i int) reply {
		return rival.apply(file{Path: "f", Content: agent(i), Base: base})
	})
	if got := p.read("f"); got != agent(winner) {
		t.Errorf("%s won, but the file holds %q", agent(winner), got)
	}
}

func TestNextGivesEachAgentItsOwnTask(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	race(crowd, func(i int) { p.ok("task", "add", fmt.Sprint("Task ", i)) })
	ids := make([]string, crowd)
	race(crowd, func(i int) {
		if i%2 == 0 {
			ids[i] = p.as(agent(i)).ok("task", "next").Data.ID
		} else {
			ids[i] = p.as(agent(i)).ok("start", "--next").Data.Task.ID
		}
	})
	slices.Sort(ids)
	if len(slices.Compact(ids)) != crowd || ids[0] == "" {
		t.Errorf("tasks were shared or missed: %v", ids)
	}
}

// Half the writers send an edit. The others send the whole file as it was at
// the start, with their own line changed, which must be merged.
func TestWritersOfDifferentLinesLoseNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	line := func(i int, state string) string { return fmt.Sprintf("line %02d is %s\n\n", i, state) }
	var before, after string
	for i := range crowd {
		before, after = before+line(i, "old"), after+line(i, "new")
	}

	p.write("f", before)
	base := p.ok("file", "read", "f").Data.SHA256
	race(crowd, func(i int) {
		f := file{Path: "f", Edits: []edit{{line(i, "old"), line(i, "new")}}}
		if i%2 == 0 {
			f = file{Path: "f", Content: strings.Replace(before, line(i, "old"), line(i, "new"), 1), Base: base}
		}
		p.want(0, p.as(agent(i)).apply(f))
	})
	if got := p.read("f"); got != after {
		t.Errorf("edits were lost:\n%s", got)
	}

	p.healthy()
}

func TestCommentsAndAppendsAllLand(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.ok("task", "add", "Busy").Data.ID
	race(2*crowd, func(i int) {
		if i < crowd {
			p.as(agent(i)).ok("task", "comment", id, "Same words")
		} else {
			p.ok("record", "update", id, "--append", agent(i))
		}
	})
	got := p.ok("record", "get", id).Data
	if len(got.Comments) != crowd || strings.Count(got.Body, "agent-") != crowd {
		t.Errorf("%d comments and the body %q", len(got.Comments), got.Body)
	}

	p.healthy()
}

func TestRacingLinksMakeNoCycle(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	ids := make([]string, crowd)
	race(crowd, func(i int) { ids[i] = p.ok("task", "add", agent(i)).Data.ID })
	exits := make([]int, crowd)
	race(crowd, func(i int) { exits[i] = p.run("record", "link", ids[i], ids[(i+1)%crowd], "--type", "after").exit })
	slices.Sort(exits)
	if exits[crowd-2] != 0 || exits[crowd-1] != 2 {
		t.Errorf("exactly the link that closes the ring should be refused; the exits are %v", exits)
	}
}

func TestWorktreesShareTasks(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	trees := []project{p, p.worktree("side")}
	ids := make([]string, crowd)
	race(crowd, func(i int) { ids[i] = trees[i%2].ok("task", "add", "Same title").Data.ID })
	slices.Sort(ids)

	for _, tree := range trees {
		var seen []string
		for _, item := range tree.ok("task", "ready").Data.Items {
			seen = append(seen, item.ID)
		}
		slices.Sort(seen)
		if !slices.Equal(seen, ids) {
			t.Errorf("%s sees %v, want %v", tree.dir, seen, ids)
		}
	}
}

func TestRacingInitsMakeOneProject(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	check(t, os.RemoveAll(filepath.Join(p.dir, ".git", "belay")))
	check(t, os.RemoveAll(filepath.Join(p.dir, ".belay")))
	race(crowd, func(i int) {
		p.ok("init")
		p.ok("task", "add", agent(i))
	})
	if total := p.ok("task", "ready").Data.Total; total != crowd {
		t.Errorf("%d tasks survived, want %d", total, crowd)
	}
	p.healthy()
}

func TestActivityRenewsALease(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	expiry := func() time.Time {
		return p.ok("lease", "list").Data.Items[0].ExpiresAt
	}

	p.as("red").ok("lease", "take", "f", "--ttl", "1m")
	taken := expiry()
	p.as("blue").ok("task", "ready")
	if !expiry().Equal(taken) {
		t.Error("another agent's activity renewed the lease")
	}

	p.as("red").ok("task", "ready")
	if !expiry().After(taken) {
		t.Error("its holder's activity did not renew the lease")
	}
}
