//go:build harness

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestHarnessesEachCommitTheirOwnLines(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("init", "claude", "codex")
	p.write("lib.sh", "double() { echo TODO; }\n\n\ntriple() { echo TODO; }\n")
	p.write("test.sh", "set -e\n. ./lib.sh\nfor t in *_test.sh; do . ./$t; done\n")
	p.commit()
	lib := p.path("lib.sh")

	// Codex is half done, and breaks the tree's tests, when Claude Code commits. Then it finishes.
	var first session
	second := codexCLI.run(p,
		codexCLI.edit(lib, "triple() { echo TODO; }", "triple() { echo $(($1 * 4)); }"),
		codexCLI.write(p.path("triple_test.sh"), "test $(triple 2) = 6\n"),
		codexCLI.edit(lib, "triple() { echo $(($1 * 4)); }", "triple() { echo $(($1 * 3)); }").after(func() {
			first = claudeCode.run(p,
				claudeCode.read(lib),
				claudeCode.edit(lib, "double() { echo TODO; }", "double() { echo $(($1 * 2)); }"),
				claudeCode.write(p.path("double_test.sh"), "test $(double 2) = 4\n"),
				claudeCode.shell("git add -A && git commit -m Double"),
				claudeCode.shell("belay commit -m Double"),
				move{},
			)
			p.sh("! sh test.sh")
		}),
		codexCLI.shell("belay commit -m Triple"),
		move{},
	)
	first.learnt(4, "lib.sh: holds uncommitted work of codex-")
	first.learnt(4, "Run `belay commit -m MESSAGE` instead")
	first.learnt(5, "Committed your lines in 2 files")
	second.learnt(4, "Committed your lines in 2 files")

	for commit, want := range map[string][]string{
		"HEAD~": {"Double", "Belay-Author: claude-", "double_test.sh"},
		"HEAD":  {"Triple", "Belay-Author: codex-", "triple_test.sh"},
	} {
		p.says(p.git("show", "--name-only", commit), want...)
		p.sh(fmt.Sprintf(`dir=$(mktemp -d) && git archive %s | tar -xC "$dir" && cd "$dir" && sh test.sh`, commit))
	}
	if status := strings.TrimSpace(p.git("status", "--short")); status != "" {
		t.Errorf("the tree is not clean:\n%s", status)
	}
}
