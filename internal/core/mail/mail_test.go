package mail

import (
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func post(t *testing.T, ws *workspace.Workspace, l Letter) Message {
	t.Helper()
	var sent Message
	wstest.Update(t, ws, func(tx *store.Tx) error {
		sent = Post(tx, l)
		return nil
	})
	return sent
}

// run runs a handler that writes.
func run[In, Out any](
	t *testing.T,
	ws *workspace.Workspace,
	handler func(*action.Call, *store.Tx, In) (Out, error),
	in In,
) (Out, error) {
	return action.Writing(handler)(&action.Call{Ctx: t.Context(), Workspace: ws}, in)
}

func TestARecipientIsSpeltAsItsOwnerSpellsIt(t *testing.T) {
	ws := wstest.New(t)
	post(t, wstest.As(ws, wstest.Agent("Blue")), Letter{To: Anyone, Body: "Hello"})

	for given, want := range map[string]string{"blue": "Blue", "ANYONE": "anyone", "green": ""} {
		wstest.View(t, ws, func(tx *store.Tx) error {
			got, err := Recipient(tx, given)
			if got != want || fault.Is(err, fault.NotFound) != (want == "") {
				t.Errorf("%s is %q with the error %v, want %q", given, got, err, want)
			}
			return nil
		})
	}
}

func TestAnInboxHasOnesOwnMailAndThatForAnyone(t *testing.T) {
	red := wstest.New(t)
	blue := wstest.As(red, wstest.Agent("blue"))
	post(t, blue, Letter{To: "RED", Body: "first"})
	read := post(t, blue, Letter{To: "red", Body: "acknowledged"})
	others := post(t, blue, Letter{To: "green", Body: "for another"})
	post(t, blue, Letter{To: Anyone, Body: "last"})

	if _, err := run(t, red, acknowledge, messageInput{ID: read.ID}); err != nil {
		t.Fatal(err)
	}
	if _, err := run(t, red, acknowledge, messageInput{ID: others.ID}); !fault.Is(err, fault.Conflict) {
		t.Errorf("acknowledging another's mail: %v", err)
	}

	var bodies []string
	wstest.View(t, red, func(tx *store.Tx) error {
		ids, err := UnreadIDs(red.Caller, tx)
		for _, id := range ids {
			m, err := Load(tx, id)
			if err != nil {
				return err
			}
			bodies = append(bodies, m.Body)
		}
		return err
	})
	if want := []string{"first", "last"}; !slices.Equal(bodies, want) {
		t.Errorf("the inbox has %q, want %q", bodies, want)
	}
}

func TestWhomAReplyGoesTo(t *testing.T) {
	red := wstest.New(t)
	original := post(t, red, Letter{To: "blue", Body: "Is it done?"})

	for from, want := range map[string]string{"blue": "red", "red": "blue", "green": "red"} {
		in := replyInput{messageInput: messageInput{ID: original.ID}, bodyInput: bodyInput{Body: "Yes"}}
		got, err := run(t, wstest.As(red, wstest.Agent(from)), reply, in)
		if err != nil {
			t.Fatal(err)
		}
		if got.To != want || got.Thread != original.ID {
			t.Errorf("%s's reply goes to %s in %s, want %s in %s", from, got.To, got.Thread, want, original.ID)
		}
	}
}

func TestWhichOptionAnAnswerMeans(t *testing.T) {
	tests := []struct {
		options      []string
		answer, want string
	}{
		{answer: "anything", want: "anything"},
		{options: []string{"Yes", "No"}, answer: "no", want: "No"},
		{options: []string{"go", "Go"}, answer: "Go", want: "Go"},
		{options: []string{"Yes", "No"}, answer: "2", want: "No"},
		{options: []string{"2", "1"}, answer: "1", want: "1"},
		{options: []string{"Yes", "No"}, answer: "0"},
		{options: []string{"Yes", "No"}, answer: "3"},
		{options: []string{"Yes", "No"}, answer: "maybe"},
	}
	for _, tt := range tests {
		got, err := chooseOption(tt.options, tt.answer)
		if got != tt.want || fault.Is(err, fault.Invalid) != (tt.want == "") {
			t.Errorf("%q of %q is %q with the error %v, want %q", tt.answer, tt.options, got, err, tt.want)
		}
	}
}

func TestWhereAnApprovalStands(t *testing.T) {
	ws := wstest.New(t)

	tests := []struct {
		name   string
		ttl    time.Duration
		answer string
		isUsed bool
		want   string
	}{
		{name: "undecided", ttl: time.Hour, want: record.Waiting},
		{name: "undecided for too long", ttl: -time.Hour, want: record.Expired},
		{name: "approved", ttl: time.Hour, answer: approve, want: record.Accepted},
		{name: "approved and used", ttl: time.Hour, answer: approve, isUsed: true, want: record.Expired},
		{name: "approved too long ago", ttl: -time.Hour, answer: approve, want: record.Expired},
		{name: "refused long ago", ttl: -time.Hour, answer: refuse, want: record.Rejected},
	}
	for _, tt := range tests {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			id := AskApproval(tx, "Deploy?", "", "", tt.ttl)
			tx.Drafted(id).Set(record.Answer, tt.answer)
			if tt.isUsed {
				tx.Drafted(id).Set(record.Used, "true")
			}
			if err := tx.Seal(); err != nil {
				return err
			}

			got, err := ApprovalOf(tx, id)
			if got.Status != tt.want {
				t.Errorf("%s: it is %s, want %s", tt.name, got.Status, tt.want)
			}
			return err
		})
	}
}

