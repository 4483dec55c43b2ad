package hookrule

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

const library = "package lib\n\n// Sum adds.\nfunc Sum(a int) int {\n\treturn a + 1\n}\n\n" +
	"func Other() string {\n\treturn \"other\"\n}\n"

var renamed = strings.Replace(library, "func Sum", "func Add", 1)

func (s scene) remove(path string) {
	if err := os.Remove(s.ws.Repo.Path(path)); err != nil {
		s.t.Fatal(err)
	}
}

func TestWhatAReaderHearsOfItsDefinitions(t *testing.T) {
	const rename = "`func Sum(a int) int` is now `func Add(a int) int`"
	byBlue := []string{"changed by blue: " + rename}
	sibling := func(path string) string { return strings.Replace(path, "lib.go", "more.go", 1) }

	// Each case has a package of its own, which red has read. The story returns what red is told in it.
	tests := []struct {
		name  string
		story func(s scene, path string) string
		want  []string
	}{
		{"another's edit", func(s scene, path string) string {
			return s.blue.edit(path, "func Sum", "func Add")
		}, byBlue},
		{"another's script", func(s scene, path string) string {
			return s.blue.useOn(shellTool("python fix.py"), path, renamed)
		}, byBlue},
		{"a person", func(s scene, path string) string {
			s.save(path, renamed)
			return ""
		}, []string{"by a person: " + rename}},
		{"a deletion", func(s scene, path string) string {
			s.blue.read(path)
			return s.blue.use(shellTool("rm "+path), func() { s.remove(path) })
		}, []string{"by blue: `func Sum(a int) int` is gone; `func Other() string` is gone"}},
		{"an edit that is committed", func(s scene, path string) string {
			s.blue.edit(path, "func Sum", "func Add")
			return s.blue.use(shellTool("git commit"), func() { s.git("commit", "--quiet", "--message=Rename", path) })
		}, byBlue},
		{"a body and a comment", func(s scene, path string) string {
			s.blue.edit(path, "a + 1", "a + 2")
			return s.blue.edit(path, "adds", "counts")
		}, nil},
		{"its own edit and its subagent's", func(s scene, path string) string {
			s.red.subagent().edit(path, "Other", "Another")
			return s.red.edit(path, "func Sum", "func Add")
		}, nil},
		{"its own edit after another's", func(s scene, path string) string {
			s.blue.edit(path, "a + 1", "a + 2")
			return s.red.edit(path, "func Sum", "func Add")
		}, nil},
		{"another's edit before its own", func(s scene, path string) string {
			s.blue.edit(path, "func Sum", "func Add")
			return s.red.edit(path, "Other", "Another")
		}, []string{byBlue[0] + "."}},
		{"read since", func(s scene, path string) string {
			s.blue.edit(path, "func Sum", "func Add")
			return s.red.read(path)
		}, nil},
		{"other lines read since", func(s scene, path string) string {
			s.blue.edit(path, "func Sum", "func Add")
			return s.red.look(readTool(path, 8, 10))
		}, byBlue},
		{"half written, and then whole", func(s scene, path string) string {
			s.save(path, library[:30])
			requireSays(s.t, "the hook in between", s.red.hear())
			s.save(path, renamed)
			return ""
		}, []string{rename + "."}},
		{"moved in the package", func(s scene, path string) string {
			s.blue.write(sibling(path), library)
			s.blue.read(path)
			return s.blue.write(path, "package lib\n")
		}, nil},
		{"moved and changed", func(s scene, path string) string {
			s.blue.write(sibling(path), strings.Replace(library, "a int", "a, b int", 1))
			s.blue.read(path)
			return s.blue.write(path, "package lib\n")
		}, []string{"is now `func Sum(a, b int) int` in ", "more.go."}},
	}
	pathOf := func(i int) string { return fmt.Sprintf("p%d/lib.go", i) }
	files := map[string]string{}
	for i := range tests {
		files[pathOf(i)] = library
	}
	ws := newRepo(t, files)

	for i, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, ws)
			path := pathOf(i)
			s.red.read(path)

			said := tt.story(s, path) + s.red.hear()
			requireSays(t, "the next hook", said, tt.want...)
			requireSays(t, "the hook after that", s.red.hear())
		})
	}
}

