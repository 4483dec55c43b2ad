package demo

import (
	"context"
	"path/filepath"
	"regexp"
)

const (
	pricesFile = "prices.py"
	generated  = "def total(items):\n    return sum(item.price for item in items)\n"
	discount   = "\ndef discounted(items):\n    return total(items) * 0.9\n"
	generator  = "cp prices.template prices.py\n"
)

// loseAndRestore shows the main job: agents that never call Belay destroy work, and one command brings it back.
func (s *story) loseAndRestore(ctx context.Context) {
	path := filepath.Join(s.dir, pricesFile)

	s.say("1. Two agents share a scratch repository. Neither calls Belay; only their harness's hooks run.")
	s.run(ctx, "setup", "init", "none")
	s.write(pricesFile, generated)
	s.write("prices.template", generated)
	s.write("regenerate.sh", generator)
	s.execute(ctx, "git", "add", "--all")
	s.execute(ctx, "git", "-c", "user.name=you", "-c", "user.email=you@localhost",
		"commit", "--quiet", "--message=Start")

	s.say("   red adds a function to %s with its edit tool, and has not committed it.", pricesFile)
	s.useTool(ctx, "red", "Write", toolInput{Path: path, Content: generated + discount}, func() {
		s.write(pricesFile, generated+discount)
	})
	s.show("file", s.read(pricesFile))

	s.say("\n2. blue runs `sh regenerate.sh`, which overwrites the file. Both are told.")
	toBlue := s.useTool(ctx, "blue", "Bash", toolInput{Command: "sh regenerate.sh"}, func() {
		// Git finds its own sh, which Windows does not have on PATH.
		s.execute(ctx, "git", "-c", "alias.regenerate=!sh regenerate.sh", "regenerate")
	})
	s.expect(s.read(pricesFile) == generated, "the script left red's function")
	toRed := s.useTool(ctx, "red", "Read", toolInput{Path: path}, func() {})
	step := stepToRestore(toBlue)
	s.expect(step != "" && stepToRestore(toRed) == step, "blue was told %q, and red %q", toBlue, toRed)
	s.show("file", s.read(pricesFile))
	s.show("blue", toBlue)
	s.show("red", toRed)

	s.say("\n3. `belay restore %s` brings it back.", step)
	s.run(ctx, "blue", "restore", step)
	s.expect(s.read(pricesFile) == generated+discount, "red's function is not back")
	s.show("file", s.read(pricesFile))
}

// stepToRestore reads a notice as an agent would: it looks for the command that is suggested.
func stepToRestore(notice string) string {
	found := regexp.MustCompile("`belay restore (\\w+)`").FindStringSubmatch(notice)
	if found == nil {
		return ""
	}
	return found[1]
}
