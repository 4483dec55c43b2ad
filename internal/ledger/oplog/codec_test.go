package oplog_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

func sample(t *testing.T, seed byte) *oplog.Op {
	t.Helper()
	origin := oplog.Origin{Project: "project", Action: "task.add", Actor: oplog.Actor{ID: "a1", Name: "red"}, Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	op, err := oplog.Seal(origin, []oplog.Edit{{Record: "0123456789abcdef0123", Base: &oplog.State{}, Puts: []oplog.Put{
		{Field: "kind", Value: "task"}, {Field: "title", Value: "Fix <login> & \"más\"", Free: true},
	}}}, rand.NewChaCha8([32]byte{seed}))
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func title(op *oplog.Op) string { return op.Value(op.Header.Changes[0].Writes[1]) }

// Stored logs hold these bytes, so they may never change.
func TestFormat(t *testing.T) {
	const (
		id   = "3d43354cc4d8bf54ab13e5d28134800739ce2629ca038aefe0b1acdc61a8150e"
		line = `{"header":{"v":1,"project":"project","nonce":"6ae6783f4fbde91b6eb88b73a48ed247","clock":1,"time":"2026-03-01T12:00:00Z","action":"task.add","actor":{"id":"a1","name":"311016c649b739de60d19e6c94b5010e6600a4abed37af3ada116577100bca7d"},"changes":[{"record":"0123456789abcdef0123","writes":[{"field":"kind","value":"task"},{"field":"title","body":"3aee808f6f7796cc6c1a7f19a0fb3d9f331d83b7cb9cb44648c5092c7e0e10bf"}]}]},"bodies":[{"salt":"dbe5882e2579683432c1bfc525454add","text":"red"},{"salt":"0cd87274d67084caaf0e0d36c8496db7","text":"Fix \u003clogin\u003e \u0026 \"más\""}]}`
	)
	if op := sample(t, 1); op.ID != id || string(op.Line) != line {
		t.Errorf("sealed %s\n%s", op.ID, op.Line)
	}
	if op, err := oplog.Parse([]byte(line)); err != nil || op.ID != id || title(op) != `Fix <login> & "más"` || op.Stamp().Actor.Name != "red" {
		t.Errorf("parsed %+v, %v", op, err)
	}
}

func TestTextCanBeErasedWithoutChangingTheID(t *testing.T) {
	op := sample(t, 1)
	var parts struct{ Header json.RawMessage }
	if err := json.Unmarshal(op.Line, &parts); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(parts.Header, []byte("login")) || bytes.Contains(parts.Header, []byte(`"red"`)) {
		t.Errorf("the header holds free text: %s", parts.Header)
	}
	erased, err := oplog.Parse([]byte(`{"header":` + string(parts.Header) + `,"bodies":[]}`))
	if err != nil || erased.ID != op.ID || title(erased) != oplog.Erased {
		t.Errorf("got %+v, %v", erased, err)
	}
	if other := sample(t, 2); other.Header.Changes[0].Writes[1].Body == op.Header.Changes[0].Writes[1].Body {
		t.Error("equal texts have equal digests, so an erased one could be guessed")
	}
}

func TestAlteredTextIsRefused(t *testing.T) {
	if _, err := oplog.Parse(bytes.Replace(sample(t, 1).Line, []byte("login"), []byte("logon"), 1)); err == nil {
		t.Error("it was accepted")
	}
}
