package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestBeadsImportWithTheirReadyQueue(t *testing.T) {
	t.Parallel()
	sample := sharedData(t, "beads/issues.jsonl")
	data, err := os.ReadFile(sample)
	check(t, err)
	type bead struct {
		ID, Status   string
		Type         string `json:"issue_type"`
		Dependencies []struct {
			Type string
			On   string `json:"depends_on_id"`
		}
	}

	beads := map[string]bead{}
	for line := range strings.Lines(string(data)) {
		var b bead
		check(t, json.Unmarshal([]byte(line), &b))
		if b.Status != "tombstone" {
			beads[b.ID] = b
		}
	}

	hasOpenParts := map[string]bool{}
	for _, b := range beads {
		for _, d := range b.Dependencies {
			if d.Type == "parent-child" && b.Status != "closed" {
				hasOpenParts[d.On] = true
			}
		}
	}

	var (
		want  []string
		edges int
	)
	for id, b := range beads {
		ready := b.Status == "open" && b.Type != "agent" // the only open type in it that is no work
		for _, d := range b.Dependencies {
			if other, exists := beads[d.On]; exists && d.Type == "blocks" {
				edges++
				ready = ready && other.Status == "closed"
			}
		}
		if ready && !hasOpenParts[id] {
			want = append(want, id)
		}
	}

	slices.Sort(want)
	readyIn := func(p project) (refs []string) {
		for _, item := range p.ok("task", "ready", "--limit=1000").Data.Items {
			refs = append(refs, item.Ref)
		}
		return slices.Sorted(slices.Values(refs))
	}

	p := newProject(t)
	p.says(p.ok("import", "beads", sample).whole, `"created":271`, `"skipped_total":110`)
	p.says(p.ok("import", "beads", sample).whole, `"created":0,"unchanged":271`)
	p.ok("export", "jsonl", "../first.jsonl")
	made := 0
	for line := range strings.Lines(p.read("../first.jsonl")) {
		var task struct{ After []string }
		check(t, json.Unmarshal([]byte(line), &task))
		made += len(task.After)
	}

	if got := readyIn(p); !slices.Equal(got, want) || made != edges || len(want) == 0 {
		t.Errorf("%d of %d dependencies; ready are %v, want %v", made, edges, got, want)
	}

	p.says(p.ok("import", "jsonl", "../first.jsonl").raw, `"created":0,"unchanged":271`)

	fromLines := newProject(t)
	fromLines.says(fromLines.ok("import", "jsonl", p.path("../first.jsonl")).raw, `"created":271`, `"warnings":[]`)
	fromLines.ok("export", "jsonl", "../second.jsonl")
	sorted := func(file string) []string { return slices.Sorted(strings.Lines(file)) }
	if !slices.Equal(sorted(fromLines.read("../second.jsonl")), sorted(p.read("../first.jsonl"))) ||
		!slices.Equal(readyIn(fromLines), want) {
		t.Error("the lines changed on their way")
	}

	p.ok("export", "backup", "../backup")
	fromBackup := newProject(t)
	fromBackup.says(fromBackup.ok("import", "backup", p.path("../backup")).raw, `"created":271`)
	if fromBackup.digest() != p.digest() {
		t.Error("the backup gives another state")
	}
}

func TestMADRImports(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.says(p.ok("import", "adr", sharedData(t, "madr/docs/decisions")).raw,
		`"created":19`, `"skipped_total":2`, `"warnings":[]`)

	// Another has that status only in an example.
	p.says(p.ok("record", "find", "--status=proposed").raw, `"total":1`, "Write Own MADR Tooling")
}
