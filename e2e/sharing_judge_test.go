package e2e

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// requireFile commits a check that every change must leave a file in the tree.
func (p project) requireFile(path string) {
	const config = ".belay/config.toml"
	p.write(config, p.read(config)+"\n[[check]]\nkind = \"file_exists\"\npaths = [\""+path+"\"]\n")
	p.commit()
}

func TestAChangeMayRestOnWorkThatNobodyIsAt(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.requireFile("needed.txt")
	p.allowed(blue.runs("echo blue > needed.txt"))
	p.allowed(red.edits("a.txt", "one", "1"))

	// Blue's file hides the fault in the worktree.
	p.says(red.on("Stop", nil).refusal, "needed.txt")
	refused := red.run("finish", "Count")
	p.want(fault.Refused.Exit(), refused)
	p.says(refused.raw, "left out: needed.txt ("+blue.name(), "--unsealed")

	name := blue.name()
	blue.on("SessionEnd", nil)
	p.allowed(red.edits("a.txt", "two", "2"))
	p.quiet(red.on("Stop", nil))
	p.says(red.ok("finish", "Count").raw, "only with the uncommitted work of "+name)
}

func TestAChangeMayRestOnAPersonsLineInItsFile(t *testing.T) {
	p, red, _ := twoAgents(t)
	const config = ".belay/config.toml"
	p.write(
		config,
		p.read(config)+"\n[[check]]\nkind = \"regex_present\"\npaths = [\"a.txt\"]\npattern = \"licence\"\n",
	)
	p.commit()
	p.write("a.txt", "licence\n"+p.read("a.txt"))
	p.allowed(red.edits("a.txt", "three", "3"))

	p.quiet(red.on("Stop", nil))
	p.says(red.ok("finish", "Count").raw, "only with the uncommitted work of a person")
}

func TestACommitNamesTheTaskThatWasJustCompleted(t *testing.T) {
	p, red, _ := twoAgents(t)
	task := p.ok("task", "add", "Count").Data.ID
	red.ok("start", "--next")
	p.allowed(red.edits("a.txt", "one", "1"))
	red.ok("finish", "--done", "Counted")

	red.ok("commit", "-m", "Count")
	p.says(p.git("log", "-1"), "Belay-Task: "+task[:8])

	p.allowed(red.edits("b.txt", "one", "1"))
	red.ok("commit", "-m", "Something else")
	if message := p.git("log", "-1"); strings.Contains(message, "Belay-Task") {
		t.Errorf("later work still names the task:\n%s", message)
	}
}
