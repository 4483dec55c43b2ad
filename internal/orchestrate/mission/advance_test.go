package mission

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// play runs a mission until it stops or nothing is due. It returns the phases that ran. Those that are named fail.
func (s storedMission) play(failing map[string]int) string {
	s.t.Helper()
	var ran []string
	for s.load().Status == record.Running && len(ran) < 20 {
		s.openDue()
		m := s.load()
		open := m.withStatus(record.Open)
		if len(open) == 0 && len(m.dueSteps()) == 0 {
			break
		}

		for _, p := range open {
			ran = append(ran, p.Name)
			if failing[p.Name] == 0 {
				s.end(p.Name, record.Passed, Evidence{})
				continue
			}
			failing[p.Name]--
			s.end(p.Name, record.Failed, Evidence{Why: "no"})
			s.advance()
		}
	}
	return strings.Join(ran, " ")
}

func TestWhatFollowsAFailure(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name       string
		phases     []string
		failing    map[string]int // how often
		want       string
		wantReason string // if the mission fails
	}{
		{"no way back", []string{"a" + coded, "b" + coded}, map[string]int{"a": 1}, "a", "the phase a failed: no"},
		{
			"back to an earlier phase, and no further",
			[]string{"a" + coded, "b" + coded, "c; on_fail = 'b'" + coded},
			map[string]int{"c": 1},
			"a b c b c", "",
		},
		{
			"three failures by default",
			[]string{"a; on_fail = 'a'" + coded},
			map[string]int{"a": 9},
			"a a a", "the phase a failed 3 times: no",
		},
		{
			"as many as cycles says",
			[]string{"a" + coded, "b; on_fail = 'a'; cycles = 2" + coded},
			map[string]int{"b": 9},
			"a b a b", "the phase b failed 2 times: no",
		},
		{
			"mending is skipped until work is sent back",
			[]string{"mend; when = 'sent_back'" + coded, "review; on_fail = 'mend'" + coded},
			map[string]int{"review": 1},
			"review mend review", "",
		},
		{"a scan without findings", []string{"scan" + scanned, "fix; when = 'findings'" + coded}, nil, "scan", ""},
	} {
		s := startMission(t, ws, terms{}, tt.phases...)
		got := s.play(tt.failing)

		m := s.load()
		hasFailed := m.Status == record.Failed
		if got != tt.want || m.Reason != tt.wantReason || hasFailed != (tt.wantReason != "") {
			t.Errorf("%s: %q ran, and it is %s: %q", tt.name, got, m.Status, m.Reason)
		}
	}
}

func TestFindingsMakeAPhaseNeeded(t *testing.T) {
	s := startMission(t, wstest.New(t), terms{}, "scan"+scanned, "fix; when = 'findings'"+coded)
	s.openDue()
	s.end("scan", record.Passed, Evidence{Filed: []string{"a task"}})

	if got := s.play(nil); got != "fix" {
		t.Errorf("%q ran", got)
	}
}

func TestAResumeGivesAFailedPhaseOneMoreTry(t *testing.T) {
	s := startMission(t, wstest.New(t), terms{}, "a"+coded, "b; on_fail = 'b'; cycles = 2"+coded, "c"+coded)
	failing := map[string]int{"b": 3}

	for _, want := range []string{"a b b", "b", "b c"} {
		if got := s.play(failing); got != want {
			t.Fatalf("%q ran, want %q", got, want)
		}
		s.resume()
	}
}

func TestAFailedJudgeGetsTheSameWorkAgain(t *testing.T) {
	s := startMission(t, wstest.New(t), terms{}, "a; on_fail = 'a'"+coded)
	s.openDue()
	s.end("a", record.Failed, Evidence{Answer: "The plan.", Final: true, Stands: true})

	s.advance()
	if status := s.load().Status; status != record.Failed {
		t.Fatalf("with cycles left, the mission is %s", status)
	}

	s.resume()
	s.openDue()
	if p := s.load().current("a"); p.Cycle != 2 || !p.Worked || p.Answer != "The plan." || p.Final {
		t.Errorf("its next cycle is %+v", p)
	}
}

