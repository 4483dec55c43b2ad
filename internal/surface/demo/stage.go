package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// stage runs the story's commands in a scratch repository. After the first
// surprise it does nothing more, and err says what happened.
type stage struct {
	ctx       context.Context
	belay     string
	home, dir string
	out       io.Writer

	mu        sync.Mutex
	err       error
	processes int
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

func (s *stage) say(format string, args ...any) {
	if s.failure() == nil {
		fmt.Fprintf(s.out, format+"\n", args...)
	}
}

// show prints what one of the players was told.
func (s *stage) show(who, told string) {
	s.say("   %-5s | %s", who, strings.ReplaceAll(strings.TrimSpace(text.Safe(told)), "\n", "\n         | "))
}

func (s *stage) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *stage) expect(holds bool, format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !holds && s.err == nil {
		s.err = fault.New(fault.Internal, "the demo went wrong: "+format, args...)
	}
}

// command gives a program a clean environment, so that neither the user's
// settings nor a harness around the demo plays a part.
func (s *stage) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, name, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "TMPDIR=" + s.home, "USER=you", "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// run starts Belay as an agent, and checks that it fails with the wanted code, or with none.
func (s *stage) run(agent string, want fault.Code, args ...string) (r reply) {
	if s.failure() != nil {
		return r
	}
	cmd := s.command(s.belay, append([]string{"--json", "--agent", agent}, args...)...)
	out, err := cmd.Output()
	s.expect(json.Unmarshal(out, &r) == nil, "belay %s gave no reply: %v", args[0], err)
	s.expect(r.Error.Code == want, "belay %s replied %s", args[0], bytes.TrimSpace(out))
	s.countProcess()
	return r
}

func (s *stage) countProcess() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.processes++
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

func (s *stage) apply(agent string, want fault.Code, intent string, f file) reply {
	encoded, err := json.Marshal(f)
	s.expect(err == nil, "%v", err)
	return s.run(agent, want, "change", "apply", "--intent", intent, "--files", string(encoded))
}

// together runs one process for each agent, all at once.
func together(agents []string, play func(i int, agent string)) {
	var all sync.WaitGroup
	for i, agent := range agents {
		all.Go(func() { play(i, agent) })
	}
	all.Wait()
}
