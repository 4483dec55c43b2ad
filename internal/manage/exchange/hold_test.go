package exchange

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// issue is a line of Beads' format, with more members.
func issue(id string, members ...string) string {
	return "{" + strings.Join(append(members, fmt.Sprintf(`"id":%q,"title":"Task"`, id)), ",") + "}"
}

func dependsOn(id, how string) string {
	return fmt.Sprintf(`"dependencies":[{"depends_on_id":%q,"type":%q}]`, id, how)
}

// readyRefs returns those of the ready tasks that begin with a prefix, without it.
func readyRefs(t *testing.T, c *action.Call, prefix string) string {
	t.Helper()
	var refs []string
	wstest.View(t, c.Workspace, func(tx *store.Tx) error {
		tasks, err := tx.Records(tx.Due())
		for _, r := range tasks {
			if ref, ok := strings.CutPrefix(r.Get(record.Ref), prefix); ok {
				refs = append(refs, ref)
			}
		}
		return err
	})
	slices.Sort(refs)
	return strings.Join(refs, " ")
}

func TestOnlyWhatIsReadyInBeadsIsReady(t *testing.T) {
	const closed = `"status":"closed"`
	const molecule = `"issue_type":"molecule"`
	const badDate = `"created_at":"01/02/2026"`
	partOfA := dependsOn("@a", "parent-child")
	ifAFails := issue("@b", dependsOn("@a", "conditional-blocks"))
	waitsForA := issue("@b", dependsOn("@a", "waits-for"))

	tests := []struct {
		name  string
		lines []string
		want  string
	}{
		{"put off", []string{issue("@a", `"defer_until":"2999-01-01T00:00:00Z"`)}, ""},
		{"put off until the past", []string{issue("@a", `"defer_until":"2020-01-01T00:00:00Z"`)}, "a"},
		{"pinned", []string{issue("@a", `"pinned":true`), issue("@b", `"pinned":false`)}, "b"},
		{"a template", []string{issue("@a", `"is_template":true`)}, ""},
		{"a gate", []string{issue("@a", `"issue_type":"gate"`), bead("@b", "@a")}, ""},
		{"a molecule's step", []string{issue("m", molecule), issue("@b", dependsOn("m", "parent-child"))}, "b"},
		{"a finished molecule", []string{issue("@a", molecule), issue("@b", partOfA, closed)}, ""},
		{"waits for an issue", []string{issue("@a"), waitsForA}, "a"},
		{"waits for its parts", []string{issue("@a", closed), waitsForA, issue("@c", partOfA)}, "c"},
		{"has waited", []string{issue("@a", closed), waitsForA, issue("@c", partOfA, closed)}, "b"},
		{"if another fails", []string{issue("@a"), ifAFails}, "a"},
		{"it has succeeded", []string{issue("@a", closed, `"close_reason":"Done"`), ifAFails}, ""},
		{"it has failed", []string{issue("@a", closed, `"close_reason":"Failed twice"`), ifAFails}, "b"},
		{"in another project", []string{bead("@a", "external:web:login")}, ""},
		{"a skipped prerequisite", []string{issue("@a", badDate), bead("@b", "@a")}, ""},
		{"a skipped parent", []string{issue("@a", badDate), issue("@b", partOfA)}, ""},
		{"an unreadable prerequisite", []string{bead("@b", "@a"), `{"id":"@a","tit`}, ""},
		{"a deleted prerequisite", []string{issue("@a", `"status":"tombstone"`), bead("@b", "@a")}, "b"},
		{"a missing prerequisite", []string{bead("@b", "@a")}, "b"},
		{"a cycle", []string{bead("@a", "@b"), bead("@b", "@a")}, ""},
	}
	c := newCall(t)
	for i, tt := range tests {
		prefix := fmt.Sprintf("case%d-", i)
		importLines(t, c, "beads", strings.ReplaceAll(strings.Join(tt.lines, "\n"), "@", prefix))

		if got := readyRefs(t, c, prefix); got != tt.want {
			t.Errorf("%s: ready are %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAMendedLineLiftsOnlyTheImportsOwnHold(t *testing.T) {
	c := newCall(t)
	dependants := bead("b", "a") + "\n" + bead("c", "a")
	importLines(t, c, "beads", issue("a", `"created_at":"01/02/2026"`), dependants)
	for _, status := range []string{record.Open, record.Blocked} {
		wstest.Update(t, c.Workspace, func(tx *store.Tx) error {
			r, err := tx.Get("c", record.Tasks)
			if err == nil {
				tx.Edit(r).Set(record.Status, status)
			}
			return err
		})
	}

	out := importLines(t, c, "beads", issue("a", `"status":"closed"`), dependants)
	if got := readyRefs(t, c, ""); got != "b" || countsOf(out) != (counts{created: 1, unchanged: 2}) {
		t.Errorf("ready are %q, after %+v", got, out)
	}
}

func TestAMemoryOfBeadsIsANote(t *testing.T) {
	rec := new(beadsQueue).parse([]byte(`{"_type":"memory","key":"ports","value":"We use 9090"}`))

	if rec.isSkipped() || rec.kind.Name != "fact" ||
		spell(rec, record.Ref, record.Title) != "memory/ports|We use 9090" {
		t.Errorf("got %+v", rec)
	}
}

func TestWhatBeadsPutsOffIsReadyInItsTime(t *testing.T) {
	const until = `"defer_until":"2999-01-01T00:00:00+02:00"`
	const deferred = `"status":"deferred"`
	lines := []string{
		issue("open", until),
		issue("deferred", until, deferred),
		issue("epic", until),
		issue("part", dependsOn("epic", "parent-child")),
		issue("template", until, deferred, `"is_template":true`),
		issue("pinned", until, `"status":"pinned"`),
		issue("for-good", deferred),
		issue("no-time", `"defer_until":"soon"`),
	}
	c := newCall(t)
	importLines(t, c, "beads", lines...)
	if out := importLines(t, c, "beads", lines...); countsOf(out) != (counts{unchanged: len(lines)}) {
		t.Errorf("a second import: %+v", out)
	}
	if got := readyRefs(t, c, ""); got != "" {
		t.Errorf("%q are ready now", got)
	}

	wstest.View(t, c.Workspace, func(tx *store.Tx) error {
		tx.Now = time.Date(2998, 12, 31, 22, 0, 0, 0, time.UTC)
		items, err := tx.Items(tx.Due())
		var refs []string
		for _, item := range items {
			refs = append(refs, item.Ref)
		}
		slices.Sort(refs)
		if got := strings.Join(refs, " "); got != "deferred open part" {
			t.Errorf("%q are ready then", got)
		}
		return err
	})
}
