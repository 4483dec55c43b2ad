package outbox_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func TestWhatBecomesOfARequestThatIsSent(t *testing.T) {
	tests := []struct {
		name             string
		outcome          error
		waiting, refused int
	}{
		{name: "it lands"},
		{name: "it had landed before", outcome: store.ErrRepeat},
		{name: "the server is down again", outcome: fault.New(fault.Unreachable, "down"), waiting: 1},
		{name: "Belay itself fails", outcome: errors.New("broken"), waiting: 1},
		{name: "the store refuses it", outcome: fault.New(fault.NotFound, "no such task"), refused: 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws := wstest.New(t)
			if _, err := outbox.Put(ws, schema.Object{}.With("title", "Use UTC")); err != nil {
				t.Fatal(err)
			}

			outbox.Send(ws.Home, ws.Console, func(outbox.Request) error { return tt.outcome })

			if got := len(outbox.Waiting(ws.Home)); got != tt.waiting {
				t.Errorf("%d wait, want %d", got, tt.waiting)
			}
			if got := len(outbox.Refused(ws.Home)); got != tt.refused {
				t.Errorf("%d are refused, want %d", got, tt.refused)
			}
		})
	}
}

func TestRequestsGoInOrderAndWithoutTheirProject(t *testing.T) {
	ws := wstest.New(t)
	for _, title := range []string{"first", "second"} {
		ws.Terms.Request = store.NewID()
		if _, err := outbox.Put(ws, schema.Object{}.With("title", title).With("project", "web")); err != nil {
			t.Fatal(err)
		}
	}

	var got []string
	outbox.Send(ws.Home, ws.Console, func(r outbox.Request) error {
		got = append(got, r.Actor.Name+" "+string(r.Input))
		return nil
	})

	want := []string{`red {"title":"first"}`, `red {"title":"second"}`}
	if !slices.Equal(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestACredentialIsNotKept(t *testing.T) {
	ws := wstest.New(t)
	token := "ghp_" + "R4nd0mT0k3nV4lu3R4nd0mT0k3nV4lu3abcd"

	_, err := outbox.Put(ws, schema.Object{}.With("body", "the token is "+token))

	if !fault.Is(err, fault.Secret) || len(outbox.Waiting(ws.Home)) > 0 {
		t.Errorf("got %v, and the files %q", err, outbox.Waiting(ws.Home))
	}
}
