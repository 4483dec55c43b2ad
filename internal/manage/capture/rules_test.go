package capture

import (
	"slices"
	"testing"
)

func TestARuleKeepsWhatQualifiesIt(t *testing.T) {
	got := rulesIn("# Project\r\n- Run the linter before\r\n  each commit\r\n\n## Never do these\n- Push directly to main\n\n## Clients\n**Do NOT:**\n- commit the generated files\n\n" +
		"<!--\n- Always deploy on Friday evenings\n-->\n~~~yaml\n- name: run the unit tests\n~~~\nSome prose.\n- Avoid these:\n  - editing them by hand\n")
	want := []string{
		"Run the linter before each commit", "Never do these: Push directly to main", "Clients: Do NOT: commit the generated files",
		"Clients: Avoid these: - editing them by hand",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
