package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// newTeam returns clones of one project that share a bare remote, each used by an agent of its name.
func newTeam(t *testing.T, names ...string) (clones []project) {
	t.Helper()
	skipOnServer(t)
	t.Parallel()
	return newProject(t).clones(names...)
}

func (p project) clones(names ...string) (clones []project) {
	p.t.Helper()
	p.write("a.txt", "one\n")
	p.commit()
	p.git("clone", "--quiet", "--bare", ".", p.origin())
	for _, name := range names {
		clones = append(clones, p.clone(name))
	}
	return clones
}

func (p project) origin() string { return filepath.Join(p.home, "origin.git") }

func (p project) clone(name string) project {
	p.t.Helper()
	p.git("clone", "--quiet", "--no-local", p.origin(), filepath.Join(p.home, name))
	p.dir = filepath.Join(p.home, name)
	p.ok("init", "none")
	return p.as(name)
}

func (p project) person() project { return p.with("BELAY_AGENT=") }

func (p project) digest() string { return p.ok("doctor").Data.StateDigest }

func syncAll(clones ...project) {
	for _, c := range slices.Concat(clones, clones[:len(clones)-1]) {
		c.ok("sync")
	}
}

// plant adds a file to the remote's log, as another program might.
func (p project) plant(path, content string) {
	p.t.Helper()
	p.write("../planted", content)
	p.sh(`export GIT_DIR=../origin.git GIT_INDEX_FILE=../planted.index; git read-tree refs/belay/log &&
		git update-index --add --cacheinfo 100644,$(git hash-object -w ../planted),` + path + ` &&
		git update-ref refs/belay/log $(git commit-tree -p refs/belay/log -m Planted $(git write-tree))`)
}

func segment(content string) string { return "ops/" + sum(content)[:2] + "/" + sum(content) + ".jsonl" }

// reachable returns the bytes of every object that a repository's refs and reflogs reach.
func (p project) reachable(repo string) string {
	const script = "cd %q && git rev-list --all --reflog --objects --no-object-names | git cat-file --batch"
	return p.sh(fmt.Sprintf(script, repo))
}

func (p project) lacksInFiles(dir, secret string) {
	p.t.Helper()
	check(p.t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); err == nil && bytes.Contains(data, []byte(secret)) {
			p.t.Errorf("%s holds the secret", name)
		}
		return nil // a server's files come and go
	}))
}