func TestWhatBlocksAMission(t *testing.T) {
	ws := wstest.New(t)
	costly := Evidence{Runs: []Run{{Usage: harness.Usage{Input: 6}}, {Usage: harness.Usage{Output: 5}}}}

	for _, tt := range []struct {
		status   string
		evidence Evidence
		want     string
	}{
		{record.Blocked, Evidence{Why: "it needs a key"}, "the phase a is blocked: it needs a key"},
		{record.Passed, costly, "it has used 11 tokens, and may use 10"},
		{record.Failed, costly, "it has used 11 tokens, and may use 10"},
	} {
		s := startMission(t, ws, terms{Budget: budget.Budget{Tokens: 10}}, "a; on_fail = 'a'"+coded, "b"+coded)
		s.openDue()
		s.end("a", tt.status, tt.evidence)
		s.advance()

		m := s.load()
		if m.Reason != tt.want || codeOf(m.failure(false)) != fault.Blocked {
			t.Errorf("after a phase that is %s, it is %s: %s", tt.status, m.Status, m.Reason)
		}
	}
}

func TestWhoMayTakeAPhaseThatIsHeld(t *testing.T) {
	ws := wstest.New(t)
	engine := performer{holder: wstest.Agent("engine").Actor}
	remote := performer{holder: wstest.Agent("worker").Actor, isRemote: true}

	for _, tt := range []struct {
		name          string
		first, second performer
		lease         time.Duration
		wantTaken     bool
	}{
		{"an engine, from a dead one", engine, engine, time.Hour, true},
		{"an engine, from a worker", remote, engine, time.Hour, false},
		{"a worker whose ticket comes twice", remote, remote, time.Hour, false},
		{"a worker, once the lease has run out", engine, remote, -time.Hour, true},
	} {
		ws.Config.Mission.Lease = tt.lease
		s := startMission(t, ws, terms{}, "a"+coded)
		s.openDue()
		first, err := s.claim(tt.first, "a")
		if err != nil {
			t.Fatal(err)
		}

		second, err := s.claim(tt.second, "a")
		if (err == nil) != tt.wantTaken || tt.wantTaken && second.phase.Attempt != 2 {
			t.Errorf("%s: attempt %d, %v", tt.name, second.phase.Attempt, err)
		}
		if err := first.checkpoint(t.Context()); errors.Is(err, supervisor.ErrLost) != tt.wantTaken {
			t.Errorf("%s: a write by the first attempt gives %v", tt.name, err)
		}
	}
}

func TestWhoMayCancel(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		caller   workspace.Caller
		status   string
		wantCode fault.Code
		wantTask string
	}{
		{ws.Caller, record.Running, "", record.Dropped},
		{wstest.Person("ann"), record.Blocked, "", record.Dropped},
		{wstest.Agent("blue"), record.Running, fault.Conflict, record.InProgress},
		{wstest.Person("ann"), record.Completed, fault.Conflict, record.InProgress},
	} {
		s := startMission(t, ws, terms{}, "a"+coded)
		s.update(func(tx *store.Tx, m Mission) error { return m.move(tx, tt.status, "") })

		m, err := markCancelled(t.Context(), wstest.As(ws, tt.caller), s.id, "")
		if codeOf(err) != tt.wantCode {
			t.Errorf("%s cancels one that is %s, and gets %v", tt.caller.Name, tt.status, err)
		}
		wstest.View(t, ws, func(tx *store.Tx) error {
			task, err := tx.Load(m.Task)
			if err == nil && task.Standing() != tt.wantTask {
				t.Errorf("%s cancels one that is %s, and its task is %s", tt.caller.Name, tt.status, task.Standing())
			}
			return err
		})
	}
}
