package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// story runs the demo's steps in a scratch repository, and tells of them. It keeps its first failure, and after that
// every step does nothing, so the steps need no checks between them.
type story struct {
	belay     string // the program
	home, dir string
	narration io.Writer

	mu        sync.Mutex
	err       error
	processes int // of Belay
}

func (s *story) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.err
}

func (s *story) hasFailed() bool { return s.failure() != nil }

func (s *story) fail(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()

	if s.err == nil {
		s.err = fault.New(fault.Internal, "the demo went wrong: "+format, args...)
	}
}

func (s *story) expect(holds bool, format string, args ...any) {
	if !holds {
		s.fail(format, args...)
	}
}

func (s *story) check(err error) {
	if err != nil {
		s.fail("%v", err)
	}
}

func (s *story) countProcess() {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.processes++
}

func (s *story) say(format string, args ...any) {
	if s.hasFailed() {
		return
	}
	fmt.Fprintf(s.narration, format+"\n", args...)
}

// show prints what an agent was told, or what a file holds, beside its name.
func (s *story) show(who, told string) {
	lines := strings.TrimSpace(text.Safe(told))
	s.say("   %-5s | %s", who, strings.ReplaceAll(lines, "\n", "\n         | "))
}

func (s *story) createRepository(ctx context.Context) error {
	if err := os.Mkdir(s.dir, 0o777); err != nil {
		return err
	}

	out, err := s.command(ctx, "git", "init", "--quiet").CombinedOutput()
	if err != nil {
		return fault.New(fault.IO, "the demo needs git: %v %s", err, out).WithHint("Install git.")
	}
	return nil
}

// command gives a program a clean environment, so that neither the user's settings nor a harness around the demo
// plays a part.
func (s *story) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.home,
		"TMPDIR=" + s.home,
		"USER=you",
		"GIT_CONFIG_NOSYSTEM=1",
	}
	return cmd
}

// execute runs a program other than Belay, which must succeed.
func (s *story) execute(ctx context.Context, name string, args ...string) {
	if s.hasFailed() {
		return
	}

	out, err := s.command(ctx, name, args...).CombinedOutput()
	if err != nil {
		s.fail("%s %s: %v %s", name, strings.Join(args, " "), err, out)
	}
}

func (s *story) write(path, content string) {
	if s.hasFailed() {
		return
	}
	s.check(os.WriteFile(filepath.Join(s.dir, path), []byte(content), 0o666))
}

func (s *story) read(path string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, path))
	s.check(err)
	return string(data)
}

// reply is the part of Belay's envelope that the story reads.
type reply struct {
	Data struct {
		ID    string
		Brief string
		Task  struct{ Title string }
	}
	Error    fault.Error
	Warnings []string
}

// run starts Belay as an agent, and checks that it succeeds.
func (s *story) run(ctx context.Context, agent string, args ...string) reply {
	const noFailure = ""
	return s.runExpecting(ctx, noFailure, agent, args...)
}

// runExpecting starts Belay as an agent, and checks that it fails with the given code.
func (s *story) runExpecting(ctx context.Context, code fault.Code, agent string, args ...string) reply {
	if s.hasFailed() {
		return reply{}
	}

	cmd := s.command(ctx, s.belay, append([]string{"--json", "--agent", agent}, args...)...)
	out, exitErr := cmd.Output() // a refusal has a reply too
	s.countProcess()

	var r reply
	if err := json.Unmarshal(out, &r); err != nil {
		s.fail("belay %s gave no reply: %v", args[0], exitErr)
		return reply{}
	}
	s.expect(r.Error.Code == code, "belay %s replied %s", args[0], bytes.TrimSpace(out))
	return r
}

// file is an entry of a change.
type file struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Edits   []edit `json:"edits,omitempty"`
}

type edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// change returns the arguments with which Belay applies a change to one file.
func (s *story) change(intent string, f file) []string {
	encoded, err := json.Marshal(f)
	s.check(err)
	return []string{"change", "apply", "--intent", intent, "--files", string(encoded)}
}
