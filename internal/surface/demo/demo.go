// Package demo shows Belay's main job with real processes in a scratch
// repository. The agents' moves are scripted. All that Belay says is its own
// reply, and the demo fails if one is not what the story claims.
package demo

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Options are the flags of belay demo.
type Options struct {
	Keep bool `json:"keep" doc:"Keep the scratch repository, to look around in it"`
}

// Result sums up a run.
type Result struct {
	Processes int    `json:"processes"`
	Kept      string `json:"kept,omitempty"`
}

// Print implements term.Printer.
func (r Result) Print(p *term.Page) {
	p.Line("That took %d Belay processes, and nothing was lost. In your own repository, begin with `belay init`.", r.Processes)
	p.Field("kept in", r.Kept)
}

const (
	shared   = "limits.conf"
	original = "timeout = 30\n\n# Failed requests\nretries = 1\n\n# Connections\npool = 4\n"
)

// Run plays the story with the Belay program at the given path.
func Run(ctx context.Context, belay string, options Options, narration io.Writer) (result Result, err error) {
	home, err := os.MkdirTemp("", "belay-demo-")
	if err != nil {
		return result, err
	}
	s := &stage{ctx: ctx, belay: belay, home: home, dir: filepath.Join(home, "shop"), out: narration}
	if options.Keep {
		result.Kept = s.dir
	} else {
		defer os.RemoveAll(home)
	}
	if err := os.Mkdir(s.dir, 0o777); err != nil {
		return result, err
	}
	if out, err := s.command("git", "init", "--quiet").CombinedOutput(); err != nil {
		return result, fault.New(fault.IO, "the demo needs git: %v %s", err, out).WithHint("Install git.")
	}
	wipe(s)
	first, second, third := takeTasks(s)
	collide(s, first, second, third)
	handOver(s, first, second, third)
	result.Processes = s.processes
	return result, s.err
}

// takeTasks returns the agents in the order of the tasks that they won.
func takeTasks(s *stage) (first, second, third string) {
	titles := []string{"Raise the timeout", "Retry failed requests", "Grow the pool"}
	s.say("\n4. Agents that do call Belay get more. Here are a file and four tasks; the last waits for the first.")
	s.apply("setup", "", "Add the limits", file{Path: shared, Content: original})
	var ids []string
	for _, title := range titles {
		ids = append(ids, s.run("setup", "", "task", "add", title).Data.ID)
	}
	s.run("setup", "", "task", "add", "Document the limits", "--after", ids[0], "--paths", shared)

	s.say("\n5. Three agents run `belay start --next` at the same instant. Each gets its own task.")
	agents, won := []string{"red", "green", "blue"}, make([]string, len(titles))
	together(agents, func(i int, agent string) { won[i] = s.run(agent, "", "start", "--next").Data.Task.Title })
	winners := make([]string, len(titles))
	for i, title := range titles {
		at := slices.Index(won, title)
		s.expect(at >= 0, "nobody got %q", title)
		winners[i] = agents[max(at, 0)]
		s.show(winners[i], title)
	}
	return winners[0], winners[1], winners[2]
}

func collide(s *stage, first, second, third string) {
	s.say("\n6. All three read %s, and %s leases it. The lease stops %s's write.", shared, first, second)
	together([]string{first, second, third}, func(_ int, agent string) { s.run(agent, "", "file", "read", shared) })
	s.run(first, "", "lease", "take", shared)
	retrying := strings.NewReplacer("retries = 1", "retries = 3", "timeout = 30", "timeout = 10").Replace(original)
	s.show(second, s.apply(second, fault.Leased, "Retry", file{Path: shared, Content: retrying}).Error.Message)

	s.say("\n7. %s writes, and lets go. Now %s's copy is stale, and would undo that work.", first, second)
	s.apply(first, "", "Raise the timeout", file{Path: shared, Edits: []edit{{"timeout = 30", "timeout = 90"}}})
	s.run(first, "", "lease", "release")
	stale := s.apply(second, fault.Stale, "Retry", file{Path: shared, Content: retrying}).Error
	s.show(second, stale.Message+"\n"+stale.Diff[max(strings.Index(stale.Diff, "@@"), 0):])

	s.say("\n8. At once, %s edits only its own line and %s sends a whole stale copy. Both land.", second, third)
	var merged []string
	together([]string{second, third}, func(_ int, agent string) {
		if agent == second {
			s.apply(agent, "", "Retry", file{Path: shared, Edits: []edit{{"retries = 1", "retries = 3"}}})
		} else {
			merged = s.apply(agent, "", "Grow the pool", file{Path: shared, Content: strings.Replace(original, "pool = 4", "pool = 16", 1)}).Warnings
		}
	})
	s.show(third, strings.Join(merged, "\n"))
	final := s.read(shared)
	for _, line := range []string{"timeout = 90", "retries = 3", "pool = 16"} {
		s.expect(strings.Contains(final, line), "%s lacks %q", shared, line)
	}
	s.show("file", final)
}

func handOver(s *stage, first, second, third string) {
	const decision = "Keep the timeout at 90 seconds"
	s.say("\n9. %s records a decision, and all three finish. A new agent starts, and is told.", first)
	s.run(first, "", "remember", decision, "The payment provider can take over a minute.", "--kind", "decision", "--paths", shared)
	summaries := []string{"The timeout is 90 seconds.", "Requests are tried three times.", "The pool holds 16 connections."}
	together([]string{first, second, third}, func(i int, agent string) { s.run(agent, "", "finish", summaries[i], "--done") })
	brief := s.run("gold", "", "start", "--next").Data.Brief
	s.expect(strings.Contains(brief, decision), "the brief lacks the decision: %s", brief)
	s.show("gold", brief)
	s.say("")
}
