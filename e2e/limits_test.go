package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const mebibyte = 1 << 20
	body := strings.Repeat("word ", mebibyte)[:mebibyte]
	id := p.want(0, p.call(args{"title": "At the limit", "body": body}, "remember")).Data.ID
	if p.ok("record", "get", id).Data.Body != body {
		t.Error("a body at the limit did not come back whole")
	}

	many := make([]file, 10_001)
	for i := range many {
		many[i] = file{Path: fmt.Sprint("f", i), Content: "x"}
	}

	huge, err := os.Create(filepath.Join(p.home, "repo", "huge"))
	check(t, err)
	check(t, huge.Truncate(256*mebibyte+1))
	check(t, huge.Close())

	nested := json.RawMessage(`{"title":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + `}`)
	for want, r := range map[string]reply{
		"1 MiB":   p.call(args{"title": "Past it", "body": body + "x"}, "remember"),
		"10000":   p.apply(many...),
		"256 MiB": p.apply(file{Path: "huge", Mode: "0755"}),
		"64":      p.call(nested, "remember"),
	} {
		if r.exit != 2 || !strings.Contains(r.Error.Message, want) {
			t.Errorf("want exit 2 naming the limit of %s: %s", want, r.raw)
		}
	}

	if total := p.ok("record", "find").Data.Total; total != 1 {
		t.Errorf("%d records, want 1", total)
	}
}

func TestRepliesStayWithinBudget(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newProject(t)
	var lines strings.Builder
	kinds := []string{"task", "decision", "constraint", "trap", "handoff"}
	for i := range 10_000 {
		title := fmt.Sprintf("Größe %d of the cache %s", i, strings.Repeat("é", i%200))
		body := strings.Repeat("cache ", i%100)
		record := args{"kind": kinds[i%len(kinds)], "title": title, "body": body, "paths": []string{"src"}}
		fmt.Fprintf(&lines, "%s\n", encode(record))
	}

	p.write("seed.jsonl", lines.String())
	if created := p.ok("import", "jsonl", "seed.jsonl").Data.Created; created != 10_000 {
		t.Fatalf("imported %d", created)
	}

	for _, budget := range []int{100, 333, 1000, 6000, 50_000} {
		for _, command := range [][]string{
			{"start"}, {"start", "--next"}, {"context", "src"}, {"context", "--since", "0.0"},
		} {
			got := p.as(fmt.Sprint(budget)).ok(append(command, "--budget", fmt.Sprint(budget))...).Data
			if len(got.Brief) > budget || got.Brief == "" || !got.Cut {
				t.Errorf("%v with a budget of %d gave %d bytes, cut: %t", command, budget, len(got.Brief), got.Cut)
			}
		}
	}

	for _, command := range [][]string{
		{"task", "ready"}, {"task", "ready", "--explain"}, {"search", "cache"}, {"record", "find"},
	} {
		if got := p.ok(command...).Data; len(got.Items) != 20 || got.Total < 1000 {
			t.Errorf("%v listed %d of %d", command, len(got.Items), got.Total)
		}
	}
}

func TestFollowingACursorMissesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	cursor := p.ok("start").Data.Cursor
	var lines, briefs string
	for i := range 30 {
		lines += fmt.Sprintf(`{"kind":"fact","title":"Fact <%d>"}`+"\n", i)
	}

	p.write("seed.jsonl", lines)
	p.ok("import", "jsonl", "seed.jsonl")

	for more := true; more; {
		got := p.ok("context", "--since", cursor, "--budget", "300").Data
		briefs += got.Brief
		cursor, more = got.Cursor, got.Cut
	}

	for i := range 30 {
		if n := strings.Count(briefs, fmt.Sprintf("Fact <%d>", i)); n != 1 {
			t.Errorf("fact %d was shown %d times", i, n)
		}
	}
}

func TestFullDisk(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	out := newProject(t).mounted(`
		mkdir ../small && mount -t tmpfs -o size=2m none ../small && cd ../small && git init -q && belay init >/dev/null || exit 1
		belay task add Before; echo old >f
		cat /dev/zero >filler 2>/dev/null
		belay task add During --json; echo "exit $?"
		belay change apply --files '{"path":"f","edits":[{"old":"old","new":"new"}]}' --json; echo "exit $?"
		belay task ready; cat f
		rm filler
		belay task add After && belay record find --json && belay doctor --strict`)
	inOrder(t, out, `"disk_full"`, "Free some space", "exit 1", `"disk_full"`, "exit 1", "Before", "old", `"total":2`)
}

func TestReadOnlyStore(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	p.ok("task", "add", "Before")
	out := p.mounted(`
		mount --bind .git .git && mount -o remount,bind,ro .git || exit 1
		belay task add During --json; echo "exit $?"
		belay change apply --files '{"path":"f","content":"x"}' --json; echo "exit $?"
		belay start && belay doctor`)
	inOrder(t, out, `"read_only"`, "MCP tool", "exit 1", `"read_only"`, "exit 1", "Before", "FAILED      writable")
}

func TestWorktreeOnAnotherFileSystem(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	out := newProject(t).mounted(`
		mkdir far && mount -t tmpfs none far && echo old >far/f || exit 1
		belay change apply --files '[{"path":"far/f","edits":[{"old":"old","new":"new"}]},{"path":"far/g","content":"x"}]' >/dev/null
		cat far/f; ls -A far`)
	if out != "new\nf\ng\n" {
		t.Error(out)
	}
}
