package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	dirtyFiles = 50

	// The two hooks around a command, in times one git status.
	writingGoal = 3.0
	readingGoal = 1.0

	copiesGoalMB = 20
)

// timeline measures what recording costs: in time beside git's own look at the tree, on disk, and under load.
func timeline(b *bench) error {
	return errors.Join(looks(b), copies(b), fullHouse(b))
}

// toolCall is a call of one of Claude Code's tools.
type toolCall struct {
	session, id, tool string
	input             map[string]string
}

func shellCall(session string, id int, command string) toolCall {
	return toolCall{session, fmt.Sprint(id), "Bash", map[string]string{"command": command}}
}

func (p project) event(moment string, call toolCall) *exec.Cmd {
	event, _ := json.Marshal(map[string]any{ // text always encodes
		"hook_event_name": moment, "session_id": call.session, "cwd": p.dir,
		"tool_name": call.tool, "tool_use_id": call.id, "tool_input": call.input,
	})
	return fed(p.belay("hook", "claude"), string(event))
}

// around runs a tool between its hooks, which must have nothing to say, and returns their CPU time.
func (p project) around(call toolCall, tool func() error) (time.Duration, error) {
	before, err := measure(p.event("PreToolUse", call))
	if err != nil {
		return 0, err
	}
	if err := tool(); err != nil {
		return 0, err
	}
	after, err := measure(p.event("PostToolUse", call))
	if err != nil {
		return 0, err
	}
	if said := before.said + after.said; said != "{}\n{}\n" {
		return 0, fmt.Errorf("around %v, the hooks said %s", call.input, said)
	}
	return before.cpu + after.cpu, nil
}

func (p project) write(path, content string) error {
	name := filepath.Join(p.dir, path)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o666)
}

func (p project) append(path, content string) error {
	f, err := os.OpenFile(filepath.Join(p.dir, path), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

func (p project) commit() error {
	return succeed(p.command("git", "add", "--all"),
		p.command("git", "-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0", "commit", "--quiet", "--message=Files"))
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

func (p prose) lines(count int) string {
	var b strings.Builder
	for range count {
		b.WriteString(p.text(8) + "\n")
	}
	return b.String()
}

func looks(b *bench) (missed error) {
	out := newTable("The two hooks around a command, in times the CPU of git status --porcelain",
		"files", "git ms", "may write", "writes a file", "goal", "only reads", "goal")
	for _, files := range []int{10_000, 100_000} {
		p, err := b.tree(files)
		if err != nil {
			return err
		}
		cpu, err := p.timeLooks(min(b.runs, 30))
		if err != nil {
			return err
		}
		status := median(cpu[0])
		idle, writing, reading := median(cpu[1])/status, median(cpu[2])/status, median(cpu[3])/status
		fmt.Fprintf(out, "%d\t%.1f\t%.2f\t%.2f\t%.0f\t%.2f\t%.0f\t\n", files, status, idle, writing, writingGoal, reading, readingGoal)
		if max(idle, writing) > writingGoal || reading > readingGoal {
			missed = errors.Join(missed, fmt.Errorf("among %d files, the hooks around a command miss their goal", files))
		}
		missed = errors.Join(missed, p.hookFailures())
	}
	return errors.Join(missed, out.Flush())
}

// timeLooks takes turns at git status, a command that changes nothing, one that changes a file, and one that reads it.
func (p project) timeLooks(runs int) (cpu [4][]time.Duration, err error) {
	words := newProse(2)
	nothing := func() error { return nil }
	for run := range runs {
		status, err := measure(p.command("git", "status", "--porcelain"))
		if err != nil {
			return cpu, err
		}
		cpu[0] = append(cpu[0], status.cpu)
		file := sourceFile(run % dirtyFiles)
		for i, turn := range []struct {
			command string
			tool    func() error
		}{
			{"go test ./...", nothing},
			{"python3 generate.py", func() error { return p.append(file, words.lines(1)) }},
			{"cat " + file, nothing},
		} {
			used, err := p.around(shellCall("bench", run, turn.command), turn.tool)
			if err != nil {
				return cpu, err
			}
			cpu[i+1] = append(cpu[i+1], used)
		}
	}
	return cpu, nil
}

func copies(b *bench) (missed error) {
	out := newTable("What the timeline keeps", "work", "MB", "goal")
	for i, row := range []struct {
		name string
		work func(project) error
	}{{"1,000 edits of a 200 KB file", editOften}, {"10 commands beside a growing 10 MB log", growLog}} {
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

// noiseLines returns random text, which compresses far worse than code does.
func (p prose) noiseLines(bytes int) (lines []string) {
	for range bytes / 50 {
		lines = append(lines, fmt.Sprintf("%016x %016x%016x\n", p.Uint64(), p.Uint64(), p.Uint64()))
	}
	return lines
}

func editOften(p project) error {
	words := newProse(3)
	lines := words.noiseLines(200_000)
	if err := p.write("large.txt", strings.Join(lines, "")); err != nil {
		return err
	}
	for run := range 1000 {
		at := words.IntN(len(lines))
		edit := map[string]string{"file_path": "large.txt", "old_string": lines[at], "new_string": words.noiseLines(50)[0]}
		lines[at] = edit["new_string"]
		_, err := p.around(toolCall{"bench", fmt.Sprint(run), "Edit", edit}, func() error { return p.write("large.txt", strings.Join(lines, "")) })
		if err != nil {
			return err
		}
	}
	return nil
}

func growLog(p project) error {
	words := newProse(4)
	if err := p.write("server.log", strings.Join(words.noiseLines(10_000_000), "")); err != nil {
		return err
	}
	for run := range 10 {
		_, err := p.around(shellCall("bench", run, "make"), func() error { return p.append("server.log", strings.Join(words.noiseLines(50_000), "")) })
		if err != nil {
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

// fullHouse has many agents run commands at once. A hook that could not check its call says so, which fails around.
func fullHouse(b *bench) error {
	const agents, each = 32, 5
	p, err := b.tree(10_001)
	if err != nil {
		return err
	}
	began := time.Now()
	var all errgroup.Group
	for agent := range agents {
		all.Go(func() error {
			file := sourceFile(agent)
			for run := range each {
				line := fmt.Sprintf("agent %d, run %d\n", agent, run)
				call := shellCall(fmt.Sprint("agent-", agent), run, "./append.sh "+file)
				if _, err := p.around(call, func() error { return p.append(file, line) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := errors.Join(all.Wait(), p.hookFailures()); err != nil {
		return err
	}
	took := time.Since(began)

	listed, err := measure(p.belay("timeline", "--limit=1000", "--json"))
	if err != nil {
		return err
	}
	sure := strings.Count(listed.said, `"certainty":"sure"`)
	fmt.Printf("\n%d agents ran %d commands at once among 10,000 files in %.1f s: none went unchecked, and %d are sure steps.\n",
		agents, agents*each, took.Seconds(), sure)
	if sure != agents*each {
		return errors.New("not every command is a step of its own agent's")
	}
	return nil
}
