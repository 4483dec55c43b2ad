package mission

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func TestCostOf(t *testing.T) {
	settings := config.Config{Prices: []config.Price{{Model: "claude*", Input: "3", Cached: "0.3", Output: "15"}}}

	for _, tt := range []struct {
		name   string
		usage  harness.Usage
		models []string
		want   config.Money // in millionths
	}{
		{"in and out", harness.Usage{Input: 1000, Output: 100}, []string{"claude-haiku"}, 4500},
		{"cached input is cheaper", harness.Usage{Input: 1000, Cached: 900}, []string{"claude"}, 570},
		{"cache writes are dearer", harness.Usage{Input: 1000, CacheWrite: 400}, []string{"claude"}, 3300},
		{"rounded up", harness.Usage{Input: 1, Cached: 1}, []string{"claude"}, 1},
		{"by the first name that has a price", harness.Usage{Input: 1}, []string{"haiku", "claude"}, 3},
		{"no price", harness.Usage{Input: 1000}, []string{"gpt"}, 0},
	} {
		if got := budget.CostOf(settings, tt.usage, tt.models...); got != tt.want {
			t.Errorf("%s: got %d, want %d", tt.name, got, tt.want)
		}
	}
}

func TestABudgetOfCostMayBeUsedUp(t *testing.T) {
	for cost, want := range map[config.Money]bool{500_000: false, 500_001: true} {
		if _, isOver := (budget.Budget{Cost: "0.5"}).Exceeded(budget.Spent{Cost: cost}); isOver != want {
			t.Errorf("%s is over 0.5: %t", cost, isOver)
		}
	}
}

func TestWhichCostsCanBeABudget(t *testing.T) {
	for cost, want := range map[schema.Value]bool{"": true, "0.25": true, "0": false, "-1": false, "much": false} {
		var issues fault.Issues
		budget.Budget{Cost: cost}.Check(&issues)
		if got := len(issues) == 0; got != want {
			t.Errorf("%q has the faults %v", cost, issues)
		}
	}
}

func TestOptionsChangeOnlyTheBoundsThatTheyGive(t *testing.T) {
	given := terms{Budget: budget.Budget{Time: time.Hour, Tokens: 10}}
	err := options{Budget: budget.Budget{Tokens: 20, Cost: "1"}}.apply(Recipe{}, &given)

	want := budget.Budget{Time: time.Hour, Tokens: 20, Cost: "1"}
	if err != nil || given.Budget != want {
		t.Errorf("got %+v, %v; want %+v", given.Budget, err, want)
	}
}

func TestParallelRunsShareTheBudget(t *testing.T) {
	s := startMission(t, wstest.New(t), terms{Budget: budget.Budget{Tokens: 1000}}, "a"+coded, "b; after = []"+coded)
	s.openDue()
	booked := Run{Usage: harness.Usage{Input: 100}}
	s.end("a", record.Open, Evidence{Runs: []Run{booked}})

	e := newEngine(s.ws, nil, s.id, false)
	underWay := Run{Usage: harness.Usage{Input: 600}}
	e.meter.note(s.load().current("a").ID, []Run{booked, underWay})
	e.meter.note(s.load().current("b").ID, []Run{underWay})
	if _, err := e.turn(t.Context()); err != nil {
		t.Fatal(err)
	}

	if m := s.load(); m.Status != record.Blocked || m.Reason != "it has used 1300 tokens, and may use 1000" {
		t.Errorf("the mission is %s: %s", m.Status, m.Reason)
	}
}
