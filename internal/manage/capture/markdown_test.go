package capture

import (
	"slices"
	"strings"
	"testing"
)

const instructionFile = "# Project\r\n" +
	"- Run the linter before\r\n" +
	"  each commit\r\n" +
	"\n" +
	"## Never do these\n" +
	"- Push directly to main\n" +
	"\n" +
	"## Clients\n" +
	"**Do NOT:**\n" +
	"- commit the generated files\n" +
	"\n" +
	"<!--\n" +
	"- Always deploy on Friday evenings\n" +
	"-->\n" +
	"~~~yaml\n" +
	"- name: run the unit tests\n" +
	"~~~\n" +
	"Some prose.\n" +
	"- Avoid these:\n" +
	"  - editing them by hand\n"

func TestARuleKeepsWhatQualifiesIt(t *testing.T) {
	for _, c := range []struct {
		markdown string
		want     []string
	}{
		{instructionFile, []string{
			"Run the linter before each commit",
			"Never do these: Push directly to main",
			"Clients: Do NOT: commit the generated files",
			"Clients: Avoid these: - editing them by hand",
		}},
		{"# Never\n1. Push directly to main", []string{"Never: Push directly to main"}},
		{"## Go\n### Tests\n## Docs\n* Wrap lines at 120", []string{"Docs: Wrap lines at 120"}},
		{"- Test:\n  ```sh\n  # all\n\n  go test ./**\n  ```\n  It is slow.", []string{
			"Test:\n```sh\n# all\n\ngo test ./**\n```\nIt is slow.",
		}},
		{"1. Build:\n\n```\n- <!-- a -->\n```\nProse", []string{"Build:\n```\n- <!-- a -->\n```"}},
		{"## Lint\n- ```sh\n  make lint\n  ```", []string{"Lint: make lint\n```sh\nmake lint\n```"}},
		{"- Run the linter at once\n\nProse\n````\n```\n- not a rule at all\n````", []string{"Run the linter at once"}},
		{"- **Never** edit `gen/**` or **/*.pb", []string{"Never edit `gen/**` or **/*.pb"}},
		{"- Go 1.25\n- PostgreSQL", nil},
		{"<!-- belay:begin -->\n- Call belay at the start\n<!-- belay:end -->", nil},
	} {
		if got := rulesIn(c.markdown); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.markdown, got, c.want)
		}
	}
}

func FuzzRulesIn(f *testing.F) {
	f.Add(instructionFile)

	f.Fuzz(func(t *testing.T, markdown string) {
		for _, rule := range rulesIn(markdown) {
			if rule == "" || strings.Contains(rule, "\r") {
				t.Errorf("%q is empty, or has a carriage return", rule)
			}
		}
	})
}
