//go:build harness

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// driver runs one real harness, and knows the names of its tools.
type driver struct {
	name    string
	wire    wire
	program string // under node_modules; a script runs in node
	args    []string
	flags   string // that its command on the PATH always passes
	// prepare writes its settings in the home folder, and returns its variables.
	prepare func(p project, url string) []string

	mcp   string // how the names of Belay's tools start
	read  func(path string) move
	write func(path, content string) move
	edit  func(path, old, text string) move
	shell func(command string) move
}

func (d driver) call(tool string, input args) move { return move{tool: d.mcp + tool, input: input} }

var claudeCode = driver{
	name:    "claude",
	wire:    anthropic,
	program: "@anthropic-ai/claude-code-linux-x64/claude",
	args: []string{
		"-p",
		"go",
		"--permission-mode",
		"acceptEdits",
		"--allowedTools",
		"Bash,mcp__belay,mcp__plugin_belay_belay",
	},
	prepare: func(_ project, url string) []string {
		return []string{
			"ANTHROPIC_BASE_URL=" + url,
			"ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_TELEMETRY=1",
			"DISABLE_AUTOUPDATER=1",
			"DISABLE_ERROR_REPORTING=1",
		}
	},
	mcp:  "mcp__belay__",
	read: func(path string) move { return move{tool: "Read", input: args{"file_path": path}} },
	write: func(path, content string) move {
		return move{tool: "Write", input: args{"file_path": path, "content": content}}
	},
	edit: func(path, old, text string) move {
		return move{tool: "Edit", input: args{"file_path": path, "old_string": old, "new_string": text}}
	},
	shell: func(command string) move { return move{tool: "Bash", input: args{"command": command}} },
}

func codexPatch(body string) move {
	return move{tool: "apply_patch", input: "*** Begin Patch\n" + body + "\n*** End Patch"}
}

func codexShell(command string) move {
	return move{tool: "exec_command", input: args{"cmd": command, "login": false}}
}

var codexCLI = driver{
	name:    "codex",
	wire:    responses,
	program: "@openai/codex/bin/codex.js",
	flags:   "--profile mock",
	// In a terminal, a user approves the hooks, and each command that writes in .git. A worker gets neither.
	args: []string{
		"exec", "--trust", "--dangerously-bypass-hook-trust", "--add-dir", ".git", "-s", "workspace-write", "go",
	},
	prepare: func(p project, url string) []string {
		p.writeHome(".codex/mock.config.toml", `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true # or else it could write all that a test makes
[model_providers.mock]
name = "mock"
base_url = "`+url+`/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`)
		return []string{"MOCK_KEY=dummy"}
	},
	mcp:  "mcp__belay__",
	read: func(path string) move { return codexShell("sed -n '1,200p' " + path) },
	write: func(path, content string) move {
		added := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return codexPatch("*** Add File: " + path + "\n+" + added)
	},
	edit: func(path, old, text string) move {
		return codexPatch("*** Update File: " + path + "\n@@\n-" + old + "\n+" + text)
	},
	shell: codexShell,
}

var geminiCLI = driver{
	name:    "gemini",
	wire:    google,
	program: "@google/gemini-cli/bundle/gemini.js",
	flags:   "-m gemini-2.5-pro",
	args:    []string{"-p", "go", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"},
	prepare: func(p project, url string) []string {
		all := args{}
		if data, err := os.ReadFile(filepath.Join(p.home, ".gemini", "settings.json")); err == nil {
			check(p.t, json.Unmarshal(data, &all))
		}
		const settings = `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false},
			"telemetry":{"enabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`
		check(p.t, json.Unmarshal([]byte(settings), &all))
		p.writeHome(".gemini/settings.json", string(encode(all)))
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"}
	},
	mcp:  "mcp_belay_",
	read: func(path string) move { return move{tool: "read_file", input: args{"file_path": path}} },
	write: func(path, content string) move {
		return move{tool: "write_file", input: args{"file_path": path, "content": content}}
	},
	edit: func(path, old, text string) move {
		return move{
			tool:  "replace",
			input: args{"file_path": path, "old_string": old, "new_string": text, "instruction": "Edit"},
		}
	},
	shell: func(command string) move { return move{tool: "run_shell_command", input: args{"command": command}} },
}

var openCode = driver{
	name:    "opencode",
	wire:    completions,
	program: "opencode-linux-x64-baseline/bin/opencode",
	args:    []string{"run", "--title", "test", "go"},
	prepare: func(_ project, url string) []string {
		return []string{
			"npm_config_offline=true",
			"OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_SHARE=1",
			`OPENCODE_CONFIG_CONTENT={"autoupdate":false,"share":"disabled","model":"mock/m",` +
				`"enabled_providers":["mock"],` +
				`"provider":{"mock":{"npm":"@ai-sdk/openai-compatible",` +
				`"options":{"baseURL":"` + url + `/v1","apiKey":"dummy"},` +
				`"models":{"m":{"limit":{"context":200000,"output":8000}}}}}}`,
		}
	},
	mcp:  "belay_",
	read: func(path string) move { return move{tool: "read", input: args{"filePath": path}} },
	write: func(path, content string) move {
		return move{tool: "write", input: args{"filePath": path, "content": content}}
	},
	edit: func(path, old, text string) move {
		return move{tool: "edit", input: args{"filePath": path, "oldString": old, "newString": text}}
	},
	shell: func(command string) move {
		return move{tool: "bash", input: args{"command": command, "description": "Run"}}
	},
}

var copilotCLI = driver{
	name:    "copilot",
	wire:    completions,
	program: "@github/copilot-linux-x64/copilot",
	args:    []string{"-p", "go", "--allow-all-tools", "--trust-folder"},
	prepare: func(_ project, url string) []string {
		return []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
			"COPILOT_MODEL=m",
			"COPILOT_AUTO_UPDATE=false",
			"XDG_CACHE_HOME=" + filepath.Join(bin, "cache"), // it unpacks 235 MB there, which all tests share
		}
	},
	mcp:  "belay-",
	read: func(path string) move { return move{tool: "view", input: args{"path": path}} },
	write: func(path, content string) move {
		return move{tool: "create", input: args{"path": path, "file_text": content}}
	},
	edit: func(path, old, text string) move {
		return move{tool: "edit", input: args{"path": path, "old_str": old, "new_str": text}}
	},
	shell: func(command string) move {
		return move{tool: "bash", input: args{"command": command, "description": "Run"}}
	},
}

