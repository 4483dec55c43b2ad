package hookrule

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// session plays one agent's harness: it calls the hooks, and does what the tools would do.
type session struct {
	t  *testing.T
	ws *workspace.Workspace
}

// scene is a worktree that two agents and a person share.
type scene struct {
	t         *testing.T
	ws        *workspace.Workspace
	red, blue session
}

// newRepo returns a workspace whose one commit has these files.
func newRepo(t *testing.T, files map[string]string) *workspace.Workspace {
	t.Helper()
	ws := wstest.New(t)
	for path, text := range files {
		wstest.WriteFile(t, ws, path, text)
	}
	wstest.Git(t, ws, "add", ".")
	wstest.Git(t, ws, "commit", "--quiet", "--allow-empty", "--message=Start")
	return ws
}

func newScene(t *testing.T, ws *workspace.Workspace) scene {
	hooked := func(name string) session {
		caller := wstest.Agent(name)
		caller.Hooked = true
		return session{t, wstest.As(ws, caller)}
	}
	return scene{t: t, ws: ws, red: hooked("red"), blue: hooked("blue")}
}

// save writes a file as a person or a program does: no hook hears of it.
func (s scene) save(path, text string) { wstest.WriteFile(s.t, s.ws, path, text) }

func (s scene) git(args ...string) { wstest.Git(s.t, s.ws, args...) }

func (s session) subagent() session {
	caller := wstest.Agent(s.ws.Caller.Name + "-helper")
	caller.Hooked = true
	caller.Ancestors = []string{s.ws.Caller.ID}
	return session{s.t, wstest.As(s.ws, caller)}
}

func writeTool(path, text string) harness.Tool {
	return harness.Tool{Kind: harness.Write, Name: "Write", Path: path, Text: text}
}

func editTool(path, old, replacement string) harness.Tool {
	edit := harness.Replacement{Path: path, Old: old, New: replacement}
	return harness.Tool{Kind: harness.Edit, Name: "Edit", Edits: []harness.Replacement{edit}}
}

func readTool(path string, from, to int) harness.Tool {
	return harness.Tool{Kind: harness.Read, Name: "Read", Path: path, From: from, To: to}
}

func shellTool(command string) harness.Tool {
	return harness.Tool{Kind: harness.Shell, Name: "Bash", Text: command}
}

func powerShellTool(command string) harness.Tool {
	return harness.Tool{Kind: harness.Shell, Name: "PowerShell", Text: command, IsPowerShell: true}
}

func (s session) answer(moment harness.Moment, tool harness.Tool) (harness.Answer, error) {
	tool.Call = "call"
	e := harness.Event{Moment: moment, Dir: s.ws.Repo.Root, Tool: tool}
	return Answer(s.t.Context(), s.ws.Fork(), e, Split(e)[0], nil)
}

func (s session) hook(moment harness.Moment, tool harness.Tool) harness.Answer {
	s.t.Helper()
	answer, err := s.answer(moment, tool)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer
}

// ask returns why a tool may not run, or "". It does not run either way.
func (s session) ask(tool harness.Tool) string {
	s.t.Helper()
	refusal := s.hook(harness.BeforeTool, tool).Refusal
	if err := Withdraw(s.ws, harness.Event{Tool: harness.Tool{Call: "call"}}); err != nil {
		s.t.Fatal(err)
	}
	return refusal
}

// use runs a tool that must be allowed, and returns what the agent is told after it.
func (s session) use(tool harness.Tool, does func()) string {
	s.t.Helper()
	requireSays(s.t, "the hook before the tool", s.hook(harness.BeforeTool, tool).Refusal)
	does()
	return s.hook(harness.AfterTool, tool).Context
}

// look uses a tool that writes nothing.
func (s session) look(tool harness.Tool) string {
	s.t.Helper()
	return s.use(tool, func() {})
}

// useOn uses a tool that leaves a text in a file.
func (s session) useOn(tool harness.Tool, path, text string) string {
	s.t.Helper()
	return s.use(tool, func() { wstest.WriteFile(s.t, s.ws, path, text) })
}

func (s session) read(path string) string {
	s.t.Helper()
	return s.look(readTool(path, 0, 0))
}

func (s session) write(path, text string) string {
	s.t.Helper()
	return s.useOn(writeTool(path, text), path, text)
}

func (s session) edit(path, old, replacement string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.ws.Repo.Path(path))
	if err != nil {
		s.t.Fatal(err)
	}
	return s.useOn(editTool(path, old, replacement), path, strings.Replace(string(data), old, replacement, 1))
}

// hear returns what waits for the agent at its next call.
func (s session) hear() string {
	s.t.Helper()
	return s.hook(harness.AfterTool, shellTool("pwd")).Context
}

func (s session) stop() string {
	s.t.Helper()
	return s.hook(harness.Stop, harness.Tool{}).Refusal
}

func (s session) end() {
	s.t.Helper()
	s.hook(harness.End, harness.Tool{})
}

func (s session) lease(paths ...string) {
	s.t.Helper()
	wstest.Update(s.t, s.ws, func(tx *store.Tx) error { return lease.TakeFree(s.ws, tx, lease.Request{Paths: paths}) })
}

// requireSays wants each of some phrases in an answer or, if none is given, no answer at all.
func requireSays(t *testing.T, what, got string, phrases ...string) {
	t.Helper()
	if len(phrases) == 0 && got != "" {
		t.Fatalf("%s says %q, want nothing", what, got)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Fatalf("%s says %q, want %q in it", what, got, phrase)
		}
	}
}
