package mission

import (
	"errors"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/session/review"
)

// ask has the phase a ask for an approval, which a person answers unless the answer is "".
func ask(s storedMission, what awaited, answer string) *attempt {
	t := s.t
	t.Helper()
	s.openDue()
	a, err := s.claim(performer{holder: wstest.Agent("engine").Actor}, "a")
	if err != nil {
		t.Fatal(err)
	}
	if err := a.getApproval(t.Context(), what, "Go on", ""); !errors.Is(err, errWaits) {
		t.Fatalf("asking gives %v", err)
	}

	wstest.Update(t, wstest.As(s.ws, wstest.Person("ann")), func(tx *store.Tx) error {
		request, err := tx.Load(a.phase.Request)
		if err == nil && answer != "" {
			tx.Edit(request).Set(record.Answer, answer)
		}
		return err
	})
	return a
}

func TestWhatAnAnswerMeansForAPhase(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name           string
		what           awaited
		answer         string
		ttl            time.Duration
		wantStatus     string
		wantFinal      bool
		wantNewRequest bool
	}{
		{"none yet", riskApproval, "", time.Hour, record.Waiting, false, false},
		{"approved", riskApproval, "approve", time.Hour, record.Passed, false, false},
		{"a refused risk stays", riskApproval, "refuse", time.Hour, record.Failed, true, false},
		{"a refused result can be mended", resultApproval, "refuse", time.Hour, record.Failed, false, false},
		{"expired", resultApproval, "", -time.Hour, record.Waiting, false, true},
		{"expired, though it was given", riskApproval, "approve", -time.Hour, record.Waiting, false, true},
	} {
		ws.Config.Mission.ApprovalTTL = tt.ttl
		a := ask(startMission(t, ws, terms{}, "a"+coded), tt.what, tt.answer)
		first := a.phase.Request

		status := a.statusAfter(a.getApproval(t.Context(), tt.what, "Go on", ""))
		hasNewRequest := a.phase.Request != "" && a.phase.Request != first
		if status != tt.wantStatus || a.phase.Final != tt.wantFinal || hasNewRequest != tt.wantNewRequest {
			t.Errorf("%s: it is %s, with %+v", tt.name, status, a.phase.Evidence)
		}
	}
}

func TestAnApprovalServesOnce(t *testing.T) {
	a := ask(startMission(t, wstest.New(t), terms{}, "a"+coded), riskApproval, "approve")
	request := a.phase.Request

	for i, want := range []error{nil, errWaits} {
		a.phase.Request = request
		if err := a.getApproval(t.Context(), riskApproval, "Go on", ""); !errors.Is(err, want) {
			t.Errorf("use %d gives %v, want %v", i+1, err, want)
		}
	}
}

func TestWhatAnEngineDoesWhileAPhaseAsks(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name        string
		answer      string
		ttl         time.Duration
		waits       bool
		wantStep    supervisor.Step
		wantMission string
		wantPhase   string
	}{
		{"no answer", "", time.Hour, false, supervisor.Again, record.Blocked, record.Waiting},
		{"no answer, with --wait", "", time.Hour, true, supervisor.Wait, record.Running, record.Waiting},
		{"expired, with --wait", "", -time.Hour, true, supervisor.Again, record.Blocked, record.Waiting},
		{"approved", "approve", time.Hour, false, supervisor.Again, record.Running, record.Open},
		{"refused", "refuse", time.Hour, false, supervisor.Again, record.Running, record.Open},
	} {
		ws.Config.Mission.ApprovalTTL = tt.ttl
		s := startMission(t, ws, terms{}, "a"+coded)
		if err := ask(s, riskApproval, tt.answer).finish(t.Context(), errWaits); err != nil {
			t.Fatal(err)
		}

		step, err := newEngine(ws, nil, s.id, tt.waits).advance(t.Context(), s.load())
		m := s.load()
		if err != nil || step != tt.wantStep || m.Status != tt.wantMission || m.current("a").Status != tt.wantPhase {
			t.Errorf("%s: step %d, %v; it is %s, and its phase %s", tt.name, step, err, m.Status, m.current("a").Status)
		}
	}
}

func TestNobodyJudgesTheirOwnPhaseInALoop(t *testing.T) {
	ws := wstest.New(t)
	subagent := wstest.Agent("helper")
	subagent.Ancestors = []string{ws.Caller.ID}

	for _, tt := range []struct {
		judge workspace.Caller
		want  fault.Code
	}{
		{ws.Caller, fault.Refused},
		{subagent, fault.Refused},
		{wstest.Agent("blue"), ""},
	} {
		s := startMission(t, ws, terms{ByHand: true}, "a; role = 'coder'; done_when = {judge = 'critic'}")
		s.openDue()
		s.end("a", record.Waiting, Evidence{Awaits: handVerdict, Author: &ws.Caller.Actor})

		own := wstest.As(ws, tt.judge)
		in := judgeInput{Verdict: verdict(review.Pass)}
		in.ID = s.id
		err := own.Update(t.Context(), func(tx *store.Tx) error {
			_, err := in.handIn(own, tx)
			return err
		})

		proof, _ := s.load().current("a").proof(judgeProof)
		if codeOf(err) != tt.want || proof.Passed != (tt.want == "") {
			t.Errorf("%s gets %v, and the proof is %+v", tt.judge.Name, err, proof)
		}
	}
}
