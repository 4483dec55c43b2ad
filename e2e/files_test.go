package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

type change struct {
	Intent string `json:"intent,omitempty"`
	Files  []file `json:"files"`
}

type file struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Edits   []edit `json:"edits,omitempty"`
	Delete  bool   `json:"delete,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Base    string `json:"base,omitempty"`
}

type edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (p project) apply(files ...file) reply {
	p.t.Helper()
	return p.call(change{Intent: "Test", Files: files}, "change", "apply")
}

func (p project) write(path, content string) {
	p.t.Helper()
	name := filepath.Join(p.dir, path)
	check(p.t, os.MkdirAll(filepath.Dir(name), 0o777))
	check(p.t, os.WriteFile(name, []byte(content), 0o644))
}

func (p project) read(path string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.dir, path))
	check(p.t, err)
	return string(data)
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) holds(path, want string) {
	p.t.Helper()
	if got := p.read(path); got != want {
		p.t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func (p project) commit() {
	p.t.Helper()
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "Work")
}

// snapshot describes every file and folder of the worktree, with bytes and modes.
func (p project) snapshot() string {
	p.t.Helper()
	var b strings.Builder
	check(p.t, filepath.Walk(p.dir, func(name string, info os.FileInfo, err error) error {
		path := strings.TrimPrefix(name, p.dir)
		switch {
		case err != nil:
		case info.IsDir() && (path == "/.git" || path == "/.belay"):
			return filepath.SkipDir
		case info.IsDir():
			fmt.Fprintln(&b, path+"/")
		case path != "/.git":
			fmt.Fprintf(&b, "%s %o %q\n", path, info.Mode(), p.read(path))
		}
		return err
	}))
	return b.String()
}

func sum(content string) string { return fsx.Sum([]byte(content)) }

func (p project) inHome(file string) string {
	data, _ := os.ReadFile(filepath.Join(p.home, file)) // a missing one is empty
	return string(data)
}

func applyArgs(files ...file) []string {
	return []string{"change", "apply", "--files", string(encode(files))}
}
