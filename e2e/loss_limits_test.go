package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAFileThatIsTooLargeIsNamedAsNotKept(t *testing.T) {
	p, _, blue := twoAgents(t)
	p.write("data.csv", "")
	check(t, os.Truncate(p.path("data.csv"), 17<<20))
	p.write("notes.txt", "by hand\n")
	p.says(p.ok("doctor").whole, "not kept", "data.csv")
	p.quiet(blue.runs("echo more >> data.csv"))
	id := p.lossIn(blue.runs(unnamed("rm data.csv notes.txt")).context, "apart from data.csv, which was not kept")
	p.says(p.ok("restore", id).raw, `"left":["data.csv"]`)
	p.holds("notes.txt", "by hand\n")
	p.says(p.want(4, p.run("restore", id, "data.csv")).Error.Message, "was not kept")
}

func TestWithoutRoomForACopy(t *testing.T) {
	t.Parallel()
	for _, full := range []string{"write:copies.db", "write:copies.db write:steps.db"} {
		p := newProject(t)
		p.write("a.txt", committedText)
		p.commit()
		p.write("a.txt", precious)
		blue := p.faulty("BELAY_FAIL_AT=" + full).session("blue")
		for range 2 {
			p.says(blue.runs("git reset --hard").refusal, "a.txt", "could not copy", "the disk is full")
		}
		call := args{"tool_name": "Bash", "tool_input": args{"command": "rm -rf cache; make"}}
		p.says(p.allowed(blue.on("PreToolUse", call)).context, "could not keep a copy", "the disk is full")

		// Once there is room, the next look makes the copy.
		green := p.session("green")
		p.ok("restore", p.lossIn(green.runs("sed -i 3d a.txt").context))
		p.holds("a.txt", precious)
	}
}

func TestAnEventPastTheLimitsIsAnsweredAndRecorded(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("a.txt", precious)
	blue := p.session("blue")
	for _, command := range []string{
		strings.Repeat("$(", 1_000_000),
		strings.Repeat("$(", 400_000),
		strings.Repeat("x", 49<<20),
	} {
		call := args{"tool_name": "Bash", "tool_input": args{"command": command}}
		before := p.allowed(blue.on("PreToolUse", call))
		if isTooLarge := len(command) > 48<<20; isTooLarge != strings.Contains(before.context, "limit of 48 MiB") {
			t.Errorf("for %d bytes, the answer is %q", len(command), before.context)
		}
		p.write("a.txt", "")
		p.ok("restore", p.lossIn(blue.on("PostToolUse", call).context, "a.txt"))
	}
}

// shellHook defines, for a script, hook MOMENT SESSION COMMAND.
const shellHook = `hook() { printf '{"hook_event_name": "%s", "session_id": "%s", "cwd": "%s", "tool_name": "Bash", "tool_input": {"command": "%s"}}' \
	"$1" "$2" "$PWD" "$3" | belay hook claude; }
`

func TestAFullDiskLosesNoCopy(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	out := newProject(t).mounted(shellHook + `
		mkdir ../small && mount -t tmpfs -o size=4m none ../small && cd ../small && git init -q && belay init >/dev/null || exit 1
		echo copied >early.txt && belay timeline >/dev/null
		head -c 1000000 /dev/urandom >late.bin
		cat /dev/zero >.git/filler 2>/dev/null
		hook PreToolUse blue "rm late.bin"
		hook PreToolUse blue make
		rm early.txt .git/filler
		hook PostToolUse blue make
		belay restore "$(belay timeline --lost | head -c 10)" && cat early.txt`)
	inOrder(t, out, `"deny"`, "late.bin", "could not copy", "could not keep a copy", "Restored 1 file", "copied")
}

func TestARestoreInASandboxPointsToTheServer(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "two", "precious")
	id := p.lossIn(blue.runs(unnamed("git checkout a.txt")).context)
	const readOnly = "mount --bind .git .git && mount -o remount,bind,ro .git"
	out := p.mounted(readOnly + ` && belay restore ` + id + ` --json; echo "exit $?"`)
	inOrder(t, out, `"read_only"`, "MCP tool", "exit 1")
	p.holds("a.txt", committedText)
}
