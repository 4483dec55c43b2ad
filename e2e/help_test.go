package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/app"
)

func TestHelpFitsOneScreenAndNamesEveryCommand(t *testing.T) {
	t.Parallel()
	out, err := newProject(t).command("--help").Output()
	check(t, err)
	lines := strings.Split(string(out), "\n")
	if len(lines) > 24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
		t.Errorf("it is larger than 80 by 24:\n%s", out)
	}

	var listed []string
	for _, line := range lines {
		if strings.HasPrefix(line, "  ") {
			listed = append(listed, strings.Fields(line[18:])...)
		}
	}

	commands := []string{"demo", "mcp", "hook", "serve", "worker", "completion"}
	for _, a := range app.New().Actions {
		commands = append(commands, a.Command()[0])
	}

	slices.Sort(listed)
	if !slices.Equal(listed, slices.Compact(slices.Sorted(slices.Values(commands)))) {
		t.Errorf("it lists %v", listed)
	}
}
