package hookrule

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness"
)

// ran plays a command that runs in a folder and prints an output. Unless it fails, no exit status is given.
func (s session) ran(folder, command, output string, fails bool) string {
	s.t.Helper()
	payload := map[string]any{
		"session_id": "s", "cwd": s.ws.Repo.Path(folder), "tool_use_id": "call",
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	}
	send := func(event string) harness.Answer {
		payload["hook_event_name"] = event
		data, _ := json.Marshal(payload)
		e, err := harness.Find("claude").Parse(data, func(string) string { return "" })
		if err != nil {
			s.t.Fatal(err)
		}
		answer, err := Answer(s.t.Context(), s.ws.Fork(), e, Split(e)[0], nil)
		if err != nil {
			s.t.Fatal(err)
		}
		return answer
	}

	requireSays(s.t, "the hook before the command", send("PreToolUse").Refusal)
	output = strings.ReplaceAll(output, "ROOT", s.ws.Repo.Root)
	if fails {
		payload["error"] = "Exit code 1\n" + output
		return send("PostToolUseFailure").Context
	}
	payload["tool_response"] = output
	return send("PostToolUse").Context
}

func TestAFailureSaysWhoseLinesItNames(t *testing.T) {
	clean := []string{"data.go", "x.go", "main_test.go", "other/main_test.go", "other/a.go"}
	blues := []string{
		"a.go", "pkg/x.go", "pkg/main_test.go", "web/src/app.ts", "web/[id]/my pagé.js", "lib.py", "tests/test_lib.py",
		"src/lib.rs",
	}
	files := map[string]string{}
	for _, path := range append(clean, blues...) {
		files[path] = committed
	}
	s := newScene(t, newRepo(t, files))
	for _, path := range blues {
		s.blue.edit(path, "charlie", "foxtrot")
	}

	const goLog = "--- FAIL: TestX (0.00s)\n    main_test.go:12: got 1\nFAIL\nFAIL\texample.com/m%s\t0.003s\n"
	filler := strings.Repeat("compiling data.go and so on\n", 20_000)
	tests := []struct {
		name, folder, command, output, want string
		fails                               bool
	}{
		{
			name:    "go build in a pipe",
			command: "go build ./... 2>&1 | tail",
			output:  "# m\n./a.go:3:2: undefined: F",
			want:    "a.go",
		},
		{name: "a longer name", output: "./data.go:3:2: undefined: F\na.go.txt a.gold", fails: true},
		{name: "the same name elsewhere", output: "other/a.go:3:2: undefined: F\n./x.go:1:1: no", fails: true},
		{name: "outside the repository", output: "panic: no\n\t/usr/lib/go/src/pkg/x.go:9 +0x1", fails: true},
		{name: "a subfolder", folder: "pkg", output: "./x.go:3:2: undefined: F", want: "pkg/x.go"},
		{name: "another subfolder", folder: "other", output: "./a.go:3:2: undefined: F"},
		{name: "upwards", folder: "other", output: "../pkg/x.go:3:2: undefined: F", want: "pkg/x.go"},
		{name: "after cd", command: "cd pkg && go vet", output: "vet: ./x.go:3:2: undefined: F", want: "pkg/x.go"},
		{name: "a test's log", output: fmt.Sprintf(goLog, "/pkg"), want: "pkg/main_test.go"},
		{name: "another package's log", output: fmt.Sprintf(goLog, "/other")},
		{name: "the root package's log", output: fmt.Sprintf(goLog, "")},
		{name: "a passing test's log", output: "    a.go:12: fine\n--- PASS: TestX (0.00s)\nok  \tm\t0.1s"},
		{
			name:    "tsc in a workspace",
			command: "npm test",
			output:  "src/app.ts(3,1): error TS2304: No.",
			want:    "web/src/app.ts",
		},
		{
			name: "tsc in colour", folder: "web", command: "npx tsc", want: "web/src/app.ts",
			output: "\x1b[96msrc/app.ts\x1b[0m:\x1b[93m3\x1b[0m - \x1b[91merror\x1b[0m\x1b[90m TS2304: \x1b[0mNo.",
		},
		{
			name: "node", command: "node x.mjs", want: "web/[id]/my pagé.js",
			output: "TypeError: f is not a function\n    at g (file://ROOT/web/[id]/my pagé.js:3:9)",
		},
		{
			name: "Python", command: "python3 app.py", want: "lib.py",
			output: "Traceback (most recent call last):\r\n  File \"ROOT/lib.py\", line 3, in f\r\n",
		},
		{
			name:    "pytest",
			command: "pytest",
			output:  "FAILED tests/test_lib.py::test_f - assert 0",
			want:    "tests/test_lib.py",
		},
		{
			name:    "pytest passes it",
			command: "pytest",
			output:  "tests/test_lib.py ..   [ 50%]\nFAILED b.py::f",
			fails:   true,
		},
		{
			name:    "rustc",
			folder:  "web",
			command: "cargo test",
			output:  "error[E0425]: no\n --> src/lib.rs:2:5",
			want:    "src/lib.rs",
		},
		{name: "any tool that fails", command: "./check", output: "I dislike lib.py.", fails: true, want: "lib.py"},
		{name: "huge", output: filler + "a.go:1: no\n" + filler, fails: true, want: "a.go"},
		{name: "git status", command: "git status --short", output: " M a.go"},
		{
			name:    "status before a failure",
			command: "git status -s; go vet",
			output:  " M a.go\n./x.go:1:1: no",
			fails:   true,
		},
		{name: "cat", command: "cat build.log", output: "./a.go:3:2: undefined: F"},
	}
	for i, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			agent := s.red.subagent() // each is told afresh
			agent.t = t
			agent.ws.Caller.ID += fmt.Sprint(i)

			said := agent.ran(tt.folder, cmp.Or(tt.command, "go test ./..."), tt.output, tt.fails)

			want := ""
			if tt.want != "" {
				want = "Belay: this failure names " + tt.want + ", with uncommitted lines of blue, which `belay test` leaves out."
			}
			if said != want {
				t.Errorf("got %q, want %q", said, want)
			}
		})
	}
}

func TestWhoseLinesAFailureNamesIsSaidOnce(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.go": committed}))
	build := func(agent session) string { return agent.ran(".", "go build", "./a.go:3:2: undefined: F", true) }

	s.save("a.go", committed+"echo\n")
	s.red.edit("a.go", "alpha", "golf")
	requireSays(t, "a failure among its own and a person's lines", build(s.red))
	requireSays(t, "its subagent's", build(s.red.subagent()))

	s.blue.edit("a.go", "charlie", "foxtrot")
	requireSays(t, "a failure after blue's edit", build(s.red), "lines of blue,")
	s.red.edit("a.go", "golf", "hotel")
	requireSays(t, "the next one", build(s.red))

	s.blue.edit("a.go", "foxtrot", "india")
	requireSays(t, "one after blue's next edit", build(s.red), "lines of blue,")

	s.blue.edit("a.go", "india", "juliett")
	s.git("commit", "--all", "--message=Work")
	requireSays(t, "one after the commit", build(s.red))
}

func FuzzMentionsOf(f *testing.F) {
	f.Add("    a b.go:1: no.\nFAIL\tm/p\t1s\n\x1b[1m‘p/a b.go’...")
	f.Fuzz(func(t *testing.T, output string) {
		output = withoutEscapes(output)
		for _, m := range mentionsOf(output, map[string][]string{"p/a b.go": {"p/a b.go", "a b.go"}}) {
			if !strings.Contains(output, m.written) {
				t.Errorf("%q is not in the output", m.written)
			}
		}
	})
}
