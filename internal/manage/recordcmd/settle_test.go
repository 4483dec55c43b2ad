package recordcmd

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// diverge makes writes that do not see each other, as clones do.
func diverge(t *testing.T, c *action.Call, id string, writes ...func(*record.Draft)) {
	t.Helper()
	var bases []*record.Record
	for range writes {
		bases = append(bases, getView(t, c, id).record)
	}
	for i, write := range writes {
		wstest.Update(t, c.Workspace, func(tx *store.Tx) error {
			write(tx.Edit(bases[i]))
			return nil
		})
	}
}

func setting(f *record.Field, value string) func(*record.Draft) {
	return func(d *record.Draft) { d.Set(f, value) }
}

func getView(t *testing.T, c *action.Call, id string) view {
	t.Helper()
	v, err := action.Reading(get)(c, idInput{ID: id})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// keep settles a field's conflict in favour of the side with a value.
func keep(t *testing.T, c *action.Call, id, field, value string) (view, error) {
	t.Helper()
	for _, found := range getView(t, c, id).Conflicts {
		at := slices.IndexFunc(found.Values, func(side record.Rival) bool { return side.Value == value })
		if found.Field == field && at >= 0 {
			in := settleInput{idInput: idInput{ID: id}, Field: field, Side: at + 1, Digest: found.Digest}
			return action.Writing(settle)(c, in)
		}
	}
	t.Fatalf("no conflict in %s has the side %q", field, value)
	return view{}, nil
}

// samplesOf returns values that a field can be given, beside the one that it starts with.
func samplesOf(t *testing.T, c *action.Call, kind *record.Kind, f *record.Field) []string {
	t.Helper()
	switch {
	case f == record.Status:
		return kind.States[0].Next
	case f.Link:
		return []string{addRecord(t, c, record.Task, "One"), addRecord(t, c, record.Task, "Two")}
	case len(f.Choices) > 0:
		return f.Choices[:2]
	case f.JSON:
		return []string{`{"a":1}`, `[2]`}
	case f.Kind == schema.Integer:
		return []string{"0", "3"}
	case f.Kind == schema.Boolean:
		return []string{"true", "false"}
	case f.Format == schema.Duration:
		return []string{"1h0m0s", "30m0s"}
	case f.Format == schema.Time:
		return []string{"2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"}
	default:
		return []string{kind.Name + "-1", kind.Name + "-é"}
	}
}

func TestEverySideOfEveryFieldCanBeKept(t *testing.T) {
	c := newCall(t)
	for _, kind := range record.Kinds() {
		for _, f := range kind.Fields {
			if f.Many || f.Managed && f != record.Home && f != record.Answer {
				continue
			}
			if sides := samplesOf(t, c, kind, f); len(sides) > 1 {
				checkEachSideCanBeKept(t, c, kind, f, sides)
			}
		}
	}
}

func checkEachSideCanBeKept(t *testing.T, c *action.Call, kind *record.Kind, f *record.Field, sides []string) {
	t.Helper()
	id := addRecord(t, c, kind, "First")
	var writes []func(*record.Draft)
	for _, value := range sides {
		writes = append(writes, setting(f, value))
	}
	diverge(t, c, id, writes...)

	c.DryRun = true
	defer func() { c.DryRun = false }()
	for _, value := range sides {
		got, err := keep(t, c, id, f.Name, value)
		if decidedBy(kind, f.Name) != "" {
			if codeOf(err) != fault.Refused {
				t.Errorf("the %s of a %s was settled without its own action: %v", f.Name, kind.Name, err)
			}
			continue
		}
		if err != nil || got.record.Get(f) != value || len(got.Conflicts) > 0 || got.Conflicted {
			t.Errorf("keeping %q as the %s of a %s leaves %+v, %v", value, f.Name, kind.Name, got.Conflicts, err)
		}
	}
}

func TestSettlingWhatIsNoPlainValue(t *testing.T) {
	c := newCall(t)
	holding := func(name string, ttl time.Duration) func(*record.Draft) {
		return func(d *record.Draft) { d.Hold(wstest.Agent(name).Actor, time.Now(), ttl) }
	}
	type writes = []func(*record.Draft)
	removal := writes{setting(record.Removed, "true"), setting(record.Body, "More")}
	claims := writes{holding("ann", time.Hour), holding("bob", 2*time.Hour)}

	for _, tt := range []struct {
		writes       writes
		field, side  string
		status, body string
		holder       string
	}{
		{writes{setting(record.Body, ""), setting(record.Body, "More")}, "body", "", "open", "", ""},
		{removal, "removed", "true", "removed", "More", ""},
		{removal, "removed", "edited", "open", "More", ""},
		{claims, "claim", "ann (id-ann)", "in_progress", "Text", "ann"},
		{claims, "claim", "bob (id-bob)", "in_progress", "Text", "bob"},
	} {
		id := addRecord(t, c, record.Task, "A task", record.Body.Given("Text"))
		diverge(t, c, id, tt.writes...)

		got, err := keep(t, c, id, tt.field, tt.side)
		if err != nil {
			t.Fatalf("keeping %q: %v", tt.side, err)
		}
		held, _ := got.record.Claim()
		if got.Conflicted || got.Status != tt.status || got.Body != tt.body || held.Name != tt.holder {
			t.Errorf("keeping %q gives %+v, held by %q", tt.side, got, held.Name)
		}
	}
}

func TestAStatusIsKeptWithItsVerdict(t *testing.T) {
	c := newCall(t)
	id := addRecord(t, c, record.Task, "A task")
	rounds := map[string]string{}
	var verdicts []func(*record.Draft)
	for _, status := range []string{record.InReview, record.Blocked} {
		rounds[status] = addRecord(t, c, record.Review, "A round")
		verdicts = append(verdicts, func(d *record.Draft) {
			d.Set(record.Status, status)
			d.Set(record.LastReview, rounds[status])
		})
	}
	diverge(t, c, id, verdicts...)

	c.DryRun = true
	for status, round := range rounds {
		got, err := keep(t, c, id, "status", status)
		if err != nil {
			t.Fatal(err)
		}
		if got.record.Get(record.LastReview) != round {
			t.Errorf("keeping %s leaves the other side's round", status)
		}
	}
}

func TestARemovalIsSettledFirstAndStays(t *testing.T) {
	c := newCall(t)
	id := addRecord(t, c, record.Task, "A task")
	diverge(t, c, id, setting(record.Removed, "true"), setting(record.Title, "A"), setting(record.Title, "B"))

	if _, err := keep(t, c, id, "title", "A"); codeOf(err) != fault.Conflict {
		t.Fatalf("the removal was settled in passing: %v", err)
	}
	if _, err := keep(t, c, id, "removed", "true"); err != nil {
		t.Fatal(err)
	}
	got, err := keep(t, c, id, "title", "A")
	if err != nil || got.Conflicted || got.Status != record.Gone || got.Title != "A" {
		t.Errorf("got %+v, %v", got.Item, err)
	}
}

func TestOneOfSomeRivalNotesIsKept(t *testing.T) {
	c := newCall(t)
	old := addRecord(t, c, record.Trap, "Old")
	var rivals []string
	for _, title := range []string{"A", "B", "C"} {
		rivals = append(rivals, addRecord(t, c, record.Trap, title, record.Supersedes.Given(old)))
	}

	if _, err := keep(t, c, rivals[0], "supersedes", rivals[1]); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{record.Archived, record.Active, record.Archived} {
		if got := getView(t, c, rivals[i]); got.Status != want || got.Conflicted {
			t.Errorf("got %+v, want it %s", got.Item, want)
		}
	}
}

func TestOneOfTwoNotesThatSupersedeEachOtherIsKept(t *testing.T) {
	c := newCall(t)
	first := addRecord(t, c, record.Trap, "A")
	second := addRecord(t, c, record.Trap, "B", record.Supersedes.Given(first))

	// A local write would be refused, so the ring is closed by an op as another clone's.
	edit := oplog.Edit{
		Record: first,
		Base:   &getView(t, c, first).record.State,
		Puts:   []oplog.Put{{Field: record.Supersedes.Name, Value: second}},
	}
	origin := oplog.Origin{Project: c.ProjectID(), Action: "test", Actor: wstest.Agent("bob").Actor, Time: time.Now()}
	op, err := oplog.Seal(origin, []oplog.Edit{edit}, rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	wstest.Update(t, c.Workspace, func(tx *store.Tx) error {
		_, err := tx.Ingest(op.Line)
		return err
	})

	got, err := keep(t, c, first, "supersedes", first)
	if err != nil || got.Status != record.Active || got.Conflicted || getView(t, c, second).Conflicted {
		t.Errorf("got %+v, %v", got.Item, err)
	}
}

func TestAConflictIsSettledOnlyAsItWasSeen(t *testing.T) {
	c := newCall(t)
	id := addRecord(t, c, record.Task, "A task")
	diverge(t, c, id, setting(record.Title, "A"), setting(record.Title, "B"))
	seen := getView(t, c, id).Conflicts[0].Digest
	diverge(t, c, id, setting(record.Title, "C"), setting(record.Title, "D"))

	for want, in := range map[fault.Code]settleInput{
		fault.Stale:    {Field: "title", Side: 1, Digest: seen},
		fault.Invalid:  {Field: "title", Side: 3},
		fault.Conflict: {Field: "body", Side: 1},
	} {
		in.ID = id
		if _, err := action.Writing(settle)(c, in); codeOf(err) != want {
			t.Errorf("%+v gives %v, want %s", in, err, want)
		}
	}
}