func (p project) writeHome(path, content string) {
	p.dir = p.home
	p.write(path, content)
}

// command returns the command of the harness that make test-harness installed, if it can reach nothing but loopback.
func (d driver) command() ([]string, error) {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			err = errors.New("the network is not isolated")
		}
	}

	if err != nil || os.Getenv("BELAY_HARNESSES") == "" {
		return nil, errors.Join(err, errors.New("run these tests with make test-harness"))
	}

	program := filepath.Join(os.Getenv("BELAY_HARNESSES"), "node_modules", d.program)
	if filepath.Ext(program) != ".js" {
		return []string{program}, nil
	}

	node, err := exec.LookPath("node")
	return []string{node, program}, err
}

// installed puts that harness on the project's PATH, as a user has it.
func (d driver) installed(p project) project {
	words, err := d.command()
	check(p.t, err)

	dir := filepath.Join(p.home, "programs")
	const script = `#!/bin/sh
test "$1" = features && exec %[1]s "$@" # Codex takes no profile there
exec %[1]s %[2]s "$@"
`
	p.writeHome("programs/"+d.name, fmt.Sprintf(script, strings.Join(words, " "), d.flags))
	check(p.t, os.Chmod(filepath.Join(dir, d.name), 0o700))
	return p.with("PATH=" + bin + ":" + dir + ":/usr/bin:/bin")
}

// exec runs that harness, with nothing of this machine's own set-up.
func (d driver) exec(p project, env []string, args ...string) (string, error) {
	words, err := d.command()
	if err != nil {
		return "", err
	}

	words = append(words, args...)

	ctx, cancel := context.WithTimeout(p.t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	temp := filepath.Join(p.home, "tmp") // Codex refuses a home inside the temporary folder
	var out bytes.Buffer
	cmd.Dir = p.dir
	cmd.Env = p.with(env...).with("TMPDIR="+temp, "PWD="+p.dir).env
	cmd.Stdout, cmd.Stderr = &out, &out
	cmd.WaitDelay = time.Second

	if err := os.MkdirAll(temp, 0o700); err != nil {
		return "", err
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("%s: %w\n%s", d.name, err, &out)
	}
	return out.String(), nil
}

// session is what a harness sent to the model: its first request, and then one after each move.
type session struct {
	p        project
	name     string
	requests []string
}

func (d driver) words() []string {
	if d.name == "codex" {
		return append([]string{"--profile", "mock"}, d.args...)
	}
	return d.args
}

func (d driver) run(p project, moves ...move) session {
	p.t.Helper()
	m := newModel(p.t, d.wire, moves)
	out, err := d.exec(p, d.prepare(p, m.URL), d.words()...)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil || len(m.requests) < len(moves) {
		p.t.Errorf("%s took %d of %d moves: %v\n%s", d.name, len(m.requests), len(moves), err, out)
	}
	return session{p, d.name, m.requests}
}

// learnt checks that the model met some text first after n moves.
func (s session) learnt(n int, text string) {
	s.p.t.Helper()

	for i, request := range s.requests {
		if strings.Contains(request, text) {
			if i != n {
				s.p.t.Errorf("%s: the model saw %q after %d moves, not %d", s.name, text, i, n)
			}
			return
		}
	}

	last := ""
	if n < len(s.requests) {
		last = s.requests[n]
		if tools := strings.LastIndex(last, `"tools":[`); tools > len(last)/8 {
			last = last[:tools]
		}
	}

	s.p.t.Errorf("%s: the model never saw %q; after %d moves it had …%s",
		s.name, text, n, last[max(len(last)-1500, 0):])
}
