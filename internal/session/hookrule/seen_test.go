package hookrule

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness"
)

func TestWhatCountsAsSeen(t *testing.T) {
	const spaced = "alpha\n\nbravo  \ncharlie\ndelta\necho\n"
	byPerson := []string{"was changed by a person or a program, and you have not seen that", "+foxtrot"}
	byBlue := []string{"was changed by blue, and you have not seen that", "-charlie", "+foxtrot"}

	// Each case has a committed file of its own. Red then writes all of it.
	tests := []struct {
		name  string
		story func(s scene, path string)
		want  []string
	}{
		{"never read, but tiny, and git has all of it", func(scene, string) {}, nil},
		{"tiny, and read in part", func(s scene, path string) {
			s.red.look(readTool(path, 1, 3))
		}, []string{"you never saw lines 4-5"}},
		{"never read, with a person's work", func(s scene, path string) { s.save(path, changed) }, byPerson},
		{"written whole", func(s scene, path string) { s.red.write(path, changed) }, nil},
		{"changed by a person since the read", func(s scene, path string) {
			s.red.read(path)
			s.save(path, changed)
		}, byPerson},
		{"changed by another agent since the read", func(s scene, path string) {
			s.red.read(path)
			s.blue.edit(path, "charlie", "foxtrot")
		}, byBlue},
		{"read after the change", func(s scene, path string) {
			s.save(path, changed)
			s.red.read(path)
		}, nil},
		{"changed during a read whose first hook was killed", func(s scene, path string) {
			s.blue.edit(path, "charlie", "foxtrot")
			s.red.hook(harness.AfterTool, readTool(path, 0, 0))
		}, byBlue},
		{"read with cat", func(s scene, path string) {
			s.save(path, changed)
			s.red.look(shellTool("cat " + path))
		}, nil},
		{"read by another agent", func(s scene, path string) {
			s.save(path, changed)
			s.blue.read(path)
		}, byPerson},
		{"the changed line read again", func(s scene, path string) {
			s.red.read(path)
			s.save(path, changed)
			s.red.look(shellTool("sed -n 3p " + path))
		}, nil},
		{"only other lines read again", func(s scene, path string) {
			s.red.read(path)
			s.save(path, changed)
			s.red.look(shellTool("head -n 2 " + path))
		}, byPerson},
		{"an edit shows nothing of the other lines", func(s scene, path string) {
			s.red.read(path)
			s.blue.edit(path, "charlie", "foxtrot")
			s.red.edit(path, "echo", "golf")
		}, byBlue},
		{"formatted on save", func(s scene, path string) {
			s.red.read(path)
			s.save(path, spaced)
		}, nil},
		{"changed by its own command that names it", func(s scene, path string) {
			s.red.read(path)
			s.red.useOn(shellTool("python fix.py "+path), path, changed)
		}, nil},
		{"changed while its tests ran", func(s scene, path string) {
			s.red.read(path)
			s.red.useOn(shellTool("go test ./..."), path, changed)
		}, byPerson},
	}

	pathOf := func(i int) string { return fmt.Sprintf("file%d.js", i) }
	files := map[string]string{}
	for i := range tests {
		files[pathOf(i)] = committed
	}
	ws := newRepo(t, files)

	for i, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, ws)
			tt.story(s, pathOf(i))

			write := writeTool(pathOf(i), "zulu\n")
			requireSays(t, "the first hook", s.red.ask(write), tt.want...)
			if tt.want != nil {
				requireSays(t, "the hook after the diff", s.red.ask(write))
			}
		})
	}
}

func TestADiffThatIsTooLongMustBeRead(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.txt": committed}))
	s.save("a.txt", strings.Repeat("twenty bytes of work\n", 300))
	write := writeTool("a.txt", changed)

	requireSays(t, "the first hook", s.red.ask(write), "read the whole file first")
	requireSays(t, "the second hook", s.red.ask(write), "read the whole file first")

	s.red.read("a.txt")
	requireSays(t, "the hook after a read", s.red.ask(write))
}

func TestUnseenWorkInIgnoredFiles(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{".gitignore": "*.log\n*.local\n"}))
	for _, path := range []string{"run.log", "keys.local"} {
		s.save(path, committed)
		s.red.read(path)
		s.save(path, changed)
	}

	requireSays(t, "deleting a log", s.red.ask(shellTool("rm run.log")))
	requireSays(t, "sending output to a log", s.red.ask(shellTool("make > run.log")))

	refusal := s.red.ask(writeTool("keys.local", "zulu\n"))
	requireSays(t, "writing a local file", refusal, "read the whole file first")
	if strings.Contains(refusal, "foxtrot") {
		t.Errorf("the refusal shows a local file: %s", refusal)
	}
}
