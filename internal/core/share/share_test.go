package share

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/shell"
)

const abc = "a\nb\nc\n"

func function(name, body string) string { return "\nfunc " + name + "() {\n\t" + body + "\n}\n" }

func TestEachGetsItsOwnLines(t *testing.T) {
	const start = "package p\n"
	const marked = "@Test\nvoid old() {}\n"

	// In each story red and blue work on the file f, with the case's ending.
	tests := []struct {
		name, ending, head string
		story              func(s scene, f string)
		red, blue          string
	}{
		{"neighbouring lines", "", abc, func(s scene, f string) {
			s.edit("red", f, "a", "A1")
			s.edit("blue", f, "b", "B1\nB2")
		}, "A1\nb\nc\n", "a\nB1\nB2\nc\n"},
		{"a line above another's replacement", "", abc, func(s scene, f string) {
			s.edit("red", f, "b", "R")
			s.edit("blue", f, "R", "B\nR")
		}, "a\nR\nc\n", "a\nB\nb\nc\n"},
		{"deletions side by side", "", "a\n\nb\nc\n", func(s scene, f string) {
			s.edit("red", f, "\n\n", "\n")
			s.edit("blue", f, "b\n", "")
		}, abc, "a\n\nc\n"},
		{"the same line replaced in two places", "", "x\na\nx\n", func(s scene, f string) {
			s.edit("red", f, "x", "R")
			s.edit("blue", f, "x", "B")
		}, "R\na\nx\n", "x\na\nB\n"},
		{"all of a replacement is rewritten", "", abc, func(s scene, f string) {
			s.edit("red", f, "b", "R")
			s.edit("blue", f, "R", "B")
		}, "nothing", "a\nB\nc\n"},
		{"a part of a block is rewritten", "", abc, func(s scene, f string) {
			s.edit("red", f, "b", "R1\nR2\nR3")
			s.edit("blue", f, "R2", "B")
			s.edit("blue", f, "B", "B again")
		}, "tangled with blue", "tangled with red"},
		{"an edit that was taken back", "", abc, func(s scene, f string) {
			s.edit("red", f, "b", "R")
			s.edit("blue", f, "c", "B")
			s.edit("red", f, "R", "b")
		}, "nothing", "a\nb\nB\n"},
		{"functions one after another", ".go", start, func(s scene, f string) {
			s.write("red", f, start+function("r", "return"))
			s.write("blue", f, s.read(f)+function("b", "return"))
		}, start + function("r", "return"), start + function("b", "return")},
		{"a function in the place of a deleted one", ".go", start + function("old", "return"), func(s scene, f string) {
			s.write("red", f, start)
			s.write("blue", f, start+function("b", "println()"))
		}, start, start + function("b", "println()") + function("old", "return")},
		{"blocks that begin alike", "", marked, func(s scene, f string) {
			s.write("red", f, "@Test\nvoid r() {}\n\n"+marked)
			s.write("blue", f, "@Test\nvoid b() {}\n\n"+s.read(f))
		}, "@Test\nvoid r() {}\n\n" + marked, "@Test\nvoid b() {}\n\n" + marked},
		{"a statement in another's new function", ".py", "def a():\n    pass\n", func(s scene, f string) {
			s.write("red", f, s.read(f)+"def r():\n    one()\n")
			s.write("blue", f, s.read(f)+"    two()\n")
		}, "def a():\n    pass\ndef r():\n    one()\n", "tangled with red"},
		{"a statement under another's new signature", ".py", "def a():\n    pass\n", func(s scene, f string) {
			s.edit("red", f, "a()", "a(x)")
			s.write("blue", f, s.read(f)+"    two()\n")
		}, "def a(x):\n    pass\n", "def a():\n    pass\n    two()\n"},
		{"an import in another's brackets", ".go", start + "import \"os\"\n", func(s scene, f string) {
			s.write("red", f, start+"import (\n\t\"io\"\n\t\"os\"\n)\n")
			s.edit("blue", f, ")", "\t\"sort\"\n)")
		}, start + "import (\n\t\"io\"\n\t\"os\"\n)\n", "tangled with red"},
		{"another's half-written line", ".go", start, func(s scene, f string) {
			s.write("blue", f, start+"func b( {\n")
			s.write("red", f, s.read(f)+function("r", "return"))
		}, start + function("r", "return"), start + "func b( {\n"},
		{"no final newline", "", "a\nb", func(s scene, f string) {
			s.edit("red", f, "a", "R")
			s.edit("blue", f, "b", "b\nB")
		}, "R\nb", "a\nb\nB"},
		{"CRLF", "", "a\r\nb\r\n", func(s scene, f string) {
			s.edit("red", f, "a", "R")
			s.edit("blue", f, "b", "B")
		}, "R\r\nb\r\n", "a\r\nB\r\n"},
		{"another changed the line endings", "", "a\r\nb\r\n", func(s scene, f string) {
			s.edit("red", f, "a\r\n", "")
			s.write("blue", f, "b\n")
		}, "b\r\n", "a\r\nb\n"},
		{"an empty file", "", "", func(s scene, f string) {
			s.write("red", f, "R\n")
			s.write("blue", f, "R\nB\n")
		}, "R\n", "B\n"},
		{"a person's line", "", abc, func(s scene, f string) {
			s.save(f, "a\nb\n")
			s.edit("red", f, "b", "R")
		}, "a\nR\nc\n", "nothing"},
		{"a script's line", "", abc, func(s scene, f string) {
			s.edit("red", f, "a", "R")
			s.run("blue", shell.Anything, func() { s.save(f, "R\nb\n") })
		}, "R\nb\nc\n", "a\nb\n"},
		{"a script deletes the file", "", abc, func(s scene, f string) {
			s.run("blue", shell.Anything, func() { s.must(os.Remove(s.ws.Repo.Path(f))) })
		}, "nothing", "deleted"},
		{"another's mode", "", abc, func(s scene, f string) {
			s.edit("red", f, "a", "R")
			s.run("blue", shell.Anything, func() { s.must(os.Chmod(s.ws.Repo.Path(f), 0o755)) })
		}, "R\nb\nc\n", "executable " + abc},
		{"binary", "", "\x00a", func(s scene, f string) {
			s.write("red", f, "\x00r")
			s.write("blue", f, "\x00b")
		}, "nothing", "\x00b"},
		{"another's formatter", "", "one(a)\ntwo(b)\nthree(c)\n", func(s scene, f string) {
			s.edit("red", f, "two(b)", "red(r)")
			s.run("blue", shell.Format, func() { s.save(f, "one( a )\nred( r )\nthree( c )\n") })
		}, "one( a )\nred( r )\nthree( c )\n", "one( a )\ntwo(b)\nthree( c )\n"},
		{"lost and restored by another", "", abc, func(s scene, f string) {
			s.edit("red", f, "b", "Red's")
			s.run("blue", shell.Anything, func() { s.git("checkout", "--quiet", f) })
			s.run("blue", shell.Anything, func() { s.save(f, "a\nRed's\nc\n") })
		}, "a\nRed's\nc\n", "nothing"},
		{"committed in part, and reset", "", abc, func(s scene, f string) {
			s.edit("red", f, "a", "R")
			s.edit("blue", f, "c", "B")
			s.commit("red")
			s.share(Claim{})
			s.git("reset", "--quiet", "HEAD~")
		}, "R\nb\nc\n", "a\nb\nB\n"},
	}

	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := "f" + tt.ending
			s := newScene(t, map[string]string{f: tt.head})
			tt.story(s, f)

			for name, want := range map[string]string{"red": tt.red, "blue": tt.blue} {
				if got := s.outcome(Claim{Agent: agent(name)}, f); got != want {
					t.Errorf("%s gets %q, want %q", name, got, want)
				}
			}
		})
	}
}