func TestAHandoffIsCorrectedOnceAndNeverEdited(t *testing.T) {
	ws := wstest.New(t)
	ws.Terms.Rules = wstest.Rules{HandoffsStand}
	first, err := run(
		t,
		ws,
		addHandoff,
		Handoff{Summary: "Half done", Files: []string{"a.go"}, Tests: []string{"make"}},
	)
	if err != nil {
		t.Fatal(err)
	}

	err = ws.Update(t.Context(), func(tx *store.Tx) error {
		r, err := tx.Load(first.ID)
		if err != nil {
			return err
		}
		tx.Edit(r).Set(record.Title, "All done")
		return nil
	})
	if !fault.Is(err, fault.Refused) {
		t.Errorf("an edit: %v", err)
	}

	correction := correctInput{ID: first.ID, Handoff: Handoff{Tests: []string{}}}
	got, err := run(t, ws, correctHandoff, correction)
	if err != nil {
		t.Fatal(err)
	}
	if got.Summary != "Half done" || !slices.Equal(got.Files, []string{"a.go"}) || len(got.Tests) > 0 {
		t.Errorf("the correction is %+v, want all but the tests carried over", got.Handoff)
	}

	if _, err := run(t, ws, correctHandoff, correction); !fault.Is(err, fault.Stale) {
		t.Errorf("a second correction: %v", err)
	}
}

// answerAtOnce gives a request answers of which none has seen another, as clones do.
func answerAtOnce(t *testing.T, ws *workspace.Workspace, id string, answers ...string) {
	t.Helper()
	dryRun := ws.Fork()
	dryRun.DryRun = true

	var lines [][]byte
	for _, answer := range answers {
		wstest.Update(t, dryRun, func(tx *store.Tx) error {
			r, err := tx.Load(id)
			if err != nil {
				return err
			}
			d := tx.Edit(r)
			d.Set(record.Status, record.Resolved)
			d.Set(record.Answer, answer)
			if err := tx.Seal(); err != nil {
				return err
			}
			return tx.Back(id, func(op *oplog.Op) bool {
				lines = append(lines, op.Line)
				return true
			})
		})
	}

	for _, line := range lines {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			_, err := tx.Ingest(line)
			return err
		})
	}
}

func TestAContestedApprovalTakesNoAnswerOnceItHasExpired(t *testing.T) {
	ws := wstest.New(t)
	var live, expired requestInput
	wstest.Update(t, ws, func(tx *store.Tx) error {
		live.ID = AskApproval(tx, "Deploy?", "", "", time.Hour)
		expired.ID = AskApproval(tx, "Deploy?", "", "", -time.Hour)
		return nil
	})
	answerAtOnce(t, ws, live.ID, approve, refuse)
	answerAtOnce(t, ws, expired.ID, approve, refuse)

	if _, err := run(t, ws, resolveRequest, resolveInput{requestInput: live, Answer: approve}); err != nil {
		t.Errorf("in time: %v", err)
	}
	_, err := run(t, ws, resolveRequest, resolveInput{requestInput: expired, Answer: approve})
	if !fault.Is(err, fault.Conflict) {
		t.Errorf("too late: %v", err)
	}

	got, err := run(t, ws, withdrawRequest, expired)
	if err != nil || got.Conflicted || got.Status != record.Withdrawn {
		t.Errorf("withdrawn, it is %+v, with the error %v", got, err)
	}
}
