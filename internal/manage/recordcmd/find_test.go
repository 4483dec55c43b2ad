package recordcmd

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestWhichRecordsAreFound(t *testing.T) {
	call := newCall(t)
	automatic := record.Source.Given(record.Automatic)
	addRecord(t, call, record.Task, "task", record.Tags.Given("db"))
	addRecord(t, call, record.Task, "removed", record.Removed.Given("true"))
	addRecord(t, call, record.Mail, "mail")
	addRecord(t, call, record.Trap, "sure", automatic, record.Confidence.Given("high"))
	addRecord(t, call, record.Trap, "guess", automatic, record.Confidence.Given("low"))

	for _, c := range []struct {
		in   findInput
		want string
	}{
		{findInput{}, "sure task"},
		{findInput{Weak: true}, "guess sure task"},
		{findInput{Kind: "mail"}, "mail"},
		{findInput{Status: "removed"}, "removed"},
		{findInput{Tag: "db"}, "task"},
		{findInput{Author: "blue"}, ""},
		{findInput{Provenance: record.Automatic, Weak: true}, "guess sure"},
	} {
		c.in.Limit = 10
		page, err := action.Reading(find)(call, c.in)
		if err != nil {
			t.Fatal(err)
		}

		var titles []string
		for _, item := range page.Items {
			titles = append(titles, item.Title)
		}
		if got := strings.Join(titles, " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.in, got, c.want)
		}
	}
}
