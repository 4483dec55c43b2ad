package exchange

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// spell returns a record's values for some fields, with commas within a field and bars between them.
func spell(rec *incoming, fields ...*record.Field) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, strings.Join(rec.valuesOf(f), ","))
	}
	return strings.Join(parts, "|")
}

func TestBeadsFields(t *testing.T) {
	tests := []struct {
		name, members string
		field         *record.Field
		want, extra   string
		isUnknown     bool
	}{
		{name: "the same status", members: `"status":"In Progress"`, field: record.Status, want: "in_progress"},
		{
			name: "another word for a status", members: `"status":"closed"`,
			field: record.Status, want: "done", extra: `{"status":"closed"}`,
		},
		{
			name: "an unknown status", members: `"status":"soon"`,
			field: record.Status, want: "deferred", extra: `{"status":"soon"}`, isUnknown: true,
		},
		{name: "a priority with P", members: `"Priority":"P1"`, field: record.Priority, want: "1"},
		{name: "a priority from a spreadsheet", members: `"priority":3.0`, field: record.Priority, want: "3"},
		{
			name: "an unknown priority", members: `"priority":9`,
			field: record.Priority, extra: `{"priority":9}`, isUnknown: true,
		},
		{name: "a list", members: `"labels":["a",2]`, field: record.Tags, want: "a,2"},
		{name: "a list with commas", members: `"labels":"a, b"`, field: record.Tags, want: "a,b"},
		{name: "a list as JSON in a string", members: `"labels":"[\"a\",\"b\"]"`, field: record.Tags, want: "a,b"},
		{
			name: "a list that fits in part", members: `"labels":["a",{}]`,
			field: record.Tags, want: "a", extra: `{"labels":["a",{}]}`,
		},
		{
			name: "a time with a zone", members: `"created_at":"2026-01-02T03:00:00+02:00"`,
			field: record.Created, want: "2026-01-02T01:00:00Z",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			rec := new(beadsQueue).parse([]byte(`{"id":"b-1","title":"One",` + tt.members + `}`))

			if got, want := spell(rec, tt.field, record.Extra), tt.want+"|"+tt.extra; got != want || rec.isSkipped() {
				t.Errorf("got %s, want %s; skipped: %q", got, want, rec.skipReason)
			}
			if (len(rec.unknownValues) > 0) != tt.isUnknown {
				t.Errorf("unknown values: %q", rec.unknownValues)
			}
		})
	}
}

func TestADRDates(t *testing.T) {
	const day = "2020-03-04T00:00:00Z"
	tests := []struct {
		written, want string
		isUnread      bool
	}{
		{written: "2020-03-04", want: day},
		{written: "2020-03-04 10:30", want: "2020-03-04T10:30:00Z"},
		{written: "2020-03-04T10:30:00+01:00", want: "2020-03-04T09:30:00Z"},
		{written: "2020-03-04 (revised 2021-01-01)", want: day},
		{written: "2020-03-04, 2021-01-01", want: day},
		{written: "2020-03-04 by Ada", want: day},
		{written: "2020-03-04T10:30:00Z, revised", want: "2020-03-04T10:30:00Z"},
		{written: "Mar 4 2020", want: day},
		{written: "14-03-2020", want: "2020-03-14T00:00:00Z"},
		{written: "TBD", isUnread: true},
		{written: "Spring 2020", isUnread: true},
		{written: "03/04/2020", isUnread: true},
		{written: "03/04/20 (draft)", isUnread: true},
	}
	parser := newADRParser()
	for _, tt := range tests {
		t.Run(tt.written, func(t *testing.T) {
			rec := parser.parse("adr/0001-a.md", []byte("# 1. A\n\nDate: "+tt.written+"\n"))

			if got := rec.valueOf(record.Created); got != tt.want {
				t.Errorf("created = %q, want %q", got, tt.want)
			}
			if (len(rec.unknownValues) > 0) != tt.isUnread || rec.isSkipped() {
				t.Errorf("unknown values: %q; skipped: %q", rec.unknownValues, rec.skipReason)
			}
		})
	}
}

