package recordcmd

import (
	"fmt"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestATraceFollowsLinksBothWays(t *testing.T) {
	call := newCall(t)
	epic := addRecord(t, call, record.Task, "epic")
	first := addRecord(t, call, record.Task, "first", record.Parent.Given(epic))
	second := addRecord(t, call, record.Task, "second", record.After.Given(first))
	addRecord(t, call, record.Task, "third", record.After.Given(second))

	for _, c := range []struct {
		only  record.LinkType
		depth int
		want  []string
	}{
		{"", 10, []string{"1 out first", "1 in third", "2 out epic"}},
		{"", 1, []string{"1 out first", "1 in third"}},
		{"after", 10, []string{"1 out first", "1 in third"}},
		{"parent", 10, nil},
	} {
		in := traceInput{idInput: idInput{ID: second}, Type: c.only, Depth: c.depth, Paging: action.Paging{Limit: 10}}
		page, err := action.Reading(trace)(call, in)
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		for _, e := range page.Items {
			got = append(got, fmt.Sprintf("%d %s %s", e.Depth, e.Direction, e.Title))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("type %q, depth %d: got %q, want %q", c.only, c.depth, got, c.want)
		}
	}
}
