package capture

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestWhereTheRulesOfAFileApply(t *testing.T) {
	const cursor = ".cursor/rules/a.mdc"
	for _, c := range []struct{ file, front, want string }{
		{cursor, "globs: *.sql\nalwaysApply: false", "**/*.sql"},
		{cursor, `globs: ["*.sql", "db/**"]`, "**/*.sql db/**"},
		{cursor, "globs: [\r\n  \"*.[ch]\",\r\n  \"gen/\"]\r", "**/*.[ch] **/gen/**"},
		{cursor, "globs: *.{ts,tsx}, !*.d.ts # the front end", "**/*.{ts,tsx}"},
		{cursor, "globs: *.sql\nalwaysApply: true", ""},
		{cursor, "globs: **/*", ""},
		{cursor, "description: Releases\nglobs:", "on request"},
		{cursor, "", ""},
		{"api/" + cursor, "globs: *.sql,api/db/*", "api/**/*.sql api/db/*"},
		{"api/" + cursor, "alwaysApply: true", "api"},
		{".claude/rules/db/a.md", "paths:\n  - \"src/**/*.ts\"\n  - '*.md'", "src/**/*.ts *.md"},
		{".claude/rules/a.md", "description: All", ""},
		{".github/instructions/a.instructions.md", `applyTo: "**/*.py,docs/*"`, "**/*.py docs/*"},
		{".windsurf/rules/a.md", "trigger: glob\nglobs: *.go", "**/*.go"},
		{".windsurf/rules/a.md", "trigger: manual", "on request"},
		{".clinerules/a.md", "paths: [src/**]", "src/**"},
		{"AGENTS.md", "", ""},
		{".github/copilot-instructions.md", "", ""},
		{"api/.claude/CLAUDE.md", "", "api"},
	} {
		content := "- Use lower case for keywords\n"
		if c.front != "" {
			content = "---\n" + c.front + "\n---\n" + content
		}
		file, ok := ruleFileAt(c.file)
		front, markdown := cutFrontMatter(content)

		where := file.scopeBy(front)
		got := strings.Join(where.paths, " ")
		if where.onRequest {
			got = "on request"
		}
		if !ok || got != c.want || len(rulesIn(markdown)) != 1 {
			t.Errorf("%s with %q: got %q and the rules %q, want %q", c.file, c.front, got, rulesIn(markdown), c.want)
		}
	}
}

func TestARuleInTwoFilesAppliesWhereEitherDoes(t *testing.T) {
	ws := wstest.New(t)
	files := []string{"api/AGENTS.md", "web/AGENTS.md"}
	for _, file := range files {
		wstest.WriteFile(t, ws, file, "- Run the linter before each commit\n")
	}

	got := ""
	for _, v := range fromInstructionFiles(ws.Repo, files)[0].values {
		if v.Field == record.Paths {
			got = strings.Join(v.Values, " ")
		}
	}
	if got != "api web" {
		t.Errorf("its paths are %q", got)
	}
}

func FuzzScope(f *testing.F) {
	f.Add("---\nglobs: [\"../*.{a,b}\", /x]\n---\n")

	f.Fuzz(func(t *testing.T, content string) {
		file, _ := ruleFileAt(".cursor/rules/a.mdc")
		front, _ := cutFrontMatter(content)
		for _, pattern := range file.scopeBy(front).paths {
			if strings.HasPrefix(pattern, "../") || strings.HasPrefix(pattern, "/") {
				t.Errorf("%q is outside the worktree", pattern)
			}
		}
	})
}
