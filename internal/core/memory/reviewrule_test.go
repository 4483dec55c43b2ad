package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhoMayChangeANoteWhileNotesWaitForAPerson(t *testing.T) {
	ws := newWorkspace(t)
	active := mustOffer(t, ws, fact("Sessions last for a day")).ID
	ws.Config.Memory.AutoPromote = false
	pending := mustOffer(t, ws, fact("Invoices are numbered by year")).ID
	ws.DryRun = true

	person := wstest.As(ws, wstest.Person("dana"))
	trusted := ws.Fork()
	trusted.Config.Memory.AgentsMay = []config.Privilege{mayPromote}

	for _, c := range []struct {
		name  string
		ws    *workspace.Workspace
		note  string
		value record.Value
		want  fault.Code
	}{
		{"an agent promotes", ws, pending, record.Status.Given(record.Active), fault.Refused},
		{"a person promotes", person, pending, record.Status.Given(record.Active), ""},
		{"a trusted agent promotes", trusted, pending, record.Status.Given(record.Active), ""},
		{"an agent edits a pending note", ws, pending, record.Body.Given("Since 2020"), ""},
		{"a pending note supersedes", person, pending, record.Supersedes.Given(active), fault.Refused},
		{"an agent edits an active note", ws, active, record.Body.Given("Or a week"), fault.Refused},
		{"an agent archives it", ws, active, record.Status.Given(record.Archived), fault.Refused},
		{"an agent removes it", ws, active, record.Removed.Given("true"), fault.Refused},
		{"an agent tags it", ws, active, record.Tags.Given("auth"), ""},
		{"a person edits it", person, active, record.Body.Given("Or a week"), ""},
	} {
		note := load(t, ws, c.note)
		err := c.ws.Update(t.Context(), func(tx *store.Tx) error {
			return tx.Fill(tx.Edit(note), record.Values{c.value})
		})
		if codeOf(err) != c.want {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestAPendingNoteSupersedesOnlyOnceItIsPromoted(t *testing.T) {
	ws := newWorkspace(t)
	old := mustOffer(t, ws, fact("Builds run on Jenkins")).ID
	ws.Config.Memory.AutoPromote = false

	newer := mustOffer(t, ws, fact("Builds have moved to Buildkite", record.Supersedes.Given(old))).ID
	if got := load(t, ws, old).Standing(); got != record.Active {
		t.Errorf("before the promotion, the old note is %s", got)
	}

	person := newCall(t, wstest.As(ws, wstest.Person("dana")))
	if _, err := action.Writing(promote)(person, noteInput{ID: newer}); err != nil {
		t.Fatal(err)
	}
	if got := load(t, ws, old).Standing(); got != record.Superseded {
		t.Errorf("after the promotion, the old note is %s", got)
	}
}
