package mission

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/proc"
)

func TestWhatARunMeansForItsPhase(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()

	for _, tt := range []struct {
		name   string
		run    string // its status
		tokens int    // of 10
		held   context.Context
		want   string
	}{
		{"succeeded", record.Succeeded, 0, t.Context(), record.Passed},
		{"failed", record.Failed, 0, t.Context(), record.Failed},
		{"too slow", record.TimedOut, 0, t.Context(), record.Failed},
		{"blocked", record.Blocked, 0, t.Context(), record.Blocked},
		{"stopped by the budget", record.Failed, 11, t.Context(), record.Open},
		{"finished beyond the budget", record.Succeeded, 11, t.Context(), record.Passed},
		{"interrupted", record.Failed, 0, interrupted, record.Open},
	} {
		spent := budget.Spent{Usage: harness.Usage{Input: tt.tokens}}
		a := attempt{held: tt.held, mission: Mission{Spent: spent, terms: terms{Budget: budget.Budget{Tokens: 10}}}}
		var result dispatch.PhaseResult
		result.Status = tt.run

		if got := a.statusAfter(a.failureOf("coder", result)); got != tt.want {
			t.Errorf("%s: the phase is %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestADoneWhenIsJudgedInOrder(t *testing.T) {
	a := attempt{step: Step{DoneWhen: Test{Judge: "critic", Engine: improved, Run: "test", Gate: true}}}

	var got []string
	for _, c := range a.criteria() {
		got = append(got, c.proof)
	}
	if want := []string{"gate", "command", "improved", "judge"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAllOfADoneWhenMustHold(t *testing.T) {
	checksPass := Proof{Test: gateProof, Passed: true}
	for _, tt := range []struct {
		name   string
		proofs []Proof
		want   string
	}{
		{"both hold", []Proof{checksPass, {Test: judgeProof, Passed: true}}, record.Passed},
		{"the judge rejects it", []Proof{checksPass, {Test: judgeProof}}, record.Failed},
		{"the checks fail, so no judge is asked", []Proof{{Test: gateProof}}, record.Failed},
		{"the judge has not spoken", []Proof{checksPass}, record.Waiting},
	} {
		a := attempt{
			held:    t.Context(),
			mission: Mission{terms: terms{ByHand: true}},
			step:    Step{DoneWhen: Test{Gate: true, Judge: "critic"}},
			phase:   Phase{Evidence: Evidence{Proofs: tt.proofs}},
		}
		if got := a.statusAfter(a.judge(t.Context())); got != tt.want {
			t.Errorf("%s: the phase is %s, want %s", tt.name, got, tt.want)
		}
	}
}

// fixedRunner starts nothing, and says that each command has ended in one way.
type fixedRunner struct {
	runner.Runner
	end proc.Outcome
	err error
}

func (r fixedRunner) Run(context.Context, runner.Job) (proc.Outcome, error) { return r.end, r.err }

func TestWhichEndsOfACommandCount(t *testing.T) {
	for _, tt := range []struct {
		runner     fixedRunner
		wantCounts bool
	}{
		{fixedRunner{}, true},
		{fixedRunner{end: proc.Outcome{Exit: 124}}, true},
		{fixedRunner{end: proc.Outcome{Exit: 125}}, false},
		{fixedRunner{end: proc.Outcome{Exit: -1}}, false},
		{fixedRunner{end: proc.Outcome{Exit: 1, TimedOut: true}}, false},
		{fixedRunner{err: errors.New("not found")}, false},
	} {
		end, err := runCommand(
			t.Context(),
			[]string{"make"},
			nil,
			nil,
			worker.Job{ID: store.NewID(), Runner: tt.runner},
		)
		if (err == nil) != tt.wantCounts || tt.wantCounts && end.status != tt.runner.end.Exit {
			t.Errorf("%+v gives %+v, %v", tt.runner, end, err)
		}
	}
}

func TestWhichPhasesWorkInTheMissionsWorktree(t *testing.T) {
	r := mustParse(t, "read; role = 'critic'; done_when = {approval = true}", "write"+coded,
		"far; runner = 'remote'"+coded, "left"+coded, "right; after = ['far']"+coded)
	roles := role.Roster{"critic": {Writes: new(false)}}

	for _, tt := range []struct {
		step  string
		terms terms
		want  bool
	}{
		{"write", terms{}, true},
		{"read", terms{}, false},
		{"left", terms{}, false},
		{"far", terms{}, false},
		{"far", terms{Runner: runner.Sandbox}, true},
		{"left", terms{ByHand: true}, true},
	} {
		tt.terms.Roles = roles
		if got := (Mission{recipe: r, terms: tt.terms}).isInPlace(r.step(tt.step)); got != tt.want {
			t.Errorf("%s with %+v: got %t", tt.step, tt.terms, got)
		}
	}
}

func TestATaskIsFiledOnce(t *testing.T) {
	ws := wstest.New(t)
	first := startMission(t, ws, terms{}, "a"+coded)
	second := startMission(t, ws, terms{}, "a"+coded)

	var last string
	for _, step := range []struct {
		name         string
		finishesLast bool
		by           storedMission
		title        string
		wantNew      bool
	}{
		{"at first", false, first, "Add a metric", true},
		{"in other letters", false, first, "add a metric.", false},
		{"by another mission, while it is open", false, second, "Add a metric", false},
		{"by its own mission, once it is done", true, first, "Add a metric", false},
		{"by another mission, once it is done", false, second, "Add a metric", true},
		{"by that one again", false, second, "Add a metric", false},
	} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			if !step.finishesLast {
				return nil
			}
			task, err := tx.Load(last)
			if err == nil {
				tx.Edit(task).Move(record.Done, tx.Now)
			}
			return err
		})
		wstest.Update(t, ws, func(tx *store.Tx) error {
			id, err := fileTask(tx, step.by.id, step.title, "", "")
			if isNew := id != last; isNew != step.wantNew {
				t.Errorf("%s, it is new: %t", step.name, isNew)
			}
			last = id
			return err
		})
	}
}
