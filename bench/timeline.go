package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	dirtyFiles = 50

	// The two hooks around a command, in times one git status.
	writingGoal = 3.0
	readingGoal = 1.0
	watchedGoal = 0.25 // among watchedFiles, with the watcher's own time

	watchedFiles = 100_000

	copiesGoalMB = 20
)

// timeline measures what recording costs: in time beside git's own look at the tree, on disk, and under load.
func timeline(b *bench) error {
	timeErr := looks(b)
	diskErr := copies(b)
	loadErr := manyAgents(b)
	return errors.Join(timeErr, diskErr, loadErr)
}

func sourceFile(i int) string { return fmt.Sprintf("src/pkg%d/file%d.go", i/100, i) }

// tree returns a project with so many committed files, of which some are dirty.
func (b *bench) tree(files int) (project, error) {
	p, err := b.newProject(fmt.Sprint("tree-", files), sqlite)
	if err != nil {
		return p, err
	}

	words := newProse(1)
	for i := range files {
		content := "package other\n"
		if i < dirtyFiles {
			content = words.lines(200)
		}
		if err := p.write(sourceFile(i), content); err != nil {
			return p, err
		}
	}

	settle() // git reads a file again for as long as it is as young as the index
	if err := p.commit(); err != nil {
		return p, err
	}

	for i := range dirtyFiles {
		if err := p.append(sourceFile(i), words.lines(1)); err != nil {
			return p, err
		}
	}
	return p, nil
}

// looks measures the hooks around commands, in a large tree and a larger one.
func looks(b *bench) (missed error) {
	out := newTable("The two hooks around a command, in times the CPU of git status --porcelain",
		"files", "git ms", "may write", "writes a file", "goal", "only reads", "goal")
	row := func(name string, cpu lookTimes, goal float64) {
		status := median(cpu.status)
		watcher := cpu.watcher.Seconds() * 1000
		idle := (median(cpu.idle) + watcher) / status
		writing := (median(cpu.writing) + watcher) / status
		reading := median(cpu.reading) / status
		fmt.Fprintf(out, "%s\t%.1f\t%.2f\t", name, status, idle)
		fmt.Fprintf(out, "%.2f\t%g\t%.2f\t%g\t\n", writing, goal, reading, readingGoal)

		if max(idle, writing) > goal || reading > readingGoal {
			missed = errors.Join(missed, fmt.Errorf("the hooks around a command miss their goal in the row %q", name))
		}
	}

	runs := min(b.runs, 30)
	for _, files := range []int{10_000, watchedFiles} {
		p, err := b.tree(files)
		if err != nil {
			return err
		}
		cpu, err := p.timeLooks(runs)
		if err != nil {
			return err
		}
		row(fmt.Sprint(files), cpu, writingGoal)

		if files == watchedFiles && runtime.GOOS == "linux" {
			cpu, err := p.timeWatchedLooks(runs)
			if err != nil {
				return err
			}
			row(fmt.Sprint(files, ", watched"), cpu, watchedGoal)
		}
		missed = errors.Join(missed, p.hookFailures())
	}
	return errors.Join(missed, out.Flush())
}

// lookTimes are the CPU times of git status, and of the hooks around three kinds of command.
type lookTimes struct {
	status, idle, writing, reading []time.Duration

	watcher time.Duration // the mean for a command that may write
}

// timeWatchedLooks is timeLooks beside a server, once its watcher has walked the tree.
func (p project) timeWatchedLooks(runs int) (cpu lookTimes, err error) {
	server := p.belay("mcp")
	in, err := server.StdinPipe()
	if err != nil {
		return cpu, err
	}
	if err := server.Start(); err != nil {
		return cpu, err
	}
	defer func() { err = errors.Join(err, in.Close(), server.Wait()) }()

	if _, err := p.timeLooks(3); err != nil {
		return cpu, err
	}
	before, err := cpuSoFar(server.Process.Pid)
	if err != nil {
		return cpu, err
	}
	cpu, err = p.timeLooks(runs)
	if err != nil {
		return cpu, err
	}
	after, err := cpuSoFar(server.Process.Pid)
	cpu.watcher = (after - before) / time.Duration(len(cpu.idle)+len(cpu.writing))
	return cpu, err
}

// cpuSoFar reads the time of a running process and of its children, as proc_pid_stat(5) describes it.
func cpuSoFar(pid int) (cpu time.Duration, err error) {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	for _, field := range strings.Fields(string(stat))[13:17] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		cpu += time.Duration(ticks) * tick
	}
	return cpu, nil
}

