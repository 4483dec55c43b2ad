package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	testFiles  = 10_000
	testGoalMS = 1000 // that `belay test` may add to its command's own time
)

// secondTest measures what `belay test` adds to its command after a one-line edit, with and without a large need.
func secondTest(b *bench) (missed error) {
	out := newTable("What belay test adds to its command after a one-line edit, among 10,000 files",
		"files in needs", "first ms", "median ms", "slowest ms", "goal")
	for _, needed := range []int{0, 10_000} {
		p, err := b.guardedTree(needed)
		if err != nil {
			return err
		}
		first, err := p.editAndTest(0)
		if err != nil {
			return err
		}

		var added []time.Duration
		var slowest time.Duration
		for run := range min(b.runs, 10) {
			took, err := p.editAndTest(run + 1)
			if err != nil {
				return err
			}
			added = append(added, took)
			slowest = max(slowest, took)
		}

		fmt.Fprintf(out, "%d\t%d\t%.0f\t", needed, first.Milliseconds(), median(added))
		fmt.Fprintf(out, "%d\t%d\t\n", slowest.Milliseconds(), testGoalMS)
		if median(added) > testGoalMS {
			missed = errors.Join(missed, fmt.Errorf("with %d files in needs, belay test misses its goal", needed))
		}
	}
	return errors.Join(missed, out.Flush())
}

// guardedTree returns a project whose guard prints its first file, and needs so many ignored ones.
func (b *bench) guardedTree(needed int) (project, error) {
	p, err := b.newProject(fmt.Sprint("guarded-", needed), sqlite)
	if err != nil {
		return p, err
	}

	files := map[string]string{".gitignore": "deps\n"}
	for i := range testFiles {
		files[sourceFile(i)] = fmt.Sprintf("package file%d\n", i)
	}
	for i := range needed {
		files["deps/"+sourceFile(i)] = "package needed\n"
	}
	for path, content := range files {
		if err := p.write(path, content); err != nil {
			return p, err
		}
	}

	guard := fmt.Sprintf("\n[[check]]\nkind = 'guard'\ncommand = ['cat', '%s']\nneeds = ['deps']\n", sourceFile(0))
	if err := p.append(".belay/config.toml", guard); err != nil {
		return p, err
	}
	settle()
	if err := p.commit(); err != nil {
		return p, err
	}
	return p, succeed(p.withEnv("BELAY_AGENT=").belay("trust", "--yes"))
}

// editAndTest adds a line, and returns how much longer `belay test` takes than its command alone.
func (p project) editAndTest(run int) (time.Duration, error) {
	line := fmt.Sprintf("// edit %d.", run)
	if err := p.append(sourceFile(0), line+"\n"); err != nil {
		return 0, err
	}

	alone, err := measure(p.command("cat", sourceFile(0)))
	if err != nil {
		return 0, err
	}
	tested, err := measure(p.belay("test", "--json"))
	if err != nil {
		return 0, err
	}
	if !strings.Contains(tested.said, line) {
		return 0, fmt.Errorf("the guard did not see the edit: %s", tested.said)
	}
	return tested.wall - alone.wall, nil
}
