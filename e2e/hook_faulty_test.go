package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

const denyVendor = "[[check]]\nkind = 'path_deny'\npaths = ['vendor']\n"

func plainWrite(p project) args {
	return args{"tool_name": "Write", "tool_input": args{"file_path": p.path("x"), "content": "x"}, "tool_use_id": "1"}
}

func TestHookKeepsTheValidChecksOfAFaultyConfig(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	red := p.session("red")
	p.configure(denyVendor + "[lease]\nttl = 'soon'\n")
	p.commit()

	p.says(red.writes("vendor/x", "x").refusal, "path_deny")
	p.says(p.allowed(red.on("PreToolUse", plainWrite(p))).context, "lease.ttl")

	// The committed checks bind an agent that takes them out, too.
	p.write(".belay/config.toml", "")
	p.says(red.writes("vendor/x", "x").refusal, "path_deny")
}

func TestHookKeepsCheckingWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	red := p.session("red")
	database := filepath.Join(p.dir, ".git", "belay", "belay.db")
	if _, err := os.Stat(database); err != nil {
		t.Skip("the store is on a server")
	}
	p.configure(denyVendor)
	p.sh("rm .git/belay/belay.db*")

	p.says(red.on("SessionStart", nil).context, "database is gone")
	p.says(red.writes("vendor/x", "x").refusal, "path_deny")
	p.says(p.allowed(red.on("PreToolUse", plainWrite(p))).context, "database is gone", "belay init")
	red.on("Stop", nil)
	red.on("SessionEnd", nil)

	p.ok("init")
	p.quiet(red.writes("y", "y"))
}
