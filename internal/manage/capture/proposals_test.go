package capture

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestTheListIsFoundInAModelsAnswer(t *testing.T) {
	for _, c := range []struct {
		answer string
		notes  int
		ok     bool
	}{
		{`{"notes": []}`, 0, true},
		{"Here it is:\n```json\n{\"notes\": [{\"title\": \"a\"}, 7]}\n```", 2, true},
		{`{"notes": "none"}`, 0, false},
		{`{"notes": [{"title": "cut"}`, 0, false},
		{"} nothing {", 0, false},
	} {
		notes, ok := notesIn([]byte(c.answer))
		if len(notes) != c.notes || ok != c.ok {
			t.Errorf("%q: got %v, %v", c.answer, notes, ok)
		}
	}
}

func FuzzNotesIn(f *testing.F) {
	f.Add([]byte(`Sure: {"notes": [{"title": "a"}]}`))

	f.Fuzz(func(t *testing.T, answer []byte) {
		if notes, ok := notesIn(answer); !ok && notes != nil {
			t.Errorf("%q has no list, but gave %v", answer, notes)
		}
	})
}

func TestWhatAProposalMaySupersede(t *testing.T) {
	shown := []*record.Record{{ID: "shown"}}
	for confidence, want := range map[record.Certainty][]string{"low": nil, "medium": {"shown"}, "high": {"shown"}} {
		p := proposal{Confidence: confidence, Supersedes: []string{"unseen", "shown"}}
		if got := p.maySupersede(shown); !slices.Equal(got, want) {
			t.Errorf("with %s confidence: got %q, want %q", confidence, got, want)
		}
	}
}

func TestAFaultyProposalDoesNotStopTheOthers(t *testing.T) {
	proposals, _ := notesIn([]byte(`{"notes": [
		{"title": "Sessions last for a day"},
		{"body": "It has no title"},
		{"title": "Sessions last for a day"},
		{"title": "ok"},
		{"title": "Invoices are numbered by year"},
		{"title": "This one is one too many"}
	]}`))

	outcomes, err := curateProposals(t.Context(), wstest.New(t), "talk", proposals, nil)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, o := range outcomes {
		got = append(got, o.Outcome)
	}
	want := []string{"stored", "dropped", "duplicate", "dropped", "stored", "dropped"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
