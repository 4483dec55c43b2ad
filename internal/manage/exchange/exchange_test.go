package exchange

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func newCall(t *testing.T) *action.Call {
	t.Helper()
	return &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
}

func mustImport(t *testing.T, c *action.Call, format importFormat, path string) report {
	t.Helper()
	out, err := runImport(c, importInput{Format: format, Path: path})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func importLines(t *testing.T, c *action.Call, format importFormat, lines ...string) report {
	t.Helper()
	wstest.WriteFile(t, c.Workspace, "in.jsonl", strings.Join(lines, "\n"))
	return mustImport(t, c, format, "in.jsonl")
}

func mustExport(t *testing.T, c *action.Call, format exportFormat, path string) {
	t.Helper()
	if _, err := runExport(c, exportInput{Format: format, Path: path}); err != nil {
		t.Fatal(err)
	}
}

// task is a line of Belay's own format, for a task that comes after another.
func taskLine(ref, after string) string {
	if after == "" {
		return fmt.Sprintf(`{"kind":"task","title":"Task","ref":%q}`, ref)
	}
	return fmt.Sprintf(`{"kind":"task","title":"Task","ref":%q,"after":[%q]}`, ref, after)
}

// bead is the same in Beads' format.
func bead(id, after string) string {
	return fmt.Sprintf(`{"id":%q,"title":"Task","dependencies":[{"depends_on_id":%q,"type":"blocks"}]}`, id, after)
}

type counts struct{ created, unchanged, skipped, dropped int }

func countsOf(r report) counts {
	return counts{created: r.Created, unchanged: r.Unchanged, skipped: r.SkippedTotal, dropped: r.LinksDropped}
}

func TestWhatAnImportCreates(t *testing.T) {
	c := newCall(t)
	importLines(t, c, "jsonl", taskLine("old", ""))
	c.DryRun = true
	const withoutRef = `{"kind":"fact","title":"Twice"}`

	tests := []struct {
		name   string
		format importFormat
		lines  []string
		want   counts
	}{
		{
			name:   "a link ahead",
			format: "jsonl",
			lines:  []string{taskLine("a", "b"), taskLine("b", "")},
			want:   counts{created: 2},
		},
		{
			name:   "a link into the store",
			format: "jsonl",
			lines:  []string{taskLine("a", "old")},
			want:   counts{created: 1},
		},
		{name: "a repeat", format: "jsonl", lines: []string{taskLine("old", "")}, want: counts{unchanged: 1}},
		{
			name:   "a changed repeat",
			format: "jsonl",
			lines:  []string{taskLine("old", "x"), taskLine("c", "")},
			want:   counts{created: 1, skipped: 1},
		},
		{
			name:   "equal lines without refs",
			format: "jsonl",
			lines:  []string{withoutRef, withoutRef},
			want:   counts{created: 2},
		},
		{
			name:   "a dead link skips all that lead to it",
			format: "jsonl",
			lines:  []string{taskLine("a", "b"), taskLine("b", "x"), taskLine("c", "")},
			want:   counts{created: 1, skipped: 2},
		},
		{
			name:   "a cycle skips its members",
			format: "jsonl",
			lines:  []string{taskLine("a", "b"), taskLine("b", "a"), taskLine("c", "")},
			want:   counts{created: 1, skipped: 2},
		},
		{
			name:   "another tool's cycle loses one link",
			format: "beads",
			lines:  []string{bead("a", "b"), bead("b", "a")},
			want:   counts{created: 2, dropped: 1},
		},
		{
			name:   "another tool's dead link is dropped",
			format: "beads",
			lines:  []string{bead("a", "x")},
			want:   counts{created: 1, dropped: 1},
		},
		{
			name:   "as Windows saves it",
			format: "jsonl",
			lines:  []string{"\ufeff" + taskLine("old", "") + "\r", "\r"},
			want:   counts{unchanged: 1},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			out := importLines(t, c, tt.format, tt.lines...)
			if got := countsOf(out); got != tt.want {
				t.Errorf("got %+v, want %+v; skipped: %+v", got, tt.want, out.Skipped)
			}
		})
	}
}

