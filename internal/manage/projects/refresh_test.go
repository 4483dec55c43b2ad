package projects

import (
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestAStandInFollowsItsOriginal(t *testing.T) {
	app, lib := linkedProjects(t)
	original := addRecord(t, lib, record.Task)
	addRecord(t, app, record.Task, record.After.Given("lib:"+original))

	for _, c := range []struct{ there, here string }{
		{record.Blocked, record.Elsewhere},
		{record.Done, record.EndedElsewhere},
		{record.Open, record.Elsewhere},
		{record.Dropped, record.EndedElsewhere},
	} {
		if err := editRecord(t, lib, original, record.Status.Given(c.there)); err != nil {
			t.Fatal(err)
		}
		if unasked := Refresh(t.Context(), app); unasked != nil {
			t.Fatal(unasked)
		}
		if got := load(t, app, original).Standing(); got != c.here {
			t.Errorf("a task that is %s there is %s here, want %s", c.there, got, c.here)
		}
	}

	if _, err := removeLink(newCall(t, app), removeLinkInput{Name: "lib"}); err != nil {
		t.Fatal(err)
	}
	if unasked := Refresh(t.Context(), app); len(unasked) != 1 {
		t.Errorf("without the link, got %v, want one reason", unasked)
	}
}