func TestWhatAClaimTakes(t *testing.T) {
	s := newScene(t, map[string]string{"shared": abc, "other": abc, ".gitignore": ".env\n"})
	s.save(".env", "KEY=1\n")
	s.edit("red", "shared", "a", "R")
	s.edit("blue", "shared", "b", "B")
	s.save("shared", "R\nB\nP\n")
	s.edit("red", "other", "a", "R")
	s.write("blue", "new", "B\n")
	s.edit("red", "new", "B\n", "B\nR\n")
	s.run("red", shell.Build, func() {
		s.save("__pycache__/a.pyc", "\x00")
		s.save("program", "\x00")
		s.must(os.Chmod(s.ws.Repo.Path("program"), 0o755))
	})
	s.run("red", shell.Anything, func() { s.save("env.txt", s.read(".env")) })

	red := agent("red")
	tests := []struct {
		name       string
		claim      Claim
		path, want string
	}{
		{"its own", Claim{Agent: red}, "shared", "R\nb\nc\n"},
		{"with another", Claim{Agent: red, With: []timeline.Agent{agent("blue")}}, "shared", "R\nB\nc\n"},
		{"a named file's unknown lines", Claim{Agent: red, Paths: []string{"shared"}}, "shared", "R\nb\nP\n"},
		{"only the named files", Claim{Agent: red, Paths: []string{"shared"}}, "other", "nothing"},
		{"all unknown lines", Claim{Agent: agent("green"), Unknown: true}, "shared", "a\nb\nP\n"},
		{"a person", Claim{Agent: timeline.Agent{ID: "p", Person: true}}, "shared", "a\nb\nP\n"},
		{"a line in another's new file", Claim{Agent: red}, "new", "tangled with blue"},
		{"a cache", Claim{Agent: red, Paths: []string{"."}}, "__pycache__/a.pyc", "nothing"},
		{"a program", Claim{Agent: red}, "program", "nothing"},
		{"a program by its name", Claim{Agent: red, Paths: []string{"program"}}, "program", "executable \x00"},
		{"a local file", Claim{Agent: red, Paths: []string{".env"}}, ".env", "nothing"},
		{"a copy of a local file", Claim{Agent: red}, "env.txt", "nothing"},
	}
	for _, tt := range tests {
		if got := s.outcome(tt.claim, tt.path); got != tt.want {
			t.Errorf("%s: %s is %q, want %q", tt.name, tt.path, got, tt.want)
		}
	}
}

func TestGitsLineEndingsAreKept(t *testing.T) {
	s := newScene(t, map[string]string{".gitattributes": "f text eol=crlf\n", "f": "a\r\nb\r\nc\r\n"})
	s.edit("red", "f", "a", "R")
	s.edit("blue", "f", "c", "B")

	share := s.share(Claim{Agent: agent("red")})
	got, err := share.Read(t.Context(), share.Files[0])
	s.must(err)
	if want := tree.NewFile([]byte("R\r\nb\r\nc\r\n"), got.Mode); got.SHA256 != want.SHA256 {
		t.Errorf("red gets %s", strings.ReplaceAll(string(got.Data), "\r", `\r`))
	}
}
