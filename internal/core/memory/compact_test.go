package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestASummaryReplacesOnlyWhatItsWriterHasRead(t *testing.T) {
	ws := newWorkspace(t)
	first := mustOffer(t, ws, fact("Sessions last for a day")).ID
	second := mustOffer(t, ws, fact("Tokens are signed with Ed25519")).ID
	const summary = "Sessions use signed tokens, for a day"

	newToken := func() string {
		read, err := compact(newCall(t, ws), compactInput{IDs: []string{first, second}})
		if err != nil {
			t.Fatal(err)
		}
		return read.Token
	}

	outdated := newToken()
	edited := load(t, ws, second)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Edit(edited).Set(record.Body, "The key rotates monthly")
		return nil
	})
	_, err := compact(newCall(t, ws), compactInput{Token: outdated, Summary: summary})
	if codeOf(err) != fault.Stale {
		t.Fatalf("with an outdated token: got %v, want stale", err)
	}

	if _, err := compact(newCall(t, ws), compactInput{Token: newToken(), Summary: summary}); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{first, second} {
		if got := load(t, ws, id).Standing(); got != record.Superseded {
			t.Errorf("a compacted note is %s", got)
		}
	}
}
