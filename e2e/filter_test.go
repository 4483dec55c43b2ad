package e2e

import (
	"fmt"
	"testing"
)

func TestWhoFiltersBeforeItLimits(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.as("red").ok("change", "apply", "--files", `{"path": "src/notes.md", "content": "x"}`)

	apply := []string{"change", "apply"}
	for i := range 25 {
		apply = append(apply, "--files", fmt.Sprintf(`{"path": "src/%d.txt", "content": "x"}`, i))
	}
	p.as("blue").ok(apply...)

	for _, pattern := range []string{"src/*.md", "**/*.md", "src"} {
		out, err := p.command("who", pattern).Output()
		if err != nil {
			t.Fatal(err)
		}
		p.says(string(out), "red", "src/notes.md")
	}
}
