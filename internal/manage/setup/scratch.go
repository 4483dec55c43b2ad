package setup

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	leasedFile  = "leased.txt"
	leaseHolder = "doctors-rival"
	proofTime   = 20 * time.Second
)

// scratchRepo is a temporary repository in which another agent leases a file. A server or a hook that works tells of
// that lease.
type scratchRepo struct {
	projectRoot string // of the repository whose settings are tried

	dir        string
	isPrepared bool
	err        error // why it could not be made
}

// prepare makes the repository, the first time that it is called.
func (s *scratchRepo) prepare(ctx context.Context) error {
	if !s.isPrepared {
		s.isPrepared = true
		s.err = s.create(ctx)
	}
	return s.err
}

func (s *scratchRepo) create(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "belay-doctor-")
	if err != nil {
		return err
	}
	s.dir = fsx.Resolve(dir)

	commands := [][]string{
		{"git", "init", "--quiet"},
		{self, "init", "none"},
		{self, "lease", "take", leasedFile, "--agent", leaseHolder},
	}
	for _, words := range commands {
		if _, err := s.run(ctx, words, nil); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratchRepo) remove() {
	if s.dir != "" {
		_ = os.RemoveAll(s.dir) // the system clears what stays
	}
}

func (s *scratchRepo) env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + os.Getenv("HOME"),
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"CLAUDE_PROJECT_DIR=" + s.projectRoot,
	}
}

// run returns the output of a command that succeeds.
func (s *scratchRepo) run(ctx context.Context, words []string, input []byte) ([]byte, error) {
	command := proc.Command{Args: words, Dir: s.dir, Env: s.env(), Input: input, Timeout: proofTime, Keep: 64 << 10}
	outcome, err := command.Run(ctx)
	if err != nil {
		return nil, err
	}
	if outcome.Exit != 0 {
		return nil, fmt.Errorf("it ended with status %d: %s", outcome.Exit, excerpt(string(outcome.Output)))
	}
	return outcome.Output, nil
}

func excerpt(output string) string { return text.Clip(text.Line(output), 200) }

// tryHook sends a hook one event, as the harness would.
func (s *scratchRepo) tryHook(ctx context.Context, h *harness.Harness, sub harness.Subscription, words []string) error {
	event, isRefusal := h.Probe(sub, s.dir, leasedFile)
	reply, err := s.run(ctx, words, event)
	if err != nil {
		return err
	}

	namesHolder := bytes.Contains(reply, []byte(leaseHolder))
	if sub.Moment == harness.BeforeTool && (!isRefusal(reply) || !namesHolder) {
		return errors.New("the hook allowed an edit of a leased file")
	}

	isObject := bytes.HasPrefix(reply, []byte("{"))
	lacksBrief := sub.Moment == harness.Start && !namesHolder
	if !isObject || lacksBrief {
		return errors.New("the hook did not answer")
	}
	return nil
}

// Each of these gets one line in reply.
const (
	initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":{},"clientInfo":{"name":"doctor","version":"1"}}}` + "\n"
	startRequest = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start","arguments":{}}}` + "\n"
)

// tryServer starts an MCP server, and asks it for the brief.
func (s *scratchRepo) tryServer(ctx context.Context, words []string) error {
	ctx, cancel := context.WithTimeout(ctx, proofTime)
	defer cancel()

	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = s.dir
	cmd.Env = s.env()
	cmd.WaitDelay = time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}

	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		_ = stdin.Close()
		_ = cmd.Wait() // its replies say more than its exit status
	}()
	// A child of the server may keep the pipe open after the server is killed.
	stopWatching := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	defer stopWatching()

	brief, err := askForBrief(stdin, bufio.NewReader(stdout))
	if err != nil {
		return errors.New("it ended, or stayed silent")
	}
	if !strings.Contains(brief, leaseHolder) {
		return errors.New("it said " + excerpt(brief))
	}
	return nil
}

func askForBrief(requests io.Writer, replies *bufio.Reader) (string, error) {
	if _, err := io.WriteString(requests, initializeRequest); err != nil {
		return "", err
	}
	if _, err := replies.ReadString('\n'); err != nil {
		return "", err
	}

	if _, err := io.WriteString(requests, startRequest); err != nil {
		return "", err
	}
	return replies.ReadString('\n')
}
