package setup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// scratch is a repository in which another agent leases a file.
type scratch struct {
	c         *action.Call
	home, dir string
	err       error // why there is none
}

const (
	leased    = "leased.txt"
	planter   = "doctors-rival"
	proofTime = 20 * time.Second
)

func newScratch(ctx context.Context, ws *workspace.Workspace) *scratch {
	s := &scratch{c: action.Shim(ctx, ws)}
	self, err := os.Executable()
	if s.home, s.err = os.MkdirTemp("", "belay-doctor-"); cmp.Or(err, s.err) != nil {
		s.err = cmp.Or(err, s.err)
		return s
	}
	s.dir = fsx.Resolve(s.home)
	for _, words := range [][]string{{"git", "init", "--quiet"}, {self, "init", "none"}, {self, "lease", "take", leased, "--agent", planter}} {
		if _, s.err = s.run(words, nil); s.err != nil {
			break
		}
	}
	return s
}

func (s *scratch) remove() { _ = os.RemoveAll(s.home) } // the system clears what stays

func (s *scratch) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "CLAUDE_PROJECT_DIR=" + s.c.Repo.Root}
}

func (s *scratch) run(words []string, input []byte) ([]byte, error) {
	outcome, err := proc.Command{Args: words, Dir: s.dir, Env: s.env(), Input: input, Timeout: proofTime, Keep: 64 << 10}.Run(s.c.Ctx)
	if err == nil && outcome.Exit != 0 {
		err = fmt.Errorf("it ended with status %d: %s", outcome.Exit, text.Clip(text.Line(string(outcome.Output)), 200))
	}
	return outcome.Output, err
}

// mayRun refuses a command that came with the repository, unless it is the one that init writes: cloning runs nothing.
func (s *scratch) mayRun(command installed, usual ...string) bool {
	rel, err := filepath.Rel(s.c.Repo.Root, fsx.Resolve(command.file))
	return slices.Equal(command.words, usual) || err == nil && (!filepath.IsLocal(rel) || !s.c.Repo.Tracks(s.c.Ctx, rel))
}

func reinstall(w wiring) string {
	if _, err := exec.LookPath("belay"); err != nil {
		return "Put belay on the PATH that " + w.Title + " is started with."
	}
	return fmt.Sprintf("`belay init --harness %s` adds what is missing. It leaves an entry that you changed, so delete that first.", w.Name)
}

func (s *scratch) proveServer(w wiring) Proof {
	name, lost := w.Name+".mcp", " Its agents have none of Belay's tools."
	if w.server.file == "" {
		return Proof{name, w.Title + " has no entry for the server." + lost, reinstall(w), Failed}
	}
	if w.barred != "" {
		return Proof{name, w.barred + " turns the server off." + lost, "Correct that file.", Failed}
	}
	command := strings.Join(w.server.words, " ")
	if _, err := exec.LookPath(w.server.words[0]); err != nil {
		return Proof{name, fmt.Sprintf("%s names %s, which cannot be found.%s", w.server.file, w.server.words[0], lost), reinstall(w), Failed}
	}
	switch {
	case s.err != nil:
		return Proof{name, "No scratch repository could be made: " + s.err.Error(), "", Unverified}
	case !s.mayRun(w.server, "belay", "mcp"):
		return Proof{name, "`" + command + "` comes with the repository and is not what init writes, so it was not run.", "", Unverified}
	}
	if err := s.converse(w.server.words); err != nil {
		return Proof{name, fmt.Sprintf("`%s` did not answer a tool call: %v.%s", command, err, lost), reinstall(w), Failed}
	}
	return Proof{name, "`" + command + "` started, and answered a tool call", "", OK}
}

// converse asks a server for the brief, which must tell of the planted lease.
func (s *scratch) converse(words []string) error {
	ctx, cancel := context.WithTimeout(s.c.Ctx, proofTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env(), time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }() // the replies say more
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	var reply string
	for replies, i := bufio.NewReader(out), 0; i < len(greeting); i++ {
		_, err := io.WriteString(in, greeting[i])
		if err == nil {
			reply, err = replies.ReadString('\n')
		}
		if err != nil {
			return errors.New("it ended, or stayed silent")
		}
	}
	if !strings.Contains(reply, planter) {
		return errors.New("it said " + text.Clip(text.Line(reply), 200))
	}
	return nil
}

var greeting = []string{
	`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"doctor","version":"1"}}}` + "\n",
	`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start","arguments":{}}}` + "\n",
}

// withoutHook says what follows if the hook for a moment is missing.
var withoutHook = map[harness.Moment]string{
	harness.Start:      "its agents get no brief",
	harness.Prompt:     "mail and the brief come late",
	harness.BeforeTool: "its edits can overwrite leased files and others' work",
	harness.AfterTool:  "Belay does not learn what its agents read and write",
	harness.Stop:       "its agents can stop with checks failing",
	harness.End:        "its leases stay until they lapse",
}

func (s *scratch) proveHooks(w wiring) Proof {
	name := w.Name + ".hooks"
	if len(w.faults) > 0 {
		return Proof{name, strings.Join(w.faults, "; ") + ", so " + withoutHook[harness.BeforeTool] + ".", "Correct that file.", Failed}
	}
	if len(w.hooks) == 0 {
		return Proof{name, w.Title + " has none of Belay's hooks, so " + withoutHook[harness.BeforeTool] + ".", reinstall(w), Failed}
	}
	var faults, unrun []string
	for _, sub := range w.Events {
		hook, installed := w.hooks[sub.Event]
		switch {
		case !installed:
			faults = append(faults, fmt.Sprintf("no hook takes %s in full, so %s", sub.Event, withoutHook[sub.Moment]))
		case s.err != nil, !s.mayRun(hook, "sh", "-c", w.HookCommand()):
			unrun = append(unrun, sub.Event)
		default:
			if err := s.try(w.Harness, sub, hook.words); err != nil {
				faults = append(faults, fmt.Sprintf("at %s %v, so %s", sub.Event, err, withoutHook[sub.Moment]))
			}
		}
	}
	switch {
	case len(faults) > 0:
		return Proof{name, strings.Join(faults, "; ") + ".", reinstall(w), Failed}
	case s.err != nil:
		return Proof{name, "No scratch repository could be made: " + s.err.Error(), "", Unverified}
	case len(unrun) > 0:
		return Proof{name, "The hook for " + text.Some(unrun, 3) + " comes with the repository and is not what init writes, so it was not run.", "", Unverified}
	}
	return Proof{name, "every hook answered, and an edit of a leased file was denied", "", OK}
}

func (s *scratch) try(h *harness.Harness, sub harness.Subscription, words []string) error {
	event, refuses := h.Probe(sub, s.dir, leased)
	reply, err := s.run(words, event)
	switch {
	case err != nil:
		return err
	case sub.Moment == harness.BeforeTool && (!refuses(reply) || !bytes.Contains(reply, []byte(planter))):
		return errors.New("the hook allowed an edit of a leased file")
	case sub.Moment == harness.Start && !bytes.Contains(reply, []byte(planter)), !bytes.HasPrefix(reply, []byte("{")):
		return errors.New("the hook did not answer")
	}
	return nil
}
