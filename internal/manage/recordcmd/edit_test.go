package recordcmd

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func TestAnUpdateIsWrittenOrRefusedWhole(t *testing.T) {
	call := newCall(t)
	task := idInput{ID: addRecord(t, call, record.Task, "A task", record.Body.Given("First\n"))}
	managed := idInput{ID: addRecord(t, call, record.Mail, "A message")}
	call.DryRun = true

	set := func(name, value string) schema.Object { return schema.Object{{Name: name, Value: value}} }
	current, outdated := 1, 0
	for _, c := range []struct {
		name string
		in   updateInput
		body string
		code fault.Code
	}{
		{"append", updateInput{idInput: task, Append: "More"}, "First\n\nMore", ""},
		{"set, then append", updateInput{idInput: task, Set: set("body", "New"), Append: "More"}, "New\n\nMore", ""},
		{"this version", updateInput{idInput: task, Set: set("body", "New"), Seen: action.Seen{IfVersion: &current}}, "New", ""},
		{"another version", updateInput{idInput: task, Append: "More", Seen: action.Seen{IfVersion: &outdated}}, "", fault.Stale},
		{"unknown field", updateInput{idInput: task, Set: set("colour", "red")}, "", fault.Invalid},
		{"no such move", updateInput{idInput: task, Set: set("status", "in_human_review")}, "", fault.Invalid},
		{"managed kind", updateInput{idInput: managed, Append: "More"}, "", fault.Refused},
	} {
		got, err := action.Writing(update)(call, c.in)
		if got.Body != c.body || codeOf(err) != c.code {
			t.Errorf("%s: got %q, %v; want %q, %q", c.name, got.Body, err, c.body, c.code)
		}
	}
}

func TestWhereARecordCanBeMoved(t *testing.T) {
	call := newCall(t)
	task := addRecord(t, call, record.Task, "A task")
	removed := addRecord(t, call, record.Task, "A removed task", record.Removed.Given("true"))
	old := addRecord(t, call, record.Trap, "An old note")
	note := addRecord(t, call, record.Trap, "A newer note", record.Supersedes.Given(old))
	call.DryRun = true

	for _, c := range []struct {
		name, id, status string
		want             fault.Code
	}{
		{"a task", task, "done", ""},
		{"a task", task, "archived", fault.Invalid},
		{"a removed task", removed, "done", fault.NotFound},
		{"a note", note, "archived", ""},
		{"a superseded note", old, "active", fault.Conflict},
	} {
		got, err := action.Writing(transition)(call, transitionInput{idInput: idInput{ID: c.id}, Status: c.status})
		if codeOf(err) != c.want || err == nil && got.Status != c.status {
			t.Errorf("%s to %s: got %q, %v; want %q", c.name, c.status, got.Status, err, c.want)
		}
	}
}
