package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestHookReservesAPathForOneWriter(t *testing.T) {
	p, red, blue := twoAgents(t)
	var allowed atomic.Int32
	race(8, func(i int) {
		call := args{"tool_name": "Write", "tool_input": args{"file_path": p.path("new.txt"), "content": "x"}}
		if p.session(fmt.Sprint("racer-", i)).on("PreToolUse", call).refusal == "" {
			allowed.Add(1)
		}
	})
	if allowed.Load() != 1 {
		t.Errorf("%d agents were allowed to write one file", allowed.Load())
	}

	call := args{
		"tool_name":   "Write",
		"tool_input":  args{"file_path": p.path("a.txt"), "content": "red\n"},
		"tool_use_id": "1",
	}

	p.quiet(red.on("PreToolUse", call))
	p.quiet(red.on("PreToolUse", call))
	p.says(blue.edits("a.txt", "one", "1").refusal, "being written by "+red.name(), "30s at most")
	blue.want(4, blue.apply(file{Path: "a.txt", Edits: []edit{{"one", "1"}}}))

	// The reservation is the call's, so the agent's other calls leave it be.
	p.allowed(red.writes("b.txt", "another write\n"))
	red.reads("b.txt")
	p.says(blue.edits("a.txt", "one", "1").refusal, "being written by "+red.name())
	red.on("Stop", nil)
	p.allowed(blue.edits("a.txt", "one", "blue"))

	// If the first write lands after all, what it replaced is a loss.
	p.write("a.txt", "red\n")
	red.ok("restore", p.lossIn(red.on("PostToolUse", call).context, "a.txt", blue.name()))
	p.holds("a.txt", "blue\ntwo\nthree\n")
}

func TestHookReservesInEveryWorktreeOfACall(t *testing.T) {
	p, red, blue := twoAgents(t)
	side := p.worktree("side")
	command := "echo x > here.txt; echo x > " + side.path("there.txt")
	p.quiet(red.on("PreToolUse", args{"tool_name": "Bash", "tool_input": args{"command": command}}))
	p.says(blue.writes("here.txt", "blue").refusal, "being written by "+red.name())
	p.says(side.session("green").writes("there.txt", "green").refusal, "being written by "+red.name())
	red.on("UserPromptSubmit", nil)
	p.allowed(side.session("green").writes("there.txt", "green"))

	// A call that one worktree refuses reserves nothing in another.
	side.as("rival").ok("lease", "take", "leased.txt")
	p.says(red.runs("echo x > here.txt; echo x > "+side.path("leased.txt")).refusal, "is leased")
	p.allowed(blue.writes("here.txt", "blue"))
}

func TestAReservationEndsWhateverTheClockSays(t *testing.T) {
	p, red, blue := twoAgents(t)
	// A time namespace moves the clock that times reservations, as only a new boot otherwise does.
	if exec.Command("unshare", "--map-root-user", "--time", "true").Run() != nil {
		t.Skip("there are no time namespaces")
	}

	call := args{
		"hook_event_name": "PreToolUse",
		"session_id":      "red",
		"cwd":             p.dir,
		"tool_name":       "Write",
		"tool_input":      args{"file_path": "a.txt", "content": "x"},
	}

	p.write("../call.json", string(encode(call)))

	for _, offset := range []time.Duration{24 * time.Hour, -31 * time.Second} {
		const hook = "unshare --map-root-user --time --boottime=%d belay hook claude < ../call.json"
		p.sh(fmt.Sprintf(hook, int(offset.Seconds())))
		p.allowed(blue.edits("a.txt", "o", "oo"))
		red.reads("a.txt")
	}

	p.sh("belay hook claude < ../call.json")
	p.says(blue.edits("a.txt", "o", "oo").refusal, "being written")
}

// A hook reads a file to judge a write, and then looks at it. That look ends a reservation whose write has landed.
func TestAWriteThatLandsDuringAHookIsNotOverwritten(t *testing.T) {
	const blues = "one\ntwo\nthree\nblue's\n"
	writing := func(a hooked, content string) args {
		input := args{"file_path": a.path("a.txt"), "content": content}
		return args{"tool_name": "Write", "tool_input": input, "tool_use_id": "write"}
	}

	// Each reserves the file, and returns what writes it.
	for name, reserve := range map[string]func(blue hooked) (land func()){
		"by a tool": func(blue hooked) func() {
			blue.reads("a.txt")
			blue.allowed(blue.on("PreToolUse", writing(blue, blues)))
			return func() { blue.write("a.txt", blues) }
		},
		"by the gate": func(blue hooked) func() {
			change := applyArgs(file{Path: "a.txt", Edits: []edit{{"three\n", "three\nblue's\n"}}})
			resume := blue.pausedAt("committed", change...)
			return func() {
				var ending sync.WaitGroup // it waits for the hook
				ending.Go(func() { resume(false) })
				blue.t.Cleanup(ending.Wait)
				eventually(blue.t, "the rename", func() bool { return blue.read("a.txt") == blues })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			red.reads("a.txt")
			land := reserve(blue)

			flag := p.path("../paused")
			red.project = red.faulty("BELAY_PAUSE_AT=look#1", "BELAY_PAUSE_FILE="+flag)
			verdict := make(chan answer, 1)
			go func() { verdict <- red.on("PreToolUse", writing(red, "one\ntwo\nthree\nred's\n")) }()
			eventually(t, "the hook's pause", func() bool { return exists(flag) })
			land()
			check(t, os.Remove(flag))

			refusal := (<-verdict).refusal
			if name == "by the gate" { // which keeps its files until the change ends
				p.says(refusal, "a.txt: is being written by "+blue.name())
			} else {
				p.says(refusal, "a.txt: was changed by "+blue.name(), "+blue's")
			}
		})
	}
}

// Until a change has ended, it may put back a file that it has written.
func TestAChangeThatIsBeingUndoneKeepsItsFiles(t *testing.T) {
	p, red, blue := twoAgents(t)
	edits := []edit{{"one", "blue"}}
	blue.project = blue.with("BELAY_FAIL_AT=rename:b.txt")
	resume := blue.pausedAt(
		"undo:a.txt",
		applyArgs(file{Path: "a.txt", Edits: edits}, file{Path: "b.txt", Edits: edits})...)

	p.says(red.edits("a.txt", "three", "red").refusal, "being written")
	resume(false)
	p.holds("a.txt", "one\ntwo\nthree\n")
	p.allowed(red.edits("a.txt", "three", "red"))
}

// No look would come between the two commands, so nobody would learn of the loss.
func TestADiscardWaitsForACommandThatIsWriting(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write("old.log", "")
	blue.use("Bash", args{"command": "echo blue >> a.txt; echo blue > new.txt; echo blue > old.log"}, func() {
		p.says(red.runs("git checkout .").refusal, "a.txt: is being written by "+blue.name())
		p.says(red.runs("git clean -f").refusal, "new.txt: is being written by "+blue.name())
		p.allowed(red.runs("git checkout b.txt"))
		p.allowed(red.runs("git checkout -- '*.log' || true"))
	})
}
