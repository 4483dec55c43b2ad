package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// Of 2,503 real bug reports, the secret scan stops only the one that quotes
// storage keys in a URL. Search must find the duplicates that their project marked.
func TestRealReports(t *testing.T) {
	long(t)
	t.Parallel()
	p := newProject(t)
	reports := shared(t, "hadoop-duplicates/reports.jsonl")
	if got := p.ok("import", "jsonl", reports).Data; got.Created != 2502 || !strings.Contains(got.Skipped[0].Reason, "password in a URL") {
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
	pairs, err := os.ReadFile(shared(t, "hadoop-duplicates/pairs.tsv"))
	check(t, err)
	var asked, found int
	for line := range strings.Lines(string(pairs)) {
		pair := strings.Fields(line)
		if textOf[pair[0]] == "" {
			continue // the header
		}
		asked++
		for _, hit := range p.want(0, p.call(args{"query": textOf[pair[0]], "limit": 6}, "search")).Data.Items { // itself, and five others
			if hit.Ref == pair[1] {
				found++
			}
		}
	}
	t.Logf("the duplicate is among the first five for %d of %d reports", found, asked)
	if asked != 66 || found < 44 {
		t.Errorf("found %d of %d", found, asked)
	}
}
