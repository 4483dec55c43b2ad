package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// endless is a pipe that never ends.
type endless struct{}

var filling = strings.Repeat("x", 32<<10)

func (endless) Read(p []byte) (int, error) { return copy(p, filling), nil }

// A file of a terabyte could not be read whole.
func TestAHugeFileIsRefusedUnread(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	huge := filepath.Join(p.home, "huge")
	check(t, os.WriteFile(huge, nil, 0o600))
	check(t, os.Truncate(huge, 1<<40))

	for command, limit := range map[string]string{
		"change apply --patch ../huge":          "256 MiB",
		"change apply --patch - <../huge":       "256 MiB",
		"change apply --input ../huge":          "384 MiB",
		"remember --input - <../huge":           "384 MiB",
		"import jsonl ../huge":                  "1024 MiB",
		"import agent-notes ../huge":            "384 MiB",
		"import markdown ../huge":               "1 MiB",
		"role import ../huge":                   "384 MiB",
		"mission propose x --plan - </dev/zero": "1 MiB",
	} {
		inOrder(t, p.sh("belay "+command+" 2>&1; echo exit $?"), limit, "exit 2")
	}

	p.sh("mkdir -p .claude && ln ../huge .claude/settings.local.json")
	inOrder(t, p.sh("belay init claude 2>&1; echo exit $?"), "settings.local.json", "64 MiB", "exit 2")
}

func TestMCPRefusesAHugeCallAndGoesOn(t *testing.T) {
	t.Parallel()
	cmd := newProject(t).command("mcp")
	cmd.Stdin = io.MultiReader(
		strings.NewReader(`{"method":"tools/call","params":{"name":"change_apply","arguments":{"patch":"`),
		io.LimitReader(endless{}, 257<<20),
		strings.NewReader(`"}},"jsonrpc":"2.0","id":7}`+"\n"+`{"jsonrpc":"2.0","id":8,"method":"ping"}`),
	)
	out, err := cmd.Output()
	check(t, err)
	inOrder(t, string(out), `"id":7`, "limit of 256 MiB", `"id":8,"result"`)
}
