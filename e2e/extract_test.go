//go:build harness

package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestHarnessProposesNotesAtSessionEnd(t *testing.T) {
	for _, d := range []driver{claudeCode, codexCLI, geminiCLI} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := d.installed(newProject(t))
			p.ok("init", d.name)
			p.writeHome(".config/belay/config.toml", "[capture]\nat_session_end = true\n")
			shown := p.ok("remember", "The ledger is kept in MySQL").Data.ID
			unseen := p.ok("remember", "Icons are square").Data.ID

			answer := "```json\n" + string(encode(args{"notes": []args{
				{"title": "Colours may change soon", "confidence": "low"},
				{"title": "ok"},
				{"title": "The ledger is kept in SQLite", "confidence": "high", "supersedes": []string{shown, unseen}},
			}})) + "\n```"
			m := newModel(t, d.wire, []move{
				{word: strings.Repeat("We moved the ledger from MySQL to SQLite. ", 8)}, {word: answer},
			})
			_, err := d.exec(p, d.prepare(p, m.URL), d.words()...)
			check(t, err)

			end := time.Now().Add(time.Minute)
			for p.ok("search", "sqlite", "--kinds=fact").Data.Total == 0 {
				if time.Now().After(end) {
					t.Fatalf("no note came: %s", p.run("doctor").whole)
				}
				time.Sleep(200 * time.Millisecond)
			}
			if found := p.ok("record", "find", "--provenance=automatic", "--kind=fact"); found.Data.Total != 1 {
				t.Errorf("the weak note is not hidden: %s", found.raw)
			}
			if p.ok("record", "get", shown).Data.Status != "superseded" ||
				p.ok("record", "get", unseen).Data.Status != "active" {
				t.Error("it must supersede the note that it was shown, and no other")
			}

			p.says(p.ok("memory", "receipts").raw, "too_thin")
			m.mu.Lock()
			defer m.mu.Unlock()
			if len(m.requests) != 2 || !strings.Contains(m.requests[1], "We moved the ledger") ||
				strings.Contains(m.requests[1], "belay:begin") {
				t.Errorf("%d requests, and the second must quote the session without its preamble", len(m.requests))
			}
		})
	}
}
