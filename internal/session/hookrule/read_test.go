package hookrule

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness"
)

func numbered(from, to int) string {
	var b strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&b, "line %04d\n", n) // ten bytes
	}
	return b.String()
}

func TestAWholeWriteOverLinesNeverSeen(t *testing.T) {
	all, start := numbered(1, 3000), numbered(1, 2000)
	cat := func(path string, cut harness.Cut) harness.Tool {
		tool := shellTool("cat " + path)
		tool.Cut = cut
		return tool
	}
	readStart := func(s scene, path string) { s.red.look(readTool(path, 1, 2000)) }

	// Each case has a committed file of its own.
	tests := []struct {
		name  string
		story func(s scene, path string)
		write string
		want  string
	}{
		{"never read", func(scene, string) {}, "new\n", "has 3000 lines, and you never saw lines 1-3000"},
		{"the start read", readStart, start, "never saw lines 2001-3000; this would drop 1000 of those"},
		{"the rest is kept", readStart, "new\n" + numbered(2001, 3000), ""},
		{"the rest is moved up", readStart, numbered(2001, 3000) + start, ""},
		{"read in pieces", func(s scene, path string) {
			readStart(s, path)
			s.red.look(shellTool("sed -n 2001,2500p " + path + "; tail -n 500 " + path))
		}, "new\n", ""},
		{"pieces with a hole", func(s scene, path string) {
			readStart(s, path)
			s.red.look(readTool(path, 2101, 4100))
		}, "new\n", "never saw lines 2001-2100;"},
		{"its own edit moves the lines", func(s scene, path string) {
			readStart(s, path)
			s.red.edit(path, "line 0001\n", "one\ntwo\n")
		}, start, "never saw lines 2002-3001;"},
		{"the tool stops early", func(s scene, path string) {
			s.red.hook(harness.BeforeTool, readTool(path, 1, 2000))
			s.red.hook(harness.AfterTool, readTool(path, 1, 800))
		}, start, "never saw lines 801-3000;"},
		{"output without its middle", func(s scene, path string) {
			s.red.look(cat(path, harness.Cut{Bytes: 20000, Head: 1000, Tail: 2000}))
		}, start, "never saw lines 101-2800;"},
		{"output with too many lines", func(s scene, path string) {
			s.red.look(cat(path, harness.Cut{Bytes: 50000, Lines: 2000, Tail: 50000}))
		}, "new\n", "never saw lines 1-1000;"},
		{"output that fits", func(s scene, path string) {
			s.red.look(cat(path, harness.Cut{Bytes: 30000, Head: 2000}))
		}, "new\n", ""},
	}
	pathOf := func(i int) string { return fmt.Sprintf("file%d.txt", i) }
	files := map[string]string{"made.go": "// Code generated. DO NOT EDIT.\n" + all, "yarn.lock": all}
	for i := range tests {
		files[pathOf(i)] = all
	}
	ws := newRepo(t, files)

	for i, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, ws)
			tt.story(s, pathOf(i))

			write := writeTool(pathOf(i), tt.write)
			if tt.want != "" {
				requireSays(t, "the first hook", s.red.ask(write), tt.want)
			}
			requireSays(t, "the last hook", s.red.ask(write))
		})
	}

	s := newScene(t, ws)
	requireSays(t, "a generated file", s.red.ask(writeTool("made.go", "new\n")))
	requireSays(t, "a lock file", s.red.ask(writeTool("yarn.lock", "new\n")))
	requireSays(t, "a program's output", s.blue.ask(shellTool("make > file0.txt")))
	requireSays(t, "a here-document", s.blue.ask(shellTool("cat > file0.txt <<E\nnew\nE")), "never saw")

	s.red.subagent().write("own.txt", all)
	s.red.use(shellTool("git commit own.txt"), func() {
		s.git("add", "own.txt")
		s.git("commit", "--quiet", "--message=Add", "own.txt")
	})
	requireSays(t, "its subagent's committed file", s.red.ask(writeTool("own.txt", "new\n")))
}
