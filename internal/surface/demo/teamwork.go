package demo

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/fault"
)

const (
	limitsFile = "limits.conf"
	limits     = "timeout = 30\n\n# Failed requests\nretries = 1\n\n# Connections\npool = 4\n"
)

// team names the agents by the tasks that they won.
type team struct{ timeout, retries, pool string }

func (s *story) takeTasks(ctx context.Context) team {
	const (
		timeout = "Raise the timeout"
		retries = "Retry failed requests"
		pool    = "Grow the pool"
	)

	s.say("\n4. Agents that do call Belay get more. Here are a file and four tasks; the last waits for the first.")
	s.run(ctx, "setup", s.change("Add the limits", file{Path: limitsFile, Content: limits})...)
	first := s.run(ctx, "setup", "task", "add", timeout).Data.ID
	s.run(ctx, "setup", "task", "add", retries)
	s.run(ctx, "setup", "task", "add", pool)
	s.run(ctx, "setup", "task", "add", "Document the limits", "--after", first, "--paths", limitsFile)

	s.say("\n5. Three agents run `belay start --next` at the same instant. Each gets its own task.")
	agents := []string{"red", "green", "blue"}
	won := make([]string, len(agents))
	allAtOnce(agents, func(i int, agent string) {
		won[i] = s.run(ctx, agent, "start", "--next").Data.Task.Title
	})

	showWinner := func(title string) string {
		i := slices.Index(won, title)
		if i < 0 {
			s.fail("nobody got %q", title)
			return ""
		}
		s.show(agents[i], title)
		return agents[i]
	}
	return team{timeout: showWinner(timeout), retries: showWinner(retries), pool: showWinner(pool)}
}

// collide has all three change one file.
func (s *story) collide(ctx context.Context, t team) {
	staleCopy := strings.NewReplacer("retries = 1", "retries = 3", "timeout = 30", "timeout = 10").Replace(limits)
	overwrite := s.change("Retry", file{Path: limitsFile, Content: staleCopy})

	s.say("\n6. All three read %s, and %s leases it. The lease stops %s's write.", limitsFile, t.timeout, t.retries)
	allAtOnce([]string{t.timeout, t.retries, t.pool}, func(_ int, agent string) {
		s.run(ctx, agent, "file", "read", limitsFile)
	})
	s.run(ctx, t.timeout, "lease", "take", limitsFile)
	leased := s.runExpecting(ctx, fault.Leased, t.retries, overwrite...).Error
	s.show(t.retries, leased.Message)

	s.say("\n7. %s writes, and lets go. Now %s's copy is stale, and would undo that work.", t.timeout, t.retries)
	s.run(ctx, t.timeout, s.change("Raise the timeout", editOfLimits("timeout = 30", "timeout = 90"))...)
	s.run(ctx, t.timeout, "lease", "release")
	stale := s.runExpecting(ctx, fault.Stale, t.retries, overwrite...).Error
	s.show(t.retries, stale.Message+"\n"+withoutHeader(stale.Diff))

	s.say("\n8. At once, %s edits only its own line and %s sends a whole stale copy. Both land.", t.retries, t.pool)
	oneLine := editOfLimits("retries = 1", "retries = 3")
	wholeCopy := file{Path: limitsFile, Content: strings.Replace(limits, "pool = 4", "pool = 16", 1)}
	var merged reply
	var both sync.WaitGroup
	both.Go(func() { s.run(ctx, t.retries, s.change("Retry", oneLine)...) })
	both.Go(func() { merged = s.run(ctx, t.pool, s.change("Grow the pool", wholeCopy)...) })
	both.Wait()
	s.show(t.pool, strings.Join(merged.Warnings, "\n"))

	final := s.read(limitsFile)
	for _, line := range []string{"timeout = 90", "retries = 3", "pool = 16"} {
		s.expect(strings.Contains(final, line), "%s lacks %q", limitsFile, line)
	}
	s.show("file", final)
}

func editOfLimits(old, replacement string) file {
	return file{Path: limitsFile, Edits: []edit{{Old: old, New: replacement}}}
}

// withoutHeader takes the names of the files off a diff.
func withoutHeader(diff string) string {
	start := strings.Index(diff, "@@")
	if start < 0 {
		return diff
	}
	return diff[start:]
}

// handOver shows that what one agent decides reaches the next.
func (s *story) handOver(ctx context.Context, t team) {
	const decision = "Keep the timeout at 90 seconds"

	s.say("\n9. %s records a decision, and all three finish. A new agent starts, and is told.", t.timeout)
	s.run(ctx, t.timeout, "remember", decision, "The payment provider can take over a minute.",
		"--kind", "decision", "--paths", limitsFile)

	summaries := []string{
		"The timeout is 90 seconds.",
		"Requests are tried three times.",
		"The pool holds 16 connections.",
	}
	allAtOnce([]string{t.timeout, t.retries, t.pool}, func(i int, agent string) {
		s.run(ctx, agent, "finish", summaries[i], "--done")
	})

	brief := s.run(ctx, "gold", "start", "--next").Data.Brief
	s.expect(strings.Contains(brief, decision), "the brief lacks the decision: %s", brief)
	s.show("gold", brief)
	s.say("")
}

// allAtOnce calls do for each agent in a goroutine of its own, and waits for them all.
func allAtOnce(agents []string, do func(i int, agent string)) {
	var all sync.WaitGroup
	for i, agent := range agents {
		all.Go(func() { do(i, agent) })
	}
	all.Wait()
}
