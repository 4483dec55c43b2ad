package memory

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhatBecomesOfAProposal(t *testing.T) {
	ws := newWorkspace(t)
	private := record.Private.Given("true")
	mustOffer(t, ws, fact("The server listens on port 8080"))
	mustOffer(t, ws, fact("Staging is reset on Mondays", private))

	staged := fact("Invoices are numbered by year")
	staged.Staged = true
	otherKind := fact("The server listens on port 8080")
	otherKind.Kind = record.Trap

	for _, c := range []struct {
		name        string
		proposal    Proposal
		outcome     string
		contradicts int
	}{
		{"new", fact("Sessions last for a day"), Stored, 0},
		{"staged", staged, Pending, 0},
		{"the same again", fact("the server listens on port 8080."), Duplicate, 0},
		{"another number", fact("The server listens on port 9090"), Stored, 1},
		{"another kind", otherKind, Stored, 1},
		{"private, like a private one", fact("Staging is reset on Mondays", private), Duplicate, 0},
		{"shared, like a private one", fact("Staging is reset on Mondays"), Stored, 0},
	} {
		got := mustOffer(t, ws, c.proposal)
		if got.Outcome != c.outcome || len(got.Contradicts) != c.contradicts {
			t.Errorf("%s: got %+v, want %s against %d", c.name, got, c.outcome, c.contradicts)
		}
	}
}

func TestADroppedProposalLeavesAReceipt(t *testing.T) {
	ws := newWorkspace(t)
	ws.Config.Memory.CaptureNever = []string{"keys"}
	token := "ghp_" + strings.Repeat("aB3dE9", 6)

	for _, c := range []struct {
		proposal Proposal
		code     fault.Code
		cause    string
		title    string
	}{
		{fact("fixed it"), fault.Refused, "too_thin", "fixed it"},
		{fact("fixed it", record.Private.Given("true")), fault.Refused, "too_thin", ""},
		{fact("Deploy with the token " + token), fault.Secret, "secret", ""},
		{fact("Keys rotate monthly", record.Paths.Given("keys/a.pem")), fault.Refused, "barred", ""},
		{fact(""), fault.Invalid, "invalid", ""},
	} {
		_, err := Offer(t.Context(), ws, c.proposal)
		if codeOf(err) != c.code {
			t.Fatalf("%s: got %v, want %s", c.cause, err, c.code)
		}

		receipts, err := action.Reading(listReceipts)(newCall(t, ws), action.Paging{Limit: 1})
		if err != nil {
			t.Fatal(err)
		}
		if got := receipts.Items[0]; got.Cause != c.cause || got.Title != c.title {
			t.Errorf("got %+v, want the cause %s and the title %q", got, c.cause, c.title)
		}
	}
}

// A caller may go on with the transaction after this refusal, so it must leave no write behind.
func TestSupersedingASupersededNoteWritesNothing(t *testing.T) {
	ws := newWorkspace(t)
	old := mustOffer(t, ws, fact("Builds run on Jenkins")).ID
	mustOffer(t, ws, fact("Builds have moved to Buildkite", record.Supersedes.Given(old)))
	bystander := mustOffer(t, ws, fact("Releases are cut on Fridays")).ID

	for _, title := range []string{"Nobody builds anything by hand", "Releases are cut on Fridays"} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			_, err := Curate(ws, tx, fact(title, record.Supersedes.Given(old)))
			if codeOf(err) != fault.Stale {
				t.Errorf("%s: got %v, want stale", title, err)
			}
			return nil
		})
	}

	if got := load(t, ws, bystander); got.Version != 1 {
		t.Errorf("the duplicate was written: it supersedes %v", got.List(record.Supersedes))
	}
}