func TestAPartOfAFileIsARead(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"lib.go": library, "unread/lib.go": library}))
	s.red.look(shellTool("sed -n 1,5p lib.go"))
	s.blue.edit("unread/lib.go", "Other", "Another")
	s.blue.edit("lib.go", "Other", "Another")
	s.blue.edit("lib.go", "func Sum", "func Add")

	const want = "Belay: since you read lib.go, it was changed by blue: " +
		"`func Other() string` is now `func Another() string`."
	if got := s.red.look(shellTool("sed -n 1,5p lib.go")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMovesAndNamesakes(t *testing.T) {
	if !symbols.CanParse("python") {
		t.Skip("this build lacks cgo")
	}
	const (
		run   = "def run():\n    return 1\n"
		class = "class Cart:\n    def add(self):\n        pass\n"
		empty = "    def empty(self):\n        pass\n"
	)
	s := newScene(t, newRepo(t, map[string]string{"a b/ü.py": run + class + empty, "a b/main.py": run}))
	s.red.read("a b/ü.py")
	s.red.edit("a b/main.py", "1", "2")
	s.blue.write("a b/cart.py", class)
	s.blue.read("a b/ü.py")
	s.blue.write("a b/ü.py", "# nothing\n")
	requireSays(t, "a move", s.red.hear(), "blue: `def run()` is gone; `def empty(self)` in Cart is gone.")

	s.red.read("a b/cart.py")
	s.blue.edit("a b/cart.py", "Cart", "Basket")
	requireSays(t, "a class's rename", s.red.hear(), "blue: `class Cart` is now `class Basket`.")

	s.blue.use(shellTool("mv 'a b/cart.py' cart.py"), func() {
		s.remove("a b/cart.py")
		s.save("cart.py", strings.Replace(class, "Cart", "Basket", 1))
	})
	requireSays(t, "a move to another folder", s.red.hear(), "is now `class Basket` in cart.py.")
}

func TestDefinitionsThatComeWithHEAD(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"lib.go": library}))
	s.git("checkout", "--quiet", "-b", "theirs")
	s.save("lib.go", renamed)
	s.git("commit", "--quiet", "--all", "--message=Rename")
	s.git("checkout", "--quiet", "-")
	run := func(args ...string) string {
		return s.red.use(shellTool("git "+strings.Join(args, " ")), func() { s.git(args...) })
	}

	s.red.read("lib.go")
	requireSays(t, "its own checkout", run("checkout", "theirs"))
	requireSays(t, "its way back", run("checkout", "-"))
	requireSays(t, "a pull", run("pull", "--ff-only", ".", "theirs"), " in the commit ", "is now `func Add(")
}

func TestManyChangesFitTheAnswer(t *testing.T) {
	source := func(parameters string) string {
		text := "package lib\n"
		for i := range 200 {
			text += fmt.Sprintf("func F%d(%s) {}\n", i, parameters)
		}
		return text
	}
	files := map[string]string{}
	for i := range 12 {
		files[fmt.Sprintf("p%02d/lib.go", i)] = source("")
	}
	s := newScene(t, newRepo(t, files))
	s.red.look(shellTool("cat p*/lib.go"))
	for path := range files {
		s.save(path, source("a int"))
	}

	said := s.red.hear()
	requireSays(t, "the hook", said, "`func F0()` is now `func F0(a int)`", "more, so read it again", "also changed in")
	if len(said) > answerBudget/3 {
		t.Errorf("it has %d bytes", len(said))
	}
	requireSays(t, "the hook after that", s.red.hear())
}

func TestLocalAndUnhookedReadersHearNothing(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{".gitignore": "*.local.go\n", "lib.go": library}))
	s.save("sub/keys.local.go", library)
	s.red.read("sub/keys.local.go")
	s.save("sub/keys.local.go", renamed)
	requireSays(t, "a local file", s.red.hear())

	unhooked := session{t, wstest.As(s.ws, wstest.Agent("green"))}
	hear := func() string { return strings.Join(Notices(t.Context(), unhooked.ws.Fork(), false), "\n") }
	unhooked.read("lib.go")
	s.save("lib.go", renamed)
	requireSays(t, "what may be its own edit", hear())
	s.blue.edit("lib.go", "Other", "Another")
	requireSays(t, "another's edit", hear(), "by blue: `func Other()")
}

func TestStopAsksAboutNamesThatAreGone(t *testing.T) {
	const caller = "package lib\n\nvar two = Sum(1)\n"
	rename := func(s scene) { s.blue.edit("lib.go", "func Sum", "func Add") }
	want := []string{"use.go:3", "uses `Sum`, which lib.go no longer defines"}

	tests := []struct {
		name  string
		story func(s scene)
		want  []string
	}{
		{"told before, and all committed", func(s scene) {
			s.red.read("lib.go")
			s.red.write("use.go", caller)
			rename(s)
			s.red.hear()
			s.blue.use(shellTool("make commit"), func() {
				s.git("add", ".")
				s.git("commit", "--quiet", "--message=All")
			})
		}, want},
		{"a file that it never read", func(s scene) {
			s.red.write("use.go", caller)
			rename(s)
		}, want},
		{"a person's change just before", func(s scene) {
			s.red.read("lib.go")
			s.red.write("use.go", caller)
			s.save("lib.go", renamed)
		}, want},
		{"a comment, a string and another's line", func(s scene) {
			s.red.read("lib.go")
			s.blue.write("use.go", caller)
			s.red.edit("use.go", "package lib\n", "package lib\n\n// Sum\nvar name = \"Sum\"\n")
			rename(s)
		}, nil},
		{"defined anew", func(s scene) {
			s.red.read("lib.go")
			s.red.write("use.go", caller)
			rename(s)
			s.red.hear()
			s.blue.write("more.go", "package lib\n\nvar Sum = Add\n")
		}, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, newRepo(t, map[string]string{"lib.go": library}))
			tt.story(s)
			requireSays(t, "the stop hook", s.red.stop(), tt.want...)
			requireSays(t, "the second stop hook", s.red.stop())
		})
	}
}
