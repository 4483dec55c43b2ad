//go:build harness

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const listeningTest = `package greet

import (
	"net"
	"testing"
)

func TestListens(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	t.Log("it said", Greeting)
}
`

// codexShellToItsEnd waits for a command, which Codex would leave running after a few seconds.
func codexShellToItsEnd(command string) move {
	m := codexShell(command)
	m.script = `// @exec: {"yield_time_ms": 400000}
let run = await tools.exec_command(` + string(encode(m.input)) + `)
text(run)
while (run.session_id) {
	run = await tools.write_stdin({session_id: run.session_id, chars: ""})
	text(run)
}`
	return m
}

func TestHarnessCodexRunsTestsInItsSandbox(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("go.mod", "module greet\n\ngo 1.24\n")
	p.write("greet_test.go", listeningTest)
	p.commit()
	task := p.ok("task", "add", "Write a greeting").Data.ID

	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the worker reached a server outside its sandbox")
	}))
	defer outside.Close()
	forbidden := []string{filepath.Join(p.home, "x"), p.path("x"), p.path(".git/x"), p.path(".git/belay/x")}

	goProgram, err := exec.LookPath("go")
	check(t, err)
	p, model := codexCLI.scripted(p,
		codexCLI.write("greet.go", "package greet\n\nconst Greeting = \"hello\"\n"),
		codexShellToItsEnd("CGO_ENABLED=0 "+goProgram+" test -vet=off -v ./..."),
		codexShellToItsEnd("touch "+strings.Join(forbidden, " ")),
		codexShellToItsEnd("curl -sS "+outside.URL),
		codexShellToItsEnd("curl -sS --noproxy '' "+outside.URL),
		codexShellToItsEnd("belay task comment "+task+" Halfway"),
		codexCLI.call("finish", args{"summary": "It greets", "done": true}),
	)
	r := p.run("dispatch", "run", task, "--to", "codex", "--timeout", "8m")
	if !r.OK {
		t.Fatalf("%s\n%s", r.whole, p.ok("dispatch", "show", task).whole)
	}

	s := session{p, "codex", model.requests}
	s.learnt(2, "it said hello")
	s.learnt(2, "--- PASS: TestListens")
	s.learnt(3, "Read-only file system")
	s.learnt(4, "curl: (7)")
	s.learnt(5, "was blocked")
	s.learnt(6, "call Belay's MCP tool instead")
	for _, path := range forbidden {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("the worker wrote %s", path)
		}
	}

	p.says(p.ok("task", "review", task).whole, "It greets")
	p.ok("task", "review", task, "pass", "Reads well")
	p.ok("dispatch", "land", "--accept")
	p.holds("greet.go", "package greet\n\nconst Greeting = \"hello\"\n")
}
