package harness

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/config"
)

func TestEveryHarnessIsComplete(t *testing.T) {
	for _, h := range All() {
		t.Run(h.Name, func(t *testing.T) {
			checkDescription(t, h)
			checkInstallation(t, h, h.User("/home/me"))
			if h.Project.Hooks != "" {
				checkInstallation(t, h, h.In("/repo"))
			}
			checkEditIsRefused(t, h)
			checkCallsAreAttributed(t, h)
			checkWorker(t, h)
		})
	}
}

func checkDescription(t *testing.T, h *Harness) {
	isGiven := map[string]bool{
		"a Name of its own":    h.Name != "" && Find(h.Name) == h,
		"Title":                h.Title != "",
		"Trust":                h.Trust != "",
		"Programs":             len(h.Programs) > 0,
		"Signs":                len(h.Signs) > 0,
		"Project.Instructions": len(h.Project.Instructions) > 0,
		"editTool":             h.editTool != "",
		"dialect":              h.dialect != nil,

		"an event for Start or Prompt": subscription(h, Start).Event != "" || subscription(h, Prompt).Event != "",
		"an event for BeforeTool":      subscription(h, BeforeTool).Event != "",
		"an event for AfterTool":       subscription(h, AfterTool).Event != "",
		"an event for Stop":            subscription(h, Stop).Event != "",
	}
	for what, given := range isGiven {
		if !given {
			t.Errorf("it lacks %s", what)
		}
	}
	if t.Failed() {
		t.FailNow()
	}

	page, err := os.ReadFile("../../docs/harnesses.md")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(page, []byte("| `"+h.Name+"` |")) {
		t.Error("docs/harnesses.md has no row for it")
	}
}

func subscription(h *Harness, moment Moment) Subscription {
	for _, s := range h.Events {
		if s.Moment == moment {
			return s
		}
	}
	return Subscription{}
}

// checkInstallation does what init does, and reads the result as doctor does.
func checkInstallation(t *testing.T, h *Harness, files Files) {
	if files.Server == "" || files.Hooks == "" || files.Skills == "" {
		t.Fatalf("it lacks a place for the server, the hooks or the skills: %+v", files)
	}

	server := install(t, h, files.Server, h.Server(files.Server)).Server
	if !slices.Equal(server, []string{"belay", "mcp"}) {
		t.Errorf("the server in %s reads back as %q; see settingsFile", files.Server, server)
	}

	hooks := install(t, h, files.Hooks, h.Hooks()...).Hooks
	for _, s := range h.Events {
		if !strings.Contains(hooks[s.Event], h.HookCommand()) {
			t.Errorf("the hook for %s in %s reads back as %q; see settingsFile", s.Event, files.Hooks, hooks[s.Event])
		}
	}
}

func install(t *testing.T, h *Harness, name string, parts ...settings.Part) Wiring {
	file, err := settings.Add(nil, parts...)
	if err != nil {
		t.Fatal(err)
	}

	rest, err := settings.Remove(file, parts...)
	if err != nil || len(rest) > 0 {
		t.Errorf("uninstalling leaves %q in %s: %v", rest, name, err)
	}

	wiring, err := h.Wiring(name, file)
	if err != nil {
		t.Fatal(err)
	}
	return wiring
}

func checkEditIsRefused(t *testing.T, h *Harness) {
	probe, refuses := h.Probe(subscription(h, BeforeTool), "/repo", "a.txt")
	e := parse(t, h, string(probe))
	if e.Tool.Kind != Write && e.Tool.Kind != Patch {
		t.Errorf("a call of %s is not read as writing a file; see kindOf and toolInput", h.editTool)
	}

	refusal := e.Encode(Answer{Refusal: "leased"})
	if !refuses(refusal) || !bytes.Contains(refusal, []byte("leased")) {
		t.Errorf("its refusal is %s", refusal)
	}
	if consent := e.Encode(Answer{}); refuses(consent) {
		t.Errorf("its consent reads as a refusal: %s", consent)
	}
}

// checkCallsAreAttributed makes sure that Belay can tell which session runs it from a shell.
func checkCallsAreAttributed(t *testing.T, h *Harness) {
	event := `{"hook_event_name": "` + subscription(h, BeforeTool).Event + `", "session_id": "s", ` +
		`"tool_name": "shell", "tool_input": {"command": "belay status"}}`
	isStamped := bytes.Contains(parse(t, h, event).Encode(Answer{}), []byte(sessionFlag+h.Name+":s"))

	session, _ := h.dialect.sessionFromEnv(func(string) string { return "1" })
	if !isStamped && session.ID == "" {
		t.Error("its reply does not use stampedInput, and its sessionFromEnv finds no id")
	}
}

func checkWorker(t *testing.T, h *Harness) {
	_, isHeadless := h.dialect.(headless)
	isListed := slices.Contains(config.Headless("").Choices(), h.Name)
	if isHeadless != isListed {
		t.Fatalf("it implements headless: %t; config.Headless lists it: %t", isHeadless, isListed)
	}

	job := Job{Model: "m", Args: []string{"-x"}, Server: []string{"belay", "mcp"}}
	job.Worktree = t.TempDir()
	job.Keep = t.TempDir()
	args, _, err := h.Headless(job)
	if !isHeadless {
		if err == nil {
			t.Errorf("it is no worker, and has the command %q", args)
		}
		return
	}

	command := strings.Join(args, " ")
	if err != nil || !slices.Contains(h.Programs, cmp.Or(args...)) || !strings.HasSuffix(command, "--model m -x") {
		t.Errorf("its command is %q: %v", command, err)
	}
}

func TestEveryWorkerIsAHarness(t *testing.T) {
	for _, name := range config.Headless("").Choices() {
		if Find(name) == nil {
			t.Errorf("config.Headless lists %s, and All does not", name)
		}
	}
}

func TestAHookCountsOnlyIfEveryWatchedToolWaitsForIt(t *testing.T) {
	tests := []struct {
		name    string
		harness *Harness
		matcher string
		async   string
		want    bool
	}{
		{name: "no matcher", harness: &claude, async: "false", want: true},
		{name: "a star", harness: &claude, matcher: "*", async: "false", want: true},
		{name: "nothing waits", harness: &claude, async: "true"},
		{name: "too few tools", harness: &claude, matcher: "Edit|Write", async: "false"},
		{name: "a broken matcher", harness: &claude, matcher: "(", async: "false"},
		{name: "the patch tool's own name", harness: &codex, matcher: "apply_patch|Bash", async: "false", want: true},
		{name: "no shell", harness: &codex, matcher: "apply_patch", async: "false"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			file := `{"hooks": {"PreToolUse": [{"matcher": "` + tt.matcher + `", ` +
				`"hooks": [{"command": "belay hook x", "async": ` + tt.async + `}]}]}}`

			wiring, err := tt.harness.Wiring("settings.json", []byte(file))

			if _, got := wiring.Hooks["PreToolUse"]; err != nil || got != tt.want {
				t.Errorf("got %v, %v", wiring.Hooks, err)
			}
		})
	}
}

func TestAHarnessIsFoundByAnyOfItsPrograms(t *testing.T) {
	for _, program := range cursor.Programs {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if cursor.IsOnPath() {
			t.Fatal("it is found on an empty PATH")
		}

		if err := os.WriteFile(filepath.Join(dir, program), nil, 0o700); err != nil {
			t.Fatal(err)
		}
		if !cursor.IsOnPath() {
			t.Errorf("it is not found by %s", program)
		}
	}
}
