package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// files maps paths to their text. It is a Source.
type files map[string]string

// These stand in place of a file's text.
const (
	deleted    = "(deleted)"
	unreadable = "(unreadable)"
)

func (f files) file(path string) tree.File {
	text, ok := f[path]
	if !ok || text == deleted {
		return tree.File{}
	}
	return tree.NewFile([]byte(text), tree.DefaultMode)
}

func (f files) List(context.Context, string) ([]string, error) {
	return slices.Collect(maps.Keys(f)), nil
}

func (f files) Has(_ context.Context, path string) (bool, error) { return f.file(path).Exists(), nil }

func (f files) Read(_ context.Context, path string) (tree.File, error) {
	if f[path] == unreadable {
		return tree.File{}, errors.New("permission denied")
	}
	return f.file(path), nil
}

func stepsOf(had, writes files) []tree.Step {
	var steps []tree.Step
	for _, path := range slices.Sorted(maps.Keys(writes)) {
		steps = append(steps, tree.Step{Path: path, Before: had.file(path), After: writes.file(path)})
	}
	return steps
}

// snapshotOf returns a snapshot that has no source of advisories.
func snapshotOf(had, writes files) *Snapshot {
	s := NewSnapshot(stepsOf(had, writes), had)
	s.Advisories = func(ctx context.Context, packages []osv.Package) (osv.Report, error) {
		return osv.Look(ctx, "", packages), nil
	}
	return s
}

func parseCheck(t *testing.T, fields string) config.Check {
	t.Helper()
	settings, err := config.Parse([]byte("check = [{" + fields + "}]"))
	if err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return settings.Checks[0]
}

// placesOf lists where findings are, as PATH or PATH:LINE. "!" is a finding without a place, such as that the check
// could not run.
func placesOf(findings []fault.Finding) string {
	var places []string
	for _, f := range findings {
		switch {
		case f.Path == "":
			places = append(places, "!")
		case f.Line == 0:
			places = append(places, f.Path)
		default:
			places = append(places, fmt.Sprint(f.Path, ":", f.Line))
		}
	}

	slices.Sort(places)
	return strings.Join(places, " ")
}

func TestAGuardRunsOnlyIfTheChangeCallsForIt(t *testing.T) {
	cases := map[string]int{
		``:                    1,
		`, when = "docs"`:     1,
		`, when = "src"`:      0,
		`, except = ["docs"]`: 0,
	}
	for fields, want := range cases {
		guard := parseCheck(t, `kind = "guard", command = ["true"]`+fields)

		verdict := Run(t.Context(), snapshotOf(nil, files{"docs/a": ""}), []config.Check{guard})

		if len(verdict.Guards) != want || len(verdict.Passed) > 0 {
			t.Errorf("%q: got %+v, want %d to run and none passed", fields, verdict, want)
		}
	}
}

func TestACheckWithTheSameIDWeakensNone(t *testing.T) {
	lax := parseCheck(t, `id = "no-secrets", kind = "no_secrets", except = ["a"]`)
	checks := append(Policy(config.Config{}), lax)

	verdict := Run(t.Context(), snapshotOf(nil, files{"a": awsKey}), checks)

	if got := placesOf(verdict.Findings); got != "a:1" {
		t.Errorf("got findings at %q, want a:1", got)
	}
}

func TestFindingsAreBounded(t *testing.T) {
	c := parseCheck(t, `kind = "regex_absent", paths = ["."], pattern = "x"`)

	findings := Run(t.Context(), snapshotOf(nil, files{"a": strings.Repeat("x\n", 57)}), []config.Check{c}).Findings

	if len(findings) != 51 || findings[50].Message != "and 7 more" {
		t.Errorf("got %d findings, want 50 and a count of the rest: %+v", len(findings), findings)
	}
}

func TestALimitBoundsEachPartOfABranch(t *testing.T) {
	s := snapshotOf(nil, files{"a": "", "b": "", "c": ""})
	s.Parts = [][]string{{"a", "b"}, {"c"}}

	verdict := Run(t.Context(), s, []config.Check{parseCheck(t, `kind = "limit", max_files = 2`)})

	if len(verdict.Findings) > 0 {
		t.Errorf("got %+v, though no part has more than two files", verdict.Findings)
	}
}

func TestPerFile(t *testing.T) {
	const noTodo = `kind = "regex_absent", paths = ["."], pattern = "TODO"`
	cases := []struct {
		name, check string
		had, writes files
		rough       []string
		want        string
	}{
		{name: "a denied path", check: `kind = "path_deny", paths = ["a"]`, writes: files{"a": ""}, want: "a"},
		{name: "a later edit may help", check: `kind = "companion", when = "a", expect = "b"`, writes: files{"a": ""}},
		{name: "a guard", check: `kind = "guard", command = ["false"]`, writes: files{"a": ""}},
		{name: "newly broken", check: `kind = "parses"`, writes: files{"a.json": "{"}, want: "a.json:1"},
		{name: "broken before", check: `kind = "parses"`, had: files{"a.json": "["}, writes: files{"a.json": "{"}},
		{name: "known in part", check: `kind = "parses"`, writes: files{"a.json": "{"}, rough: []string{"a.json"}},
		{name: "as many as before", check: noTodo, had: files{"a": "TODO 1"}, writes: files{"a": "TODO 2"}},
		{
			name:   "a second denied package",
			check:  `kind = "dependency_deny", names = ["a", "b"]`,
			had:    files{"Gemfile": "gem 'a'"},
			writes: files{"Gemfile": "gem 'a'\ngem 'b'"},
			want:   "Gemfile",
		},
		{
			name:   "an added line",
			check:  noTodo + `, scope = "added"`,
			had:    files{"a": "TODO 1"},
			writes: files{"a": "TODO 2"},
			want:   "a:1",
		},
	}
	for _, c := range cases {
		findings := PerFile(stepsOf(c.had, c.writes), c.rough, []config.Check{parseCheck(t, c.check)})

		if got := placesOf(findings); got != c.want {
			t.Errorf("%s: got findings at %q, want %q", c.name, got, c.want)
		}
	}
}
