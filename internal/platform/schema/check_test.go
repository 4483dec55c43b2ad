package schema_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

type status string

func (status) Choices() []string { return []string{"open", "in_progress"} }

type task struct {
	Title    string        `json:"title" is:"required line"`
	Priority int           `json:"priority" is:"min=0 max=4 default=2"`
	Status   status        `json:"status"`
	Urgent   *bool         `json:"urgent"`
	Paths    []string      `json:"paths" is:"pattern max=2"`
	Steps    []string      `json:"steps"`
	Estimate time.Duration `json:"estimate"`
	Extra    schema.Object `json:"extra" is:"rare"`
}

func parse(t *testing.T, input string) schema.Object {
	t.Helper()
	object, err := schema.ParseObject([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func checkAndFill(input any) (task, fault.Issues) {
	var (
		filled task
		issues fault.Issues
	)
	of := schema.For[task]()
	of.Fill(&filled, of.Check("", input, &issues))
	return filled, issues
}

func TestEachWayOfGivingInputFillsTheSameStruct(t *testing.T) {
	want := task{
		Title:    "Fix",
		Priority: 1,
		Status:   "in_progress",
		Urgent:   new(true),
		Paths:    []string{"src", "*.{go,md}"},
		Steps:    []string{"Read, then write"},
		Estimate: 48 * time.Hour,
	}
	tests := map[string]any{
		"JSON": parse(t, `{"title": " Fix ", "priority": 1.0, "status": "In-Progress", "urgent": true,
			"paths": ["./src/", "*.{go,md}"], "steps": ["Read, then write"], "estimate": "2d", "extra": null}`),
		"a file by hand": schema.For[task]().Loosen(parse(t, `{"Title": "Fix", "PRIORITY": " 1", "urgent": "True",
			"status": "in progress", "paths": "src, *.{go,md}", "steps": ["Read, then write"], "estimate": "48h"}`)),
		"flags": schema.Typed{
			"title=Fix", "priority=1", "status=in_progress", "urgent=TRUE",
			"paths=src,,*.{go,md}", "steps=Read, then write", `{"estimate": "2 days"}`,
		},
	}
	for name, input := range tests {
		got, issues := checkAndFill(input)
		if len(issues) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, issues)
		}
	}
}

func TestADefaultFillsOnlyWhatIsLeftOut(t *testing.T) {
	tests := map[string]int{
		`{"title": "x"}`:                   2,
		`{"title": "x", "priority": null}`: 2,
		`{"title": "x", "priority": 0}`:    0,
	}
	for input, want := range tests {
		if got, _ := checkAndFill(parse(t, input)); got.Priority != want {
			t.Errorf("%s has the priority %d, want %d", input, got.Priority, want)
		}
	}
}

func TestCheckNamesEachFault(t *testing.T) {
	tests := map[string]string{
		`{}`:                               "title: is required",
		`{"title": " "}`:                   "title: is empty",
		`{"title": "a", "title": "b"}`:     "title: is given twice",
		`{"titel": "a"}`:                   "titel: unknown field; did you mean title?; title: is required",
		`{"title": 7}`:                     "title: must be text, not the number 7",
		`{"title": "a", "priority": 5}`:    "priority: must be a whole number from 0 to 4, not 5",
		`{"title": "a", "priority": 1.5}`:  "priority: must be a whole number from 0 to 4, not the number 1.5",
		`{"title": "a", "status": "opne"}`: `status: "opne" is not one of open, in_progress; did you mean open?`,
		`{"title": "a", "paths": [1,2,3]}`: "paths: has 3 items; the limit is 2",
		`{"title": "a", "paths": [""]}`:    "paths[0]: is empty",
		`{"title": "a", "steps": "go"}`:    `steps: must be a list, not the text "go"`,
	}
	for input, want := range tests {
		_, issues := checkAndFill(parse(t, input))
		if got := issues.String(); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

func TestFormats(t *testing.T) {
	tests := []struct {
		format               schema.Format
		given, want, wantErr string
	}{
		{format: schema.Text, given: " a\n", want: " a\n"},
		{format: schema.Text, given: "a\x00", wantErr: "holds a NUL"},
		{format: schema.Content, given: "a\x00", want: "a\x00"},
		{format: schema.Line, given: "\xff", wantErr: "not valid UTF-8"},
		{format: schema.Word, given: strings.Repeat("a", 257), wantErr: "the limit is 256 bytes"},
		{format: schema.Hex, given: " SHA256:AB ", want: "ab"},
		{format: schema.Hex, given: " abg ", wantErr: `"abg" is not a digest`},
		{format: schema.SHA256, given: "ab", wantErr: "64 hex digits"},
		{format: schema.Mode, given: "100755", want: "0755"},
		{format: schema.Mode, given: "0o644", want: "0644"},
		{format: schema.Mode, given: "0200", wantErr: "its owner can read"},
		{format: schema.Duration, given: "5ms", want: "5ms"},
		{format: schema.Duration, given: "0s", wantErr: "between 1ms and 365d"},
	}
	for _, tt := range tests {
		got, err := tt.format.Clean(tt.given)
		if got != tt.want {
			t.Errorf("%q as %q: got %q, want %q", tt.given, tt.format, got, tt.want)
		}
		if err != nil && !strings.Contains(err.Error(), tt.wantErr) {
			t.Errorf("%q as %q: got %q, want %q", tt.given, tt.format, err, tt.wantErr)
		}
	}
}

func TestAShortSchemaLeavesOutRareFieldsAndBounds(t *testing.T) {
	whole := schema.For[task]().JSON()
	if whole.Properties["extra"] == nil || whole.Properties["priority"].Maximum == nil {
		t.Errorf("the whole schema is %s", marshal(t, whole))
	}

	short := schema.For[task]().Short()
	if short.Properties["extra"] != nil || short.Properties["priority"].Maximum != nil {
		t.Errorf("the short schema is %s", marshal(t, short))
	}
	if !slices.Equal(short.Required, []string{"title"}) {
		t.Errorf("the short schema requires %v", short.Required)
	}
}
