package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
)

// newDispatcher returns one with the workers x and y, room for two of them, and three rounds.
func newDispatcher(ws *workspace.Workspace, tasks ...*record.Record) *dispatcher {
	in := runInput{Intent: Assign, Parallel: 2, Rounds: 3}
	for _, task := range tasks {
		in.IDs = append(in.IDs, task.ID)
	}
	return &dispatcher{
		request: request{runInput: in, workers: workersNamed("x", "y")},
		ws:      ws,
		jobs:    supervisor.New(ws.Store),
		tried:   map[attemptKey]int{},
		meter:   newMeter(in.Budget, ws.Config),
		holds:   newHolds(ws),
	}
}

// describeJobs gives each job as its worker and its task: "x:a y:b".
func describeJobs(p plan) string {
	var jobs []string
	for _, j := range p.jobs {
		jobs = append(jobs, j.worker.Name+":"+j.task.Get(record.Title))
	}
	return strings.Join(jobs, " ")
}

func TestHowManyWorkersStart(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name        string
		isManual    bool
		other       Intent // that another dispatcher's worker has, on the task a
		otherClone  string
		want        string
		wantPending bool
	}{
		{name: "as many as there is room for, in turns", want: "x:a y:b", wantPending: true},
		{name: "manual ones need no room", isManual: true, want: "x:a y:b x:c"},
		{name: "the room is shared", other: Assign, otherClone: ws.Clone, want: "x:b", wantPending: true},
		{name: "a question leaves its task free", other: Consult, otherClone: ws.Clone, want: "x:a", wantPending: true},
		{name: "another clone has its own room", other: Assign, otherClone: "elsewhere", want: "x:b y:c"},
	} {
		specs := []taskSpec{{title: "a"}, {title: "b"}, {title: "c"}}
		withTasks(t, ws, specs, func(tx *store.Tx, tasks []*record.Record) error {
			if tt.other != "" {
				j := job{intent: tt.other, worker: workersNamed("z")[0]}
				other := j.draft(tx, tt.otherClone)
				other.Set(record.Title, "a")
				other.Set(record.ForTask, tasks[0].ID)
			}
			if err := tx.Seal(); err != nil {
				return err
			}

			d := newDispatcher(ws, tasks...)
			d.Manual = tt.isManual
			p, err := d.look(t.Context(), tx)
			if got := describeJobs(p); got != tt.want || p.isPending != tt.wantPending {
				t.Errorf("%s: %q start, and more may follow: %t", tt.name, got, p.isPending)
			}
			return err
		})
	}
}

func TestWhenATaskIsWorkedOnAgain(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name       string
		triedAfter []string // the review that each attempt at a followed; "" is where it stands now
		want       string
	}{
		{"never tried", nil, "x:a"},
		{"a failed attempt is not repeated, and b goes on", []string{""}, "x:b"},
		{"sent back twice", []string{"first", "second"}, "x:a"},
		{"sent back in its last round", []string{"first", "second", "third"}, "x:b"},
	} {
		specs := []taskSpec{{title: "a", scope: "db"}, {title: "b", scope: "db", softAfter: "a"}}
		withTasks(t, ws, specs, func(tx *store.Tx, tasks []*record.Record) error {
			d := newDispatcher(ws, tasks...)
			for _, review := range tt.triedAfter {
				d.tried[attemptKey{task: tasks[0].ID, lastReview: review, intent: Assign}]++
			}

			p, err := d.look(t.Context(), tx)
			if got := describeJobs(p); got != tt.want {
				t.Errorf("%s: %q starts, want %q", tt.name, got, tt.want)
			}
			return err
		})
	}
}

func TestWhoWorksAndWhoReviews(t *testing.T) {
	ws := wstest.New(t)
	ws.Config.Dispatch = config.Dispatch{To: []string{"claude"}, Review: []string{"codex"}}
	gemini := []string{"gemini"}

	for _, tt := range []struct {
		name                       string
		in                         runInput
		wantWorkers, wantReviewers string
	}{
		{"the project's", runInput{Intent: Assign}, "claude", "codex"},
		{"a named worker", runInput{Intent: Assign, To: gemini}, "gemini", "codex"},
		{"a named reviewer", runInput{Intent: Assign, ReviewBy: gemini}, "claude", "gemini"},
		{"no reviewer", runInput{Intent: Assign, ReviewBy: []string{}}, "claude", ""},
		{"only a review", runInput{Intent: Review}, "codex", "codex"},
		{"an answer is not reviewed", runInput{Intent: Consult}, "claude", ""},
		{"by hand", runInput{Intent: Assign, Manual: true, To: []string{}}, "manual", ""},
	} {
		r, err := newRequest(ws, tt.in)
		workers := strings.Join(worker.Names(r.workers), " ")
		reviewers := strings.Join(worker.Names(r.reviewers), " ")
		if err != nil || workers != tt.wantWorkers || reviewers != tt.wantReviewers {
			t.Errorf("%s: %q work and %q review, %v", tt.name, workers, reviewers, err)
		}
	}
}

func TestARetryKeepsTheTerms(t *testing.T) {
	ws := wstest.New(t)
	a := assignNewTask(t, ws, Assign)

	for _, tt := range []struct {
		reviewers []string
		to        string
		wantTo    string
	}{
		{[]string{"codex"}, "", "fast"},
		{[]string{"codex"}, "slow", "slow"},
		{nil, "", "fast"},
	} {
		a.order.Reviewers = tt.reviewers
		in := a.inputToRepeat(terms{}, tt.to)

		if !slices.Equal(in.IDs, []string{a.Task}) || !slices.Equal(in.To, []string{tt.wantTo}) {
			t.Errorf("rerouted to %q, %q gets %q", tt.to, in.To, in.IDs)
		}
		takesProjectsReviewers := in.ReviewBy == nil
		if takesProjectsReviewers || !slices.Equal(in.ReviewBy, tt.reviewers) || in.Timeout != a.order.Timeout {
			t.Errorf("with the reviewers %q, it is %#v", tt.reviewers, in)
		}
	}
}

// interruptingLog interrupts whoever waits for it.
type interruptingLog struct{ interrupt func() }

func (l interruptingLog) Await(context.Context, int64) error {
	l.interrupt()
	return nil
}

func TestAnInterruptEndsTheWaitForRoom(t *testing.T) {
	ws := wstest.New(t)
	other := assignNewTask(t, ws, Assign)
	unlock, err := runLock(ws.Repo, other.ID).Take(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	d := newDispatcher(ws, saveTask(t, ws, taskSpec{title: "waiting"}))
	d.Parallel = 1
	d.jobs = supervisor.New(interruptingLog{interrupt})

	if err := d.superviseAll(ctx); !errors.Is(err, context.Canceled) || d.report.Total != 0 {
		t.Errorf("got %v, after %d assignments", err, d.report.Total)
	}
}
