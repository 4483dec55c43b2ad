package review

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

// submitted returns red's workspace, and a task on a.go that red has handed in.
func submitted(t *testing.T) (*workspace.Workspace, string) {
	t.Helper()
	ws := wstest.New(t)
	ws.Terms.Rules = wstest.Rules{Binds}
	wstest.WriteFile(t, ws, "a.go", "package a\n")

	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, "Fix the login")
		d.Add(record.Paths, "a.go")
		task, err := tx.Saved(d)
		if err != nil {
			return err
		}

		id = task.ID
		_, err = Submit(t.Context(), ws, tx, task, "It works", nil)
		return err
	})
	return ws, id
}

func tryVerdict(t *testing.T, ws *workspace.Workspace, in Judgement) (Outcome, error) {
	var out Outcome
	err := ws.Update(t.Context(), func(tx *store.Tx) (err error) {
		out, err = GiveVerdict(t.Context(), ws, tx, in)
		return err
	})
	return out, err
}

func TestWhoMayGiveWhichVerdict(t *testing.T) {
	red, id := submitted(t)
	blue := wstest.Agent("blue")
	subagent := wstest.Agent("helper")
	subagent.Ancestors = []string{red.Caller.ID}
	namesake := wstest.Agent("RED")

	tests := []struct {
		name    string
		caller  workspace.Caller
		verdict Ruling
		digest  string
		status  string
		code    fault.Code
	}{
		{name: "an agent passes", caller: blue, verdict: Pass, status: record.InHumanReview},
		{name: "an agent asks for changes", caller: blue, verdict: RequestChanges, status: record.Open},
		{name: "a person accepts", caller: wstest.Person("ann"), verdict: Accept, status: record.Done},
		{name: "an agent accepts", caller: blue, verdict: Accept, code: fault.Refused},
		{name: "the author", caller: red.Caller, verdict: Pass, code: fault.Refused},
		{name: "the author's subagent", caller: subagent, verdict: Pass, code: fault.Refused},
		{name: "another session under the author's name", caller: namesake, verdict: Pass, code: fault.Refused},
		{name: "on other bytes", caller: blue, verdict: Pass, digest: "000000000000", code: fault.Stale},
	}
	for _, tt := range tests {
		ws := wstest.As(red, tt.caller)
		ws.DryRun = true

		got, err := tryVerdict(t, ws, Judgement{ID: id, Verdict: tt.verdict, Digest: tt.digest})
		if got.Status != tt.status || codeOf(err) != tt.code {
			t.Errorf("%s: the task is %q with the error %v, want %q with the code %q",
				tt.name, got.Status, err, tt.status, tt.code)
		}
	}
}

func TestWhoMayJudgeAfterAPass(t *testing.T) {
	red, id := submitted(t)
	if _, err := tryVerdict(t, wstest.As(red, wstest.Agent("blue")), Judgement{ID: id, Verdict: Pass}); err != nil {
		t.Fatal(err)
	}

	agent := wstest.Agent("green")
	person := wstest.Person("ann")
	tests := []struct {
		caller  workspace.Caller
		verdict Ruling
		status  string
		code    fault.Code
	}{
		{caller: person, verdict: Accept, status: record.Done},
		{caller: person, verdict: RequestChanges, status: record.Open},
		{caller: person, verdict: Reject, status: record.Open},
		{caller: agent, verdict: Accept, code: fault.Refused},
		{caller: agent, verdict: RequestChanges, code: fault.Refused},
		{caller: agent, verdict: Reject, code: fault.Refused},
	}
	for _, tt := range tests {
		ws := wstest.As(red, tt.caller)
		ws.DryRun = true

		got, err := tryVerdict(t, ws, Judgement{ID: id, Verdict: tt.verdict})
		if got.Status != tt.status || codeOf(err) != tt.code {
			t.Errorf("%s by %s: the task is %q with the error %v, want %q with the code %q",
				tt.verdict, tt.caller.Name, got.Status, err, tt.status, tt.code)
		}
	}
}

func TestAPassLapsesWhenAFileChanges(t *testing.T) {
	red, id := submitted(t)
	if _, err := tryVerdict(t, wstest.As(red, wstest.Agent("blue")), Judgement{ID: id, Verdict: Pass}); err != nil {
		t.Fatal(err)
	}

	wstest.WriteFile(t, red, "a.go", "package changed\n")

	_, err := tryVerdict(t, wstest.As(red, wstest.Person("ann")), Judgement{ID: id, Verdict: Accept})
	if !fault.Is(err, fault.Refused) {
		t.Errorf("accepting it: %v", err)
	}
}

