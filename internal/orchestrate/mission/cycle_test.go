package mission

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
)

func ended(name, status string) Phase {
	return Phase{ID: name, Name: name, Status: status, Evidence: Evidence{Merged: status == record.Passed}}
}

func redone(p Phase) Phase {
	p.Redone = true
	return p
}

func TestDueSteps(t *testing.T) {
	r := mustParse(t, "top"+coded, "left"+coded, "right; after = ['top']"+coded, "end; after = ['left', 'right']"+coded)
	top := ended("top", record.Passed)
	left := ended("left", record.Passed)

	for _, tt := range []struct {
		phases []Phase
		want   []string
	}{
		{nil, []string{"top"}},
		{[]Phase{ended("top", record.Running)}, nil},
		{[]Phase{{ID: "top", Name: "top", Status: record.Passed}}, nil}, // it is not merged yet
		{[]Phase{top}, []string{"left", "right"}},
		{[]Phase{top, left, ended("right", record.Waiting)}, nil},
		{[]Phase{top, left, ended("right", record.Skipped)}, []string{"end"}},
		{[]Phase{top, left, redone(ended("right", record.Failed))}, []string{"right"}},
	} {
		got := Recipe{Steps: Mission{recipe: r, Phases: tt.phases}.dueSteps()}.stepNames()
		if !slices.Equal(got, tt.want) {
			t.Errorf("after %+v, %q are due, want %q", tt.phases, got, tt.want)
		}
	}
}

func TestIsDeadEnd(t *testing.T) {
	r := mustParse(t, "once"+coded, "twice; on_fail = 'once'; cycles = 2"+coded)
	failed := ended("twice", record.Failed)
	final := failed
	final.Final = true

	for _, tt := range []struct {
		name   string
		phases []Phase // of which the last is asked about
		want   bool
	}{
		{"passed", []Phase{ended("once", record.Passed)}, false},
		{"failed with no way back", []Phase{ended("once", record.Failed)}, true},
		{"failed, and was resumed", []Phase{redone(ended("once", record.Failed))}, false},
		{"failed with a cycle left", []Phase{failed}, false},
		{"failed in its last cycle", []Phase{redone(failed), failed}, true},
		{"failed beyond mending", []Phase{final}, true},
		{"blocked", []Phase{ended("twice", record.Blocked)}, true},
	} {
		m := Mission{recipe: r, Phases: tt.phases}
		if got := m.isDeadEnd(tt.phases[len(tt.phases)-1]); got != tt.want {
			t.Errorf("%s: got %t", tt.name, got)
		}
	}
}

func TestTheHintDoesNotGoByTheWordsOfTheReason(t *testing.T) {
	asking := ended("deploy", record.Waiting)
	asking.Request = "request"
	m := Mission{Reason: "the phase other failed: its certificate has expired", Phases: []Phase{asking}}

	for approvalHasExpired, want := range map[bool]string{false: "belay request resolve", true: "belay mission show"} {
		if got := m.howToGoOn(approvalHasExpired); !strings.Contains(got, want) {
			t.Errorf("howToGoOn(%t) = %q, want %q in it", approvalHasExpired, got, want)
		}
	}
}

func TestAnEngineWithoutItsLaneFails(t *testing.T) {
	e := &engine{ws: &workspace.Workspace{}}
	var m Mission

	for name, err := range map[string]error{
		"opening a phase": e.openPhases(t.Context(), m, nil),
		"merging one":     e.merge(t.Context(), m, Phase{Evidence: Evidence{Base: "a", Commit: "b"}}),
		"completing":      e.complete(t.Context(), m),
	} {
		if !errors.Is(err, errNoLane) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestABudgetIsExceeded(t *testing.T) {
	b := budget.Budget{Time: time.Second, Tokens: 10}
	for _, tt := range []struct {
		spent budget.Spent
		want  string
	}{
		{budget.Spent{Millis: 999, Usage: harness.Usage{Input: 5, Output: 5}}, ""},
		{budget.Spent{Millis: 1000}, "it has used up its time of 1s"},
		{budget.Spent{Usage: harness.Usage{Input: 5, Output: 6}}, "it has used 11 tokens, and may use 10"},
	} {
		got, isOver := b.Exceeded(tt.spent)
		if got != tt.want || isOver != (tt.want != "") {
			t.Errorf("exceeded(%+v) = %q, %t", tt.spent, got, isOver)
		}
	}
}
