package e2e

import (
	"bytes"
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

func TestHookKeepsCheckingWithoutBelaysFolder(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	red := p.session("red")
	p.configure(denyVendor + "[[check]]\nkind = 'companion'\nwhen = 'src'\nexpect = 'docs'\n")
	p.commit()
	p.sh("rm -r .git/belay")

	p.says(red.writes("vendor/x", "x").refusal, "path_deny")
	p.says(red.on("SessionStart", nil).context, "database is gone", "belay recover")
	p.allowed(red.writes("src/x", "x"))
	p.says(red.on("Stop", nil).refusal, "companion")
	p.says(p.ok("timeline").raw, "src/x")

	// Whoever has uninstalled Belay may delete its folder.
	p.ok("uninstall")
	p.sh("rm -r .git/belay")
	p.quiet(red.writes("vendor/x", "x"))
}

func TestHookLeavesAFreshCloneAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(denyVendor)
	p.commit()
	p.git("clone", "--quiet", ".", "../fresh")
	p.dir = filepath.Join(p.home, "fresh")
	red := p.session("red")

	p.quiet(red.on("SessionStart", nil))
	p.quiet(red.writes("vendor/x", "x"))
	p.sh("! ls -d .git/belay*")
}

func TestHookStartsNoGitForTheConfigOfASparseCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("src/a", "a")
	p.commit()
	p.configure(denyVendor)
	p.commit()
	p.git("sparse-checkout", "set", "src")
	p.says(p.session("red").writes("vendor/x", "x").refusal, "path_deny")

	trace := filepath.Join(p.home, "trace")
	p.says(p.with("GIT_TRACE="+trace).session("red").writes("vendor/x", "x").refusal, "path_deny")
	started, _ := os.ReadFile(trace) // there is none if git never ran
	if bytes.Contains(started, []byte("cat-file")) {
		t.Errorf("the hook ran %s", started)
	}

	p.git("reset", "--hard", "HEAD~")
	p.allowed(p.session("red").writes("vendor/x", "x"))
}