func TestAnImportKeepsItsOrderAcrossOps(t *testing.T) {
	var lines []string
	for n := range recordsPerOp + 5 {
		lines = append(lines, taskLine(fmt.Sprint(n), ""))
	}
	c := newCall(t)
	importLines(t, c, "jsonl", lines...)

	var items []record.Item
	err := c.View(c.Ctx, func(tx *store.Tx) (err error) {
		items, err = tx.Items(store.Query{Where: "kind = 'task'", Order: "born"})
		return err
	})
	if err != nil || len(items) != len(lines) {
		t.Fatalf("got %d tasks, %v", len(items), err)
	}
	for n, item := range items {
		if item.Ref != fmt.Sprint(n) {
			t.Fatalf("task %s is in place %d", item.Ref, n)
		}
	}
}

func TestALineWithTheIDOfAToolIsSkipped(t *testing.T) {
	c := newCall(t)
	var id string
	wstest.Update(t, c.Workspace, func(tx *store.Tx) error {
		tool := tx.Create(record.Tool)
		tool.Set(record.Title, "lint")
		id = tool.Base.ID
		return nil
	})

	out := importLines(t, c, "jsonl", fmt.Sprintf(`{"id":%q,"kind":"task","title":"Task"}`, id), taskLine("a", ""))
	if got := countsOf(out); got != (counts{created: 1, skipped: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnExportComesBackUnchanged(t *testing.T) {
	c := newCall(t)
	importLines(t, c, "beads", bead("a", "b"), `{"id":"b","title":"B","priority":0,"comments":["Hi"],"mood":"fine"}`)

	for _, format := range []string{jsonlFormat, backupFormat} {
		mustExport(t, c, exportFormat(format), format)
		if got := countsOf(mustImport(t, c, importFormat(format), format)); got != (counts{unchanged: 2}) {
			t.Errorf("%s: got %+v", format, got)
		}
	}
}

func TestAnExportReplacesOnlyItsOwnKindOfFile(t *testing.T) {
	c := newCall(t)
	importLines(t, c, "jsonl", taskLine("a", ""))
	mustExport(t, c, jsonlFormat, "lines")
	mustExport(t, c, backupFormat, "backup")
	wstest.WriteFile(t, c.Workspace, "foreign", `{"belay_backup":1,"project":"another"}`)
	wstest.WriteFile(t, c.Workspace, "empty", "")
	c.DryRun = true

	tests := []struct {
		format    exportFormat
		file      string
		isRefused bool
	}{
		{format: jsonlFormat, file: "lines"},
		{format: jsonlFormat, file: "empty"},
		{format: jsonlFormat, file: "backup", isRefused: true},
		{format: backupFormat, file: "backup"},
		{format: backupFormat, file: "lines", isRefused: true},
		{format: backupFormat, file: "foreign", isRefused: true},
	}
	for _, tt := range tests {
		t.Run(string(tt.format)+" over "+tt.file, func(t *testing.T) {
			_, err := runExport(c, exportInput{Format: tt.format, Path: tt.file})
			if fault.Is(err, fault.Conflict) != tt.isRefused {
				t.Errorf("error = %v, want refused = %v", err, tt.isRefused)
			}
		})
	}
}

func TestRestoreRefusesABackupThatIsCutShort(t *testing.T) {
	c := newCall(t)
	importLines(t, c, "jsonl", taskLine("a", ""))
	var backup bytes.Buffer
	wstest.View(t, c.Workspace, func(tx *store.Tx) error {
		_, err := WriteBackup(c.Console, tx, c.Store.Project, &backup)
		return err
	})
	onlyCover, _, _ := strings.Cut(backup.String(), "\n")

	err := c.Update(c.Ctx, func(tx *store.Tx) error { return Restore(tx, strings.NewReader(onlyCover)) })
	if !fault.Is(err, fault.Damaged) {
		t.Errorf("error = %v", err)
	}
}

func TestAnExportFolderKeepsWhatPeopleEdited(t *testing.T) {
	c := newCall(t)
	export := func(pages map[string]string) {
		folder, err := openExportFolder(c.Console, destination{path: c.Repo.Root})
		if err != nil {
			t.Fatal(err)
		}
		for path, content := range pages {
			if err := folder.write(path, content); err != nil {
				t.Fatal(err)
			}
		}
		if err := folder.removeStale(); err != nil {
			t.Fatal(err)
		}
		if err := folder.saveList(); err != nil {
			t.Fatal(err)
		}
	}

	export(map[string]string{"updated": "1", "edited": "1", "gone": "1", "gone-but-edited": "1"})
	wstest.WriteFile(t, c.Workspace, "edited", "mine")
	wstest.WriteFile(t, c.Workspace, "gone-but-edited", "mine")
	export(map[string]string{"updated": "2", "edited": "2"})

	for path, want := range map[string]string{"updated": "2", "edited": "mine", "gone": "", "gone-but-edited": "mine"} {
		got, _ := os.ReadFile(filepath.Join(c.Repo.Root, path))
		if string(got) != want {
			t.Errorf("%s = %q, want %q", path, got, want)
		}
	}
}

func TestAnImportThatSkipsEveryLineFails(t *testing.T) {
	c := newCall(t)
	importLines(t, c, "jsonl", taskLine("old", ""))

	for line, format := range map[string]importFormat{
		taskLine("a", "missing"):          "jsonl",
		taskLine("old", "changed"):        "jsonl",
		`{"id":"a","status":"tombstone"}`: "beads",
	} {
		wstest.WriteFile(t, c.Workspace, "in.jsonl", line)
		if _, err := runImport(c, importInput{Format: format, Path: "in.jsonl"}); !fault.Is(err, fault.Invalid) {
			t.Errorf("%s: error = %v", line, err)
		}
	}
}

func TestADamagedBackupIsRestoredOnlyOnRequest(t *testing.T) {
	source := newCall(t)
	importLines(t, source, "jsonl", taskLine("a", ""))
	importLines(t, source, "jsonl", taskLine("b", ""))
	var backup strings.Builder
	wstest.View(t, source.Workspace, func(tx *store.Tx) error {
		_, err := WriteBackup(source.Console, tx, source.Store.Project, &backup)
		return err
	})
	whole := strings.TrimSpace(backup.String())

	for name, damaged := range map[string]string{
		"cut between lines": whole[:strings.LastIndexByte(whole, '\n')],
		"cut in a line":     whole[:len(whole)-10],
	} {
		c := newCall(t)
		wstest.WriteFile(t, c.Workspace, "backup", damaged)
		in := importInput{Format: backupFormat, Path: "backup"}
		if _, err := runImport(c, in); !fault.Is(err, fault.Damaged) {
			t.Errorf("%s: error = %v", name, err)
		}

		in.Partial = true
		out, err := runImport(c, in)
		if err != nil || countsOf(out) != (counts{created: 1, skipped: 1}) {
			t.Errorf("%s, in part: got %+v, %v", name, out, err)
		}
	}
}

func TestNoTerminalEscapeReachesTheMarkdown(t *testing.T) {
	c := newCall(t)
	const line = `{"kind":"task","title":"T","body":"aX","summary":"bX","comments":["cX"],"extra":{"d":"X"}}`
	importLines(t, c, "jsonl", strings.ReplaceAll(line, "X", `\u001b[2J\u009b\u0007\u202e`))
	mustExport(t, c, "markdown", "vault")

	pages, err := filepath.Glob(c.Repo.Path("vault/tasks/*.md"))
	if err != nil || len(pages) != 1 {
		t.Fatalf("the pages are %q, %v", pages, err)
	}
	page, err := os.ReadFile(pages[0])
	if err != nil || bytes.ContainsAny(page, "\x1b\u009b\a\u202e") || !bytes.Contains(page, []byte(`a\u001b[2J`)) {
		t.Errorf("got %q, %v", page, err)
	}
}
