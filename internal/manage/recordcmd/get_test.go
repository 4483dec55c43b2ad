package recordcmd

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestOnlyTheNewestCommentsThatFitAreShown(t *testing.T) {
	half := strings.Repeat("x", maxCommentBytes/2)
	all := []record.Comment{{Author: "a", Body: "x"}, {Author: "b", Body: half}, {Author: "c", Body: half}}
	console := workspace.NewConsole(workspace.Unwatched{})

	got := newestComments(console, all)
	if len(got) != 2 || got[0].Author != "b" || got[1].Author != "c" {
		t.Errorf("got %d comments, want b's and c's", len(got))
	}
	want := []string{"the oldest 1 comment did not fit; `belay record history` has them"}
	if !slices.Equal(console.Warnings(), want) {
		t.Errorf("got the warnings %q, want %q", console.Warnings(), want)
	}
}

func TestAKindsFieldsHaveTheirTypesInJSON(t *testing.T) {
	call := newCall(t)
	id := addRecord(t, call, record.Task, "A task", record.Priority.Given("1"), record.Tags.Given("db"))
	shown, err := action.Reading(get)(call, idInput{ID: id})
	if err != nil {
		t.Fatal(err)
	}

	data, err := json.Marshal(shown)
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		"title":    `"A task"`,
		"priority": `1`,
		"tags":     `["db"]`,
		"after":    `[]`,
		"comments": `[]`,
		"parent":   ``,
	} {
		if got := string(fields[name]); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
