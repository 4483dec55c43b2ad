package e2e

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/secret"
)

// Of 2,503 real bug reports, the secret scan stops only the one that quotes
// storage keys in a URL. Search must find the duplicates that their project marked.
func TestRealReports(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := newProject(t)
	reports := sharedData(t, "hadoop-duplicates/reports.jsonl")
	got := p.ok("import", "jsonl", reports).Data
	if got.Created != 2502 || !strings.Contains(got.Skipped[0].Reason, "password in a URL") {
		t.Fatalf("imported %d, and skipped %v", got.Created, got.Skipped)
	}

	data, err := os.ReadFile(reports)
	check(t, err)
	textOf := map[string]string{}
	for line := range strings.Lines(string(data)) {
		var report struct{ Ref, Title, Body string }
		check(t, json.Unmarshal([]byte(line), &report))
		textOf[report.Ref] = report.Title + "\n" + report.Body
	}

	pairs, err := os.ReadFile(sharedData(t, "hadoop-duplicates/pairs.tsv"))
	check(t, err)
	var asked, found, plainly int
	plain := newBM25(textOf)
	for line := range strings.Lines(string(pairs)) {
		pair := strings.Fields(line)
		if textOf[pair[0]] == "" {
			continue // the header
		}

		asked++
		if slices.Contains(plain.best(pair[0], 5), pair[1]) {
			plainly++
		}

		query := args{"query": textOf[pair[0]], "limit": 6} // itself, and five others
		for _, hit := range p.want(0, p.call(query, "search")).Data.Items {
			if hit.Ref == pair[1] {
				found++
			}
		}
	}

	t.Logf("the duplicate is among the first five for %d of %d reports, and for %d with plain BM25",
		found, asked, plainly)
	if asked != 66 || found <= plainly || found < 45 {
		t.Errorf("found %d of %d", found, asked)
	}
}

func TestRealDecisionsBootstrap(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	check(t, os.CopyFS(p.dir, os.DirFS(sharedData(t, "madr"))))
	p.ok("bootstrap", "apply")
	if found := p.ok("record", "find", "--kind=decision", "--limit=50"); found.Data.Total != 19 {
		t.Errorf("%d decisions: %s", found.Data.Total, found.raw)
	}
}

// Go's source holds test keys, but no live credential.
func TestFalseAlarms(t *testing.T) {
	if os.Getenv("BELAY_EVAL") == "" {
		t.Skip("`make eval` runs it")
	}

	root, err := exec.Command("go", "env", "GOROOT").Output()
	check(t, err)
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))

	files := 0
	alarms := map[string]int{}
	check(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != ".go" {
			return err
		}
		data, err := fs.ReadFile(source, name)
		files++
		for _, found := range secret.Find(string(data)) {
			alarms[name+": "+found.Kind]++
		}
		return err
	}))
	total := 0
	for _, place := range slices.Sorted(maps.Keys(alarms)) {
		t.Log(alarms[place], place)
		total += alarms[place]
	}

	t.Logf("%d alarms in %d Go files", total, files)
	if total*100 > files {
		t.Error("that is more than one in a hundred files")
	}
}
