//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

// The databases.
const (
	sqlite      = "sqlite"
	postgres    = "postgres"
	anyDatabase = ""
)

// clone is a place to work in.
type clone struct {
	Name, Dir, Database string
	Env                 []string
	Tasks               []string // those that its agents contend for
}

// world is three clones on one disk, with their remote and their server outside it.
type world struct {
	options
	home   string
	disk   disk
	server *pgtest.Server
	source map[string]string // the tree that all clones start from
	hot    []string          // the few files that all agents edit
	// Only agents' own tools edit these, and their commands destroy those edits.
	fragile []string
	clones  []clone
}

const (
	hotFiles     = 24
	fragileFiles = 3
	tasksPerPool = 4
	anchor       = "\npackage http\n" // occurs once in each hot file
)

// setUp makes the disk, the server, the remote and the clones. Call remove even if it fails.
func (w *world) setUp() (err error) {
	w.Bin, err = filepath.Abs(w.Bin)
	if err != nil {
		return err
	}
	w.home, err = os.MkdirTemp("", "belay-soak-")
	if err != nil {
		return err
	}

	w.disk = disk(filepath.Join(w.home, "disk"))
	if err := w.disk.mount(); err != nil {
		return err
	}
	w.server, err = pgtest.Launch()
	if err != nil {
		return err
	}
	if err := w.publish(); err != nil {
		return err
	}

	for i, database := range []string{sqlite, postgres, postgres} {
		c := w.cloneAt(filepath.Join(string(w.disk), fmt.Sprint("clone-", i+1)), database)
		if err := w.checkOut(c); err != nil {
			return err
		}
		w.clones = append(w.clones, c)
	}
	return w.addTasks()
}

func (w *world) remove() {
	if w.server != nil {
		w.server.Remove()
	}

	// The system clears what stays.
	_ = w.disk.unmount()
	_ = os.RemoveAll(w.home)
}

// cloneAt describes a clone, and makes nothing.
func (w *world) cloneAt(dir, database string) clone {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "GIT_CONFIG_NOSYSTEM=1"}
	if database == postgres {
		env = append(env, "BELAY_DATABASE_URL="+w.server.URL)
	}
	return clone{Name: filepath.Base(dir), Dir: dir, Database: database, Env: env}
}

// publish makes a project of Go's own net/http, and a bare remote of that.
func (w *world) publish() error {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	source := filepath.Join(strings.TrimSpace(string(root)), "src", "net", "http")

	first := w.cloneAt(filepath.Join(w.home, "first"), sqlite)
	if err := os.CopyFS(first.Dir, os.DirFS(source)); err != nil {
		return err
	}
	w.source, err = readTree(first.Dir)
	if err != nil {
		return err
	}
	if err := w.chooseFiles(first.Dir); err != nil {
		return err
	}

	return w.sh(first, `
		git config --global user.name Soak
		git config --global user.email soak@example.com
		git config --global gc.auto 0
		git init -q
		"$0" init none
		git add -A
		git commit -qm Start
		git clone -q --bare . ../origin.git`)
}

// chooseFiles picks the hot files and the fragile ones: small files that have the anchor once.
func (w *world) chooseFiles(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), "*.go")
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return len(w.source[name]) >= 16<<10 || strings.Count(w.source[name], anchor) != 1
	})
	if len(names) <= hotFiles {
		return fmt.Errorf("net/http has only %d files that suit the agents' edits", len(names))
	}

	w.hot = names[:hotFiles]
	w.fragile = names[hotFiles:min(len(names), hotFiles+fragileFiles)]
	return nil
}

// checkOut makes a clone from the remote, and sets Belay up in it.
func (w *world) checkOut(c clone) error {
	if err := os.Mkdir(c.Dir, 0o777); err != nil {
		return err
	}
	return w.sh(c, `git clone -q --no-local "$HOME/origin.git" .; "$0" init none`)
}

// addTasks gives each database tasks of its own, since a claim excludes only within one.
func (w *world) addTasks() error {
	pools := map[string][]string{}
	for i, c := range w.clones {
		for len(pools[c.Database]) < tasksPerPool {
			r := w.belay(c, "task", "add", "Contended in "+c.Database)
			if !r.OK {
				return r.Error
			}
			pools[c.Database] = append(pools[c.Database], r.Data.ID)
		}
		w.clones[i].Tasks = pools[c.Database]
	}
	return nil
}

// sh runs a script in which $0 is belay.
func (w *world) sh(c clone, script string) error {
	out, err := c.command("sh", "-ec", script, filepath.Join(w.Bin, "belay")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("in %s: %w: %s", c.Name, err, out)
	}
	return nil
}

func (w *world) belay(c clone, args ...string) reply {
	return replyOf(c.command(filepath.Join(w.Bin, "belay"), append(args, "--json")...))
}

func (c clone) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	return cmd
}
