package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/schema"
)

type sampleInput struct {
	Title  string   `json:"title"`
	Paths  []string `json:"paths"`
	Patch  string   `json:"patch"`
	DryRun bool     `json:"dry_run"`
}

var (
	takesTitle    = action.Spec{Args: []string{"title"}}
	takesPaths    = action.Spec{Args: []string{"title", "paths"}}
	takesPhrase   = action.Spec{Args: []string{"title"}, Phrase: true}
	takesDocument = action.Spec{Args: []string{"title"}, Document: true}
)

// summary spells a parsed line out: its fields, its input file, and the fields at fault.
func summary(line commandLine) string {
	var parts []string
	for _, field := range line.fields {
		parts = append(parts, fmt.Sprintf("%s=%q", field.Name, field.Value))
	}
	if line.inputFile != "" {
		parts = append(parts, "<"+line.inputFile)
	}
	for _, issue := range line.faults {
		parts = append(parts, "!"+issue.Path)
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	tests := []struct {
		spec  action.Spec
		words []string
		want  string
	}{
		{takesTitle, []string{"Fix login"}, `title=["Fix login"]`},
		{takesTitle, []string{"--title=a=b"}, `title=["a=b"]`},
		{takesTitle, []string{"--path", "a", "--paths", "b"}, `paths=["a" "b"]`},
		{takesTitle, []string{"--dry-run", "Fix"}, `dry_run=["true"] title=["Fix"]`},
		{takesTitle, []string{"--dry-run", "false"}, `dry_run=["false"]`},
		{takesTitle, []string{"--title", "--dry-run"}, `dry_run=["true"] !title`},
		{takesTitle, []string{"--title"}, `!title`},
		{takesTitle, []string{"--title", "--force is broken"}, `title=["--force is broken"]`},
		{takesTitle, []string{"--", "--dry-run"}, `title=["--dry-run"]`},
		{takesTitle, []string{"--urgent", "Fix"}, `urgent=["true"] title=["Fix"]`},
		{takesTitle, []string{"Fix", "--colour", "red"}, `colour=["red"] title=["Fix"]`},
		{takesTitle, []string{"Fix", "login"}, `title=["Fix"] !arguments`},
		{takesTitle, []string{"--json=yes"}, `!json`},
		{takesTitle, []string{"plan.yaml"}, `title=["plan.yaml"]`},
		{takesPaths, []string{"Fix", "a", "b"}, `title=["Fix"] paths=["a" "b"]`},
		{takesPaths, []string{"--title", "Fix", "a"}, `title=["Fix"] paths=["a"]`},
		{takesPhrase, []string{"rate", "limit"}, `title=["rate limit"]`},
		{takesPhrase, []string{"--force"}, `title=["--force"]`},
		{takesDocument, []string{"Plan.YAML"}, `<Plan.YAML`},
		{takesDocument, []string{"fix.diff"}, `patch=["fix.diff"]`},
		{takesDocument, []string{"plan.toml"}, `!arguments`},
		{takesDocument, []string{"Update README.md"}, `title=["Update README.md"]`},
	}
	for _, tt := range tests {
		line := parse(tt.spec, schema.For[sampleInput](), tt.words, new(globals))
		if got := summary(line); got != tt.want {
			t.Errorf("%q gives %s, want %s", tt.words, got, tt.want)
		}
	}
}

func TestFlagsThatEveryCommandTakes(t *testing.T) {
	tests := map[string]globals{
		"--json --agent red": {json: true, agent: "red"},
		"--json=false":       {},
		"-C /work":           {dir: "/work"},
		"-C/work":            {dir: "/work"},
		"-C=work":            {dir: "work"},
		"--session stamp":    {session: "stamp"},
	}
	for words, want := range tests {
		var got globals
		line := parse(takesTitle, schema.For[sampleInput](), strings.Fields(words), &got)
		if got != want || summary(line) != "" {
			t.Errorf("%s gives %+v and %s, want %+v", words, got, summary(line), want)
		}
	}
}

// Whatever stands before it, the word after "--" is never read as a flag.
func FuzzParse(f *testing.F) {
	f.Add("--title\x00a\x00-C")
	f.Add("--paths=\x00--x\x00plan.json")
	f.Fuzz(func(t *testing.T, joined string) {
		words := append([]string{"--"}, strings.Split(joined, "\x00")...)
		for _, spec := range []action.Spec{takesTitle, takesPaths, takesPhrase, takesDocument} {
			parse(spec, schema.For[sampleInput](), words[1:], new(globals))

			var got globals
			line := parse(spec, schema.For[sampleInput](), words, &got)
			if got != (globals{}) || line.has("dry_run") || line.help {
				t.Errorf("%q sets a flag: %+v, %s", words, got, summary(line))
			}
		}
	})
}
