package e2e

import (
	"testing"
)

// An agent's own edit shows it nothing of what others have committed since it read the file.
func TestAnEditDoesNotHideCommittedWork(t *testing.T) {
	const stale = "red\ntwo\nthree\n"
	for name, edit := range map[string]func(red hooked){
		"by a tool":    func(red hooked) { red.allowed(red.edits("a.txt", "one", "1")) },
		"by a command": func(red hooked) { red.allowed(red.runs("echo more >> a.txt")) },
		"by a merge": func(red hooked) {
			red.want(0, red.apply(file{Path: "a.txt", Content: "1\ntwo\nthree\n"}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			red.reads("a.txt")
			p.allowed(blue.edits("a.txt", "three\n", "three\nblue's\n"))
			blue.ok("commit", "-m", "Blue's")

			edit(red)
			p.says(red.writes("a.txt", stale).refusal, "was changed by "+blue.name(), "+blue's")
		})
	}
}

func TestAnAgentKnowsItsOwnVersionAfterACheckout(t *testing.T) {
	p, red, _ := twoAgents(t)
	p.git("branch", "old")
	red.reads("a.txt")
	p.allowed(red.edits("a.txt", "one", "1"))
	p.allowed(red.runs("git commit -qam Red && git checkout -q old"))
	red.reads("a.txt")
	p.allowed(red.runs("git checkout -q main"))
	p.allowed(red.writes("a.txt", "1\n2\nthree\n"))
}

// A denial's diff counts as seen, but not for the call that was denied: its hook may die, or its harness ignore it.
func TestAWriteDespiteADenialIsALoss(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.reads("a.txt")
	p.allowed(blue.edits("a.txt", "three\n", "three\nblue's\n"))

	const stale = "red\ntwo\nthree\n"
	input := args{"file_path": p.path("a.txt"), "content": stale}
	call := args{"tool_name": "Write", "tool_input": input, "tool_use_id": "write"}
	p.says(red.on("PreToolUse", call).refusal, "+blue's")
	p.write("a.txt", stale)

	red.ok("restore", p.lossIn(red.on("PostToolUse", call).context, "a.txt", blue.name()))
	p.says(p.read("a.txt"), "blue's")
}

// The hooks around a read find the same bytes, but the read itself found others.
func TestAReadDuringAStashShowsNothing(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.allowed(blue.edits("a.txt", "three\n", "three\nblue's\n"))
	red.use("Read", args{"file_path": p.path("a.txt")}, func() {
		p.allowed(blue.runs("git stash -q && git stash pop -q"))
	})
	p.says(red.writes("a.txt", "red\ntwo\nthree\n").refusal, "+blue's")
}

// Edits show their author nothing of the rest of a file, however many there are.
func TestEditsGiveNoBaseForOthersLines(t *testing.T) {
	p, red, blue := twoAgents(t)
	blue.want(0, blue.apply(file{Path: "a.txt", Edits: []edit{{"three\n", "three\nblue's\n"}}}))
	red.want(0, red.apply(file{Path: "a.txt", Edits: []edit{{"one", "1"}}}))
	red.want(0, red.apply(file{Path: "a.txt", Edits: []edit{{"two", "2"}}}))

	red.want(4, red.apply(file{Path: "a.txt", Content: "1\n2\n3\n"}))
	p.holds("a.txt", "1\n2\nthree\nblue's\n")
}