// timeLooks takes turns at git status, a command that changes nothing, one that changes a file, and one that reads it.
func (p project) timeLooks(runs int) (cpu lookTimes, err error) {
	words := newProse(2)
	nothing := func() error { return nil }
	for run := range runs {
		file := sourceFile(run % dirtyFiles)
		addLine := func() error { return p.append(file, words.lines(1)) }

		status, err := measure(p.command("git", "status", "--porcelain"))
		if err != nil {
			return cpu, err
		}
		idle, err := p.around(shellCall("bench", run, "go test ./..."), nothing)
		if err != nil {
			return cpu, err
		}
		writing, err := p.around(shellCall("bench", run, "python3 generate.py"), addLine)
		if err != nil {
			return cpu, err
		}
		reading, err := p.around(shellCall("bench", run, "cat "+file), nothing)
		if err != nil {
			return cpu, err
		}

		cpu.status = append(cpu.status, status.cpu)
		cpu.idle = append(cpu.idle, idle)
		cpu.writing = append(cpu.writing, writing)
		cpu.reading = append(cpu.reading, reading)
	}
	return cpu, nil
}

// copies measures the room that the timeline takes.
func copies(b *bench) (missed error) {
	rows := []struct {
		name string
		work func(project) error
	}{
		{"1,000 edits of a 200 KB file", editOften},
		{"10 commands beside a growing 10 MB log", growLog},
	}

	out := newTable("What the timeline keeps", "work", "MB", "goal")
	for i, row := range rows {
		p, err := b.newProject(fmt.Sprint("copies-", i), sqlite)
		if err != nil {
			return err
		}
		if err := row.work(p); err != nil {
			return err
		}
		size, err := sizeOf(filepath.Join(p.dir, ".git", "belay"))
		if err != nil {
			return err
		}

		fmt.Fprintf(out, "%s\t%.1f\t%d\t\n", row.name, float64(size)/1e6, copiesGoalMB)
		if size >= copiesGoalMB*1e6 {
			missed = errors.Join(missed, fmt.Errorf("%s keep too much", row.name))
		}
		missed = errors.Join(missed, p.hookFailures())
	}
	return errors.Join(missed, out.Flush())
}

func editOften(p project) error {
	words := newProse(3)
	lines := words.noiseLines(200_000)
	save := func() error { return p.write("large.txt", strings.Join(lines, "")) }
	if err := save(); err != nil {
		return err
	}

	for run := range 1000 {
		at := words.IntN(len(lines))
		old := lines[at]
		lines[at] = words.noise(50)

		edit := map[string]string{"file_path": "large.txt", "old_string": old, "new_string": lines[at]}
		call := toolCall{session: "bench", id: fmt.Sprint(run), tool: "Edit", input: edit}
		if _, err := p.around(call, save); err != nil {
			return err
		}
	}
	return nil
}

func growLog(p project) error {
	words := newProse(4)
	if err := p.write("server.log", words.noise(10_000_000)); err != nil {
		return err
	}

	grow := func() error { return p.append("server.log", words.noise(50_000)) }
	for run := range 10 {
		if _, err := p.around(shellCall("bench", run, "make"), grow); err != nil {
			return err
		}
	}
	return nil
}

func sizeOf(dir string) (size int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}

// manyAgents has many agents run commands at once. A hook that could not check its call says so, which fails around.
func manyAgents(b *bench) error {
	const agents, each = 32, 5
	p, err := b.tree(10_001)
	if err != nil {
		return err
	}

	began := time.Now()
	var all errgroup.Group
	for agent := range agents {
		all.Go(func() error { return p.appendAs(agent, each) })
	}
	err = all.Wait()
	if err := errors.Join(err, p.hookFailures()); err != nil { // the log says why a hook failed
		return err
	}
	took := time.Since(began)

	listed, err := measure(p.belay("timeline", "--limit=1000", "--json"))
	if err != nil {
		return err
	}
	sure := strings.Count(listed.said, `"certainty":"sure"`)
	fmt.Printf("\n%d agents ran %d commands at once among 10,000 files", agents, agents*each)
	fmt.Printf(" in %.1f s: none went unchecked, and %d are sure steps.\n", took.Seconds(), sure)
	if sure != agents*each {
		return errors.New("not every command is a step of its own agent's")
	}
	return nil
}

// appendAs has one agent run some commands, each of which adds a line to a file of that agent's own.
func (p project) appendAs(agent, runs int) error {
	file := sourceFile(agent)
	for run := range runs {
		line := fmt.Sprintf("agent %d, run %d\n", agent, run)
		call := shellCall(fmt.Sprint("agent-", agent), run, "./append.sh "+file)
		if _, err := p.around(call, func() error { return p.append(file, line) }); err != nil {
			return err
		}
	}
	return nil
}
