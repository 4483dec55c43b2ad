package record_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

type edit func(*record.Draft)

func set(f *record.Field, value string) edit {
	return func(d *record.Draft) { d.Set(f, value) }
}

// after returns a record with some edits, none of which has seen the others.
func after(t *testing.T, r *record.Record, edits ...edit) *record.Record {
	t.Helper()
	state := r.Clone()
	for _, edit := range edits {
		d := &record.Draft{Base: r}
		edit(d)
		origin := oplog.Origin{Project: "p", Actor: oplog.Actor{ID: "a", Name: "ann"}, Time: noon}
		op, err := oplog.Seal(origin, []oplog.Edit{d.Edit()}, rand.Reader)
		if err != nil {
			t.Fatal(err)
		}
		state.Apply(op, 0)
	}
	return record.New(r.ID, state)
}

func newRecord(t *testing.T, kind *record.Kind) *record.Record {
	t.Helper()
	return after(t, &record.Record{ID: "0123456789abcdef0123", Kind: kind}, func(d *record.Draft) {
		d.Set(record.KindField, kind.Name)
		d.Set(record.Title, "Some title")
	})
}

func TestStatusAsReadersSeeIt(t *testing.T) {
	hold := func(d *record.Draft) { d.Hold(oplog.Actor{ID: "a"}, noon, time.Hour) }
	expire := set(record.Expires, "2026-01-02T13:00:00Z")
	tests := []struct {
		name  string
		kind  *record.Kind
		edits []edit
		later time.Duration
		want  string
	}{
		{"a new task", record.Task, nil, 0, "open"},
		{"a claimed task", record.Task, []edit{hold}, time.Minute, "in_progress"},
		{"a claim that lapsed", record.Task, []edit{hold}, time.Hour, "open"},
		{"a removed task", record.Task, []edit{set(record.Removed, "true")}, 0, "removed"},
		{"a stand-in", record.Task, []edit{set(record.Home, "other")}, 0, "elsewhere"},
		{"two statuses", record.Task, []edit{set(record.Status, "done"), set(record.Status, "blocked")}, 0, "blocked"},
		{"a note before its expiry", record.Trap, []edit{expire}, time.Minute, "active"},
		{"a note at its expiry", record.Trap, []edit{expire}, time.Hour, "expired"},
	}
	for _, test := range tests {
		r := after(t, newRecord(t, test.kind), test.edits...)
		if got := r.StatusAt(noon.Add(test.later)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestConcurrentEditsConflict(t *testing.T) {
	tag := func(name string) edit { return func(d *record.Draft) { d.Add(record.Tags, name) } }
	tests := []struct {
		name  string
		edits []edit
		want  []string
	}{
		{"two titles", []edit{set(record.Title, "A"), set(record.Title, "B")}, []string{"title"}},
		{"the same title", []edit{set(record.Title, "A"), set(record.Title, "A")}, nil},
		{"two fields", []edit{set(record.Title, "A"), set(record.Body, "B")}, nil},
		{"two members of a set", []edit{tag("a"), tag("b")}, nil},
		{"a removal and an edit", []edit{set(record.Removed, "true"), set(record.Body, "B")}, []string{"removed"}},
	}
	for _, test := range tests {
		var got []string
		for _, conflict := range after(t, newRecord(t, record.Task), test.edits...).Conflicts() {
			got = append(got, conflict.Field)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestCheck(t *testing.T) {
	open := newRecord(t, record.Task)
	done := after(t, open, set(record.Status, "done"))
	removed := after(t, open, set(record.Removed, "true"))
	tests := []struct {
		base *record.Record
		edit edit
		want string // a part of the refusal
	}{
		{open, set(record.Status, "done"), ""},
		{done, set(record.Status, "blocked"), `cannot go from done to "blocked"; it can go to open`},
		{open, set(record.Title, ""), "is required"},
		{open, set(record.To, "x"), "a task has no such field"},
		{removed, set(record.Body, "More"), "task 01234567 was removed"},
		{removed, set(record.Removed, ""), ""},
	}
	for i, test := range tests {
		d := &record.Draft{Base: test.base}
		test.edit(d)

		got := ""
		if err := d.Check(); err != nil {
			got = err.Error()
		}
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%d: got %q, want %q", i, got, test.want)
		}
	}
}

func TestGist(t *testing.T) {
	tests := map[string]string{
		"The cache is  STALE!":   "cache is stale",
		"We do not use plan A":   "do not use plan a",
		"Call parseURL with -X.": "call parseURL with -X",
	}
	for text, want := range tests {
		if got := record.Gist(text, ""); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFileOf(t *testing.T) {
	tests := map[string]string{
		"pkg/auth.go#Refresh": "pkg/auth.go",
		"docs/c#/intro.md":    "docs/c#/intro.md",
		"#notes.md":           "#notes.md",
	}
	for pattern, want := range tests {
		if got := record.FileOf(pattern); got != want {
			t.Errorf("%q: got %q, want %q", pattern, got, want)
		}
	}
}

func TestWhoHoldsAfterConcurrentClaims(t *testing.T) {
	hold := func(agent string, ttl time.Duration) edit {
		return func(d *record.Draft) { d.Hold(oplog.Actor{ID: agent, Name: agent}, noon, ttl) }
	}
	move := func(to string) edit { return func(d *record.Draft) { d.Move(to, noon) } }
	release := set(record.ClaimField, "")
	tests := []struct {
		name      string
		kind      *record.Kind
		other     edit // beside blue's claim for an hour
		want      string
		conflicts int
	}{
		{"a release", record.Task, release, "blue", 0},
		{"a claim that has lapsed", record.Task, hold("red", 2*time.Second), "blue", 1},
		{"a claim that lasts longer", record.Task, hold("red", 2*time.Hour), "red", 1},
		{"the task's end", record.Task, move(record.Done), "", 0},
		{"a lease's break", record.Lease, move(record.Broken), "", 0},
	}
	for _, test := range tests {
		base := after(t, newRecord(t, test.kind), hold("red", time.Second))
		for range 16 { // the ops' random ids decide which is the later
			r := after(t, base, hold("blue", time.Hour), test.other)
			claim, _ := r.LiveClaim(noon.Add(time.Minute))
			if claim.Agent != test.want || len(r.Conflicts()) != test.conflicts {
				t.Fatalf("%s: %q holds it, with the conflicts %v", test.name, claim.Agent, r.Conflicts())
			}
		}
	}
}

func TestAStandInsMakerIsNotTheAuthor(t *testing.T) {
	made := func(by, home string) *oplog.Op {
		d := record.Create("id", record.Task)
		d.Set(record.Home, home)
		origin := oplog.Origin{Project: "p", Actor: oplog.Actor{ID: by, Name: by}}
		op, err := oplog.Seal(origin, []oplog.Edit{d.Edit()}, rand.Reader)
		if err != nil {
			t.Fatal(err)
		}
		return op
	}

	for range 16 { // the ops' random ids decide which is the earlier
		own, standIn := made("ann", ""), made("bob", "other")
		for _, ops := range [][]*oplog.Op{{own, standIn}, {standIn, own}} {
			states, _ := oplog.Fold(ops)
			if got := record.New("id", *states["id"]).AuthorName(); got != "ann" {
				t.Fatalf("the author is %s", got)
			}
		}
	}
}
