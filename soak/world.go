//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/pgtest"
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

func newWorld(o options) (w *world, err error) {
	w = &world{options: o}
	if w.Bin, err = filepath.Abs(o.Bin); err != nil {
		return w, err
	}
	if w.home, err = os.MkdirTemp("", "belay-soak-"); err != nil {
		return w, err
	}
	w.disk = disk(filepath.Join(w.home, "disk"))
	if err := w.disk.mount(); err != nil {
		return w, err
	}
	if w.server, err = pgtest.Launch(); err != nil {
		return w, err
	}
	if err := w.publish(); err != nil {
		return w, err
	}
	for i, database := range []string{"sqlite", "postgres", "postgres"} {
		c, err := w.clone(filepath.Join(string(w.disk), fmt.Sprint("clone-", i+1)), database)
		if w.clones = append(w.clones, c); err != nil {
			return w, err
		}
	}
	return w, w.fileTasks()
}

func (w *world) remove() {
	if w.server != nil {
		w.server.Remove()
	}
	_, _ = w.disk.unmount(), os.RemoveAll(w.home) // the system clears what stays
}

func (w *world) at(dir, database string) clone {
	c := clone{Name: filepath.Base(dir), Dir: dir, Database: database, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "GIT_CONFIG_NOSYSTEM=1",
	}}
	if database == "postgres" {
		c.Env = append(c.Env, "BELAY_DATABASE_URL="+w.server.URL)
	}
	return c
}

// publish makes a project of Go's own net/http, and a bare remote of that.
func (w *world) publish() error {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	first := w.at(filepath.Join(w.home, "first"), "sqlite")
	if err = cmp.Or(err, os.CopyFS(first.Dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src", "net", "http")))); err != nil {
		return err
	}
	if w.source, err = readTree(first.Dir); err != nil {
		return err
	}
	names, err := fs.Glob(os.DirFS(first.Dir), "*.go")
	for _, name := range names {
		if text := w.source[name]; len(w.hot) < hotFiles+fragileFiles && len(text) < 16<<10 && strings.Count(text, anchor) == 1 {
			w.hot = append(w.hot, name)
		}
	}
	w.hot, w.fragile = w.hot[:hotFiles], w.hot[hotFiles:]
	return cmp.Or(err, w.sh(first, `git config --global user.name Soak; git config --global user.email soak@example.com; git config --global gc.auto 0
		git init -q; "$0" init none; git add -A; git commit -qm Start; git clone -q --bare . ../origin.git`))
}

func (w *world) clone(dir, database string) (clone, error) {
	c := w.at(dir, database)
	return c, cmp.Or(os.Mkdir(dir, 0o777), w.sh(c, `git clone -q --no-local "$HOME/origin.git" .; "$0" init none`))
}

// fileTasks gives each database tasks of its own, since a claim excludes only within one.
func (w *world) fileTasks() error {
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
	if out, err := c.command("sh", "-ec", script, filepath.Join(w.Bin, "belay")).CombinedOutput(); err != nil {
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

// look lets each clone recover and sync, adds one that has only the remote, and reads what they all hold.
func (w *world) look() (left remains, err error) {
	late, err := w.clone(filepath.Join(w.home, "latecomer"), "sqlite")
	all := append(slices.Clone(w.clones), late)
	for range 2 {
		for _, c := range all {
			if r := w.belay(c, "sync"); !r.OK {
				err = errors.Join(err, fmt.Errorf("the last sync of %s: %w", c.Name, r.Error))
			}
		}
	}
	left = remains{Source: w.source, Fragile: w.fragile}
	for _, c := range all {
		r, readErr := w.read(c)
		if err = errors.Join(err, readErr); readErr == nil { // or all that was not read would pass for lost
			left.Replicas = append(left.Replicas, r)
		}
	}
	return left, err
}

func (w *world) read(c clone) (r replica, err error) {
	name := filepath.Join(w.home, c.Name+".jsonl")
	for _, args := range [][]string{{"export", "jsonl", name}, {"doctor"}} {
		said := w.belay(c, args...)
		if r.Digest = said.Data.StateDigest; !said.OK {
			return r, fmt.Errorf("%s in %s: %w", args[0], c.Name, said.Error)
		}
		for _, check := range said.Data.Checks {
			if !check.OK && check.Name != "hook failures" && check.Name != "claude" { // the faults fail hooks, and no harness is installed
				r.Ailments = append(r.Ailments, check.Name+": "+check.Detail)
			}
		}
	}
	data, err := os.ReadFile(name)
	for line := range strings.Lines(string(data)) {
		r.Records = append(r.Records, record{Line: line})
		err = errors.Join(err, json.Unmarshal([]byte(line), &r.Records[len(r.Records)-1]))
	}
	tree, treeErr := readTree(c.Dir)
	r.Name, r.Tree = c.Name, tree
	restorable, restoreErr := w.restorable(c)
	r.Restorable = restorable
	return r, errors.Join(err, treeErr, restoreErr)
}

func readTree(dir string) (map[string]string, error) {
	tree, files := map[string]string{}, os.DirFS(dir)
	return tree, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" || path == ".belay" {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		tree[path] = string(data)
		return err
	})
}