func TestADRTitlesAndStatuses(t *testing.T) {
	tests := []struct {
		name, markdown string
		want           string // title|status|supersedes|related
	}{
		{name: "Nygard", markdown: "# 2. Use Go\n\n## Status\n\nAccepted\n", want: "Use Go|active||"},
		{name: "MADR", markdown: "---\nstatus: on hold\n---\n# Use Go\n", want: "Use Go|proposed||"},
		{name: "a list of fields", markdown: "# ADR-2: Use Go\n* **Status:** Rejected\n", want: "Use Go|archived||"},
		{name: "underlined", markdown: "Use Go\n===\n\nStatus\n---\n_Accepted_\n", want: "Use Go|active||"},
		{name: "a code block", markdown: "```\n# No\nStatus: rejected\n```\n# Use Go\n", want: "Use Go|||"},
		{name: "the later status", markdown: "# A\n## Status\nAccepted\nDeprecated\n", want: "A|archived||"},
		{name: "amended", markdown: "# A\n## Status\nDeprecated\nAmended by ADR-3\n", want: "A|archived||adr-3"},
		{
			name:     "as adr-tools spells it",
			markdown: "# A\n## Status\nAccepted\nSupercedes [ADR-1](0001-old.md)\n",
			want:     "A|active|0001-old|",
		},
		{
			name:     "a proposal supersedes nothing",
			markdown: "# A\n## Status\nProposed\nSupersedes ADR-0001\n",
			want:     "A|proposed||adr-1",
		},
	}
	parser := newADRParser()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			rec := parser.parse("adr/0002-a.md", []byte(tt.markdown))
			if got := spell(rec, record.Title, record.Status, record.Supersedes, record.Related); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestIsTemplate(t *testing.T) {
	for stem, want := range map[string]bool{
		"template":                true,
		"0000-template":           true,
		"adr-template-minimal":    true,
		"decision-template":       true,
		"0007-use-html-templates": false,
		"adr-7-template-engine":   false,
	} {
		if got := isTemplate(stem); got != want {
			t.Errorf("isTemplate(%q) = %v, want %v", stem, got, want)
		}
	}
}

func TestBrainclawFolderOf(t *testing.T) {
	for file, want := range map[string]brainclawFolder{
		".brainclaw/traps/t.json":                  {name: "traps"},
		".brainclaw/memory/traps-private/t.json":   {name: "traps", isPrivate: true},
		".brainclaw/runtime-hosts/laptop/n.json":   {name: "runtime", isPrivate: true},
		".brainclaw/coordination/inbox/c.json":     {name: "inbox"},
		".brainclaw/coordination/inbox/red/m.json": {},
		"copy-private/plans/p.json":                {name: "plans"},
		"traps-private/t.json":                     {name: "traps", isPrivate: true},
	} {
		if got := brainclawFolderOf(file); got != want {
			t.Errorf("brainclawFolderOf(%q) = %+v, want %+v", file, got, want)
		}
	}
}

func TestBrainclawNotes(t *testing.T) {
	for members, want := range map[string]string{ // status|for|supersedes
		`"active":true,"layer":"global","supersedes":"old"`: "||old",
		`"active":false,"supersedes":"old"`:                 "archived||",
		`"layer":"agent","scope":"codex"`:                   "|codex|",
		`"layer":"agent","scope":"claude-code"`:             "|claude|",
		`"layer":"agent"`:                                   "proposed||",
		`"note_type":"session_end"`:                         "archived||",
	} {
		rec := parseBrainclaw([]byte(`{"id":"i","text":"Lint",`+members+`}`), brainclawFolder{name: "instructions"})
		if got := spell(rec, record.Status, record.Audience, record.Supersedes); got != want {
			t.Errorf("%s: got %s, want %s", members, got, want)
		}
	}

	const start = `{"id":"r","text":"Session started","note_type":"session_start"}`
	if rec := parseBrainclaw([]byte(start), brainclawFolder{name: "runtime"}); !rec.isLeftOut {
		t.Errorf("the start of a session is imported: %+v", rec)
	}
}

func TestAProjectsInstructionIsForItsFolder(t *testing.T) {
	const instruction = `{"id":"i","text":"Lint","layer":"project","scope":"apps\\web"}`
	rec := parseBrainclaw([]byte(instruction), brainclawFolder{name: "instructions"})
	if got := spell(rec, record.Paths, record.Extra); got != `apps/web|{"layer":"project"}` {
		t.Errorf("got %s", got)
	}
}

func TestAClaimedWorkItemIsInProgress(t *testing.T) {
	const export = `{"projects":[{"work_items":[{"identifier":"1","title":"A","status":"claimed"}]}]}`

	records, err := parseAgentNotes("notes.json", []byte(export))
	if err != nil || records[0].valueOf(record.Status) != record.InProgress {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestEstimateOf(t *testing.T) {
	for effort, want := range map[string]string{"90": "1h30m0s", "2h": "2h0m0s", "1h30": "1h30m0s", "large": ""} {
		if got, _ := estimateOf(effort); got != want {
			t.Errorf("estimateOf(%q) = %q, want %q", effort, got, want)
		}
	}
}

// FuzzParsers checks that any input gives records that either say why they are skipped, or have a kind and a title.
func FuzzParsers(f *testing.F) {
	f.Add(`{"id":"b-1","kind":"task","title":"One","text":"One","comments":[{"text":"Hi"},[]],"tags":[["a"]]}`)
	f.Add(`{"kind":" ","title":"One"}`)
	f.Add(`{"projects":[{"project":"web","work_items":[{"identifier":"1","title":"A"},2],"memories":[{"body":"B"}]}]}`)
	f.Add("---\ntitle: A\ndate: 1/2/2020\n---\nA\n===\n~~~\n## Status\nSuperseded by [2](0002-b.md)\n")
	parser := newADRParser()

	f.Fuzz(func(t *testing.T, input string) {
		data := []byte(input)
		fromAgentNotes, _ := parseAgentNotes("notes.json", data) // most input is no such export
		records := slices.Concat(fromAgentNotes, []*incoming{
			parseLine(data, unknownFields{}),
			new(beadsQueue).parse(data),
			parseBrainclaw(data, brainclawFolder{name: "plans"}),
			parseBrainclaw(data, brainclawFolder{name: "sequences"}),
			parseCommonwealth("wiki/memory/a.md", data),
			parser.parse("adr/0001-a.md", data),
		})

		for i, rec := range records {
			if !rec.isSkipped() && (rec.kind == nil || !rec.has(record.Title)) {
				t.Errorf("record %d is neither skipped nor whole: %+v", i, rec)
			}
		}
	})
}
