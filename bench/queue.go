package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	queuedTasks = 30
	queueGoal   = 8 // runs of the guards
)

// mergeQueue counts the guards' runs for tasks that wait together. A new guard makes all that are queued wait for it.
func mergeQueue(b *bench) (missed error) {
	p, err := b.queuedProject()
	if err != nil {
		return err
	}

	out := newTable("Runs of the guards for 30 independent tasks that wait together", "step", "commits", "runs", "goal")
	for i, step := range []struct {
		name, guard string
		commits     int
	}{
		{"the queue, all green", "true", queuedTasks},
		{"the queue, one red", "! grep -qs 17 *.txt", queuedTasks - 1},
	} {
		counter := filepath.Join(b.home, fmt.Sprint("guard-runs-", i))
		if err := p.addGuard(step.guard, counter); err != nil {
			return err
		}
		said, _ := p.belay("dispatch", "run", "--all", "--to", "idle").CombinedOutput() // the commits tell

		commits, err := p.command("git", "rev-list", "--glob=refs/belay/queue", "^HEAD").Output()
		if err != nil {
			return err
		}
		if got := len(strings.Fields(string(commits))); got != step.commits {
			return fmt.Errorf("%s: it has %d commits: %s", step.name, got, said)
		}
		runs, err := os.ReadFile(counter)
		if err != nil {
			return err
		}

		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t\n", step.name, step.commits, len(runs), queueGoal)
		if len(runs) > queueGoal {
			missed = errors.Join(missed, fmt.Errorf("%s misses its goal", step.name))
		}
	}

	counter := filepath.Join(b.home, "guard-runs-1")
	if err := os.Truncate(counter, 0); err != nil {
		return err
	}
	if err := succeed(p.belay("dispatch", "land", "--accept")); err != nil {
		return err
	}
	runs, err := os.ReadFile(counter)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "then landing, which tests each commit\t%d\t%d\tnone\t\n", queuedTasks-1, len(runs))
	return errors.Join(missed, out.Flush())
}

// queuedProject returns a person's project with no guard, whose tasks each add a file and are all in the queue.
func (b *bench) queuedProject() (project, error) {
	p, err := b.newProject("queue", sqlite)
	if err != nil {
		return p, err
	}
	p = p.withEnv("BELAY_AGENT=")

	const workers = `
[[worker]]
name = "adder"
command = ["sh", "-c", "sed -n 's/^> number //p' > $BELAY_TASK.txt"]

[[worker]]
name = "idle"
command = ["false"]
`
	if err := p.append(".belay/config.toml", workers); err != nil {
		return p, err
	}
	if err := p.commit(); err != nil {
		return p, err
	}
	for i := range queuedTasks {
		if err := succeed(
			p.belay("task", "add", fmt.Sprint("Task ", i), "--body", fmt.Sprint("number ", i)),
		); err != nil {
			return p, err
		}
	}
	return p, succeed(
		p.belay("trust", "--yes"),
		p.belay("dispatch", "run", "--all", "--to", "adder", "--parallel", "30"),
	)
}

// addGuard adds one that writes a byte to a file at each run.
func (p project) addGuard(command, counter string) error {
	script := fmt.Sprintf("echo >> '%s'; %s", counter, command)
	guard := fmt.Sprintf(
		"\n[[check]]\nid = %q\nkind = 'guard'\ncommand = ['sh', '-c', %q]\n",
		filepath.Base(counter),
		script,
	)
	if err := p.append(".belay/config.toml", guard); err != nil {
		return err
	}
	if err := p.commit(); err != nil {
		return err
	}
	return succeed(p.belay("trust", "--yes"))
}