func TestARefusedReviewerHearsNothingOfItsVerdict(t *testing.T) {
	red, id := submitted(t)
	wstest.WriteFile(t, red, "a.go", "package changed\n")

	_, err := tryVerdict(t, red, Judgement{ID: id, Verdict: Pass})

	if !fault.Is(err, fault.Refused) || len(red.Warnings()) > 0 {
		t.Errorf("the error is %v, with the warnings %q", err, red.Warnings())
	}
}

func TestOnlyARoundMovesATaskThroughReview(t *testing.T) {
	ws, inReview := submitted(t)
	var plain, needsReview string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		first := tx.Create(record.Task)
		first.Set(record.Title, "Plain")
		second := tx.Create(record.Task)
		second.Set(record.Title, "Risky")
		second.Set(record.NeedsReview, "true")
		plain, needsReview = first.Base.ID, second.Base.ID
		return nil
	})
	ws.DryRun = true

	tests := []struct {
		name  string
		task  string
		field *record.Field
		value string
		code  fault.Code
	}{
		{name: "closing one in review", task: inReview, field: record.Status, value: record.Done, code: fault.Refused},
		{
			name:  "reopening one in review",
			task:  inReview,
			field: record.Status,
			value: record.Open,
			code:  fault.Refused,
		},
		{name: "removing one in review", task: inReview, field: record.Removed, value: "true", code: fault.Refused},
		{name: "renaming one in review", task: inReview, field: record.Title, value: "Mend the login"},
		{name: "putting one in review", task: plain, field: record.Status, value: record.InReview, code: fault.Refused},
		{name: "closing a plain one", task: plain, field: record.Status, value: record.Done},
		{name: "skipping a review", task: needsReview, field: record.Status, value: record.Done, code: fault.Refused},
	}
	for _, tt := range tests {
		err := ws.Update(t.Context(), func(tx *store.Tx) error {
			task, err := tx.Load(tt.task)
			if err != nil {
				return err
			}
			tx.Edit(task).Set(tt.field, tt.value)
			return nil
		})
		if codeOf(err) != tt.code {
			t.Errorf("%s: the error is %v, want the code %q", tt.name, err, tt.code)
		}
	}
}

func TestAnAuthorIsListedOnceForEachModel(t *testing.T) {
	var w work
	for _, author := range []oplog.Actor{
		{ID: "red"},
		{ID: "red", Model: "opus"},
		{ID: "red"},
		{ID: "red", Model: "gpt"},
		{Name: "nobody"},
	} {
		w.addAuthor(author)
	}

	if want := []oplog.Actor{{ID: "red", Model: "opus"}, {ID: "red", Model: "gpt"}}; !slices.Equal(w.authors, want) {
		t.Errorf("the authors are %+v, want %+v", w.authors, want)
	}
}

func TestWhyAReviewerIsNotOfAnotherVendor(t *testing.T) {
	claude := oplog.Actor{Name: "red", Model: "claude-opus"}
	gpt := oplog.Actor{Name: "blue", Model: "gpt-5"}
	unnamed := oplog.Actor{Name: "grey"}
	person := oplog.Actor{Name: "ann", Person: true}

	tests := []struct {
		reviewer oplog.Actor
		authors  []oplog.Actor
		want     string
	}{
		{reviewer: gpt, authors: []oplog.Actor{claude, person}},
		{reviewer: person, authors: []oplog.Actor{unnamed}},
		{
			reviewer: gpt,
			authors:  []oplog.Actor{claude, gpt},
			want:     "blue (gpt-5) and the author blue (gpt-5) are both openai's",
		},
		{reviewer: unnamed, authors: []oplog.Actor{claude}, want: "the vendor of grey (no model named) is not known"},
		{
			reviewer: gpt,
			authors:  []oplog.Actor{unnamed},
			want:     "the vendor of the author grey (no model named) is not known",
		},
	}
	for _, tt := range tests {
		if got := SameVendor(tt.reviewer, tt.authors); got != tt.want {
			t.Errorf("%s of %v: %q, want %q", tt.reviewer.Name, tt.authors, got, tt.want)
		}
	}
}
