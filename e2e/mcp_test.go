package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestMCPRunsTheWholeLoop(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	red := p.serve()
	blue := p.serve()

	first := red.ok("task_add", args{"title": "Add a greeting", "paths": []string{"hello.txt"}}).Data.ID
	red.ok("task_add", args{"title": "Translate it", "paths": []string{"hello.txt"}, "after": []string{first}})
	if got := red.ok("start", args{"next": true, "wait_for_previous": true}).Data.Task.ID; got != first {
		t.Fatalf("start claimed %q", got)
	}

	hello := args{"intent": "Greet", "files": []file{{Path: "hello.txt", Content: "hello\n"}}}
	blue.gives(fault.Leased, "change_apply", hello)
	blue.gives(fault.Claimed, "do", args{"action": "task.done", "input": args{"id": first}})
	red.ok("change_apply", hello)
	decision := args{"title": "Greetings are lower case", "kind": "decision", "paths": []string{"hello.txt"}}
	note := red.ok("remember", decision).Data.ID
	red.ok("finish", args{"summary": "It greets.", "done": true})

	if brief := blue.ok("start", args{"next": true}).Data.Brief; !strings.Contains(brief, "Greetings are lower case") {
		t.Errorf("the brief lacks the decision:\n%s", brief)
	}
	if found := blue.ok("search", args{"query": "greeting case"}).Data.Items; found[0].ID != note {
		t.Errorf("search found %v", found)
	}

	hola := args{"files": []file{{Path: "hello.txt", Content: "hola\n"}}}
	blue.gives(fault.Conflict, "change_apply", hola)
	blue.ok("file_read", args{"path": "hello.txt"})
	digest := blue.ok("change_apply", hola).Data.Digest
	blue.ok("do", args{"action": "change_rollback", "input": `{"digest":"` + digest + `"}`})
	if got := p.read("hello.txt"); got != "hello\n" {
		t.Errorf("the file holds %q", got)
	}

	if r := blue.gives(fault.Invalid, "task_add", args{"titel": "x", "priority": "high"}); len(r.Error.Issues) != 3 {
		t.Errorf("want three faults at once: %s", r.raw)
	}

	r := blue.gives(fault.Invalid, "do", args{"action": "task.don"})
	if !strings.Contains(r.raw, "did you mean task.done") {
		t.Errorf("no suggestion: %s", r.raw)
	}

	blue.gives(fault.Refused, "do", args{"action": "lease.break", "input": args{"paths": []string{"."}}})
	p.healthy()
}

func TestMCPDefaultListIsSmall(t *testing.T) {
	t.Parallel()
	c := newProject(t).serve()
	tools := c.tools()
	t.Logf("%d tools in %d bytes", len(tools), len(encode(tools)))
	if size := len(encode(tools)); len(tools) > 12 || size > 10_000 {
		t.Errorf("%d tools in %d bytes", len(tools), size)
	}

	for name, readOnly := range map[string]bool{
		"start":        false,
		"remember":     false,
		"search":       true,
		"change_apply": false,
		"finish":       false,
		"commit":       false,
		"test":         false,
		"do":           false,
		"describe":     true,
	} {
		i := slices.IndexFunc(tools, func(tool *sdk.Tool) bool { return tool.Name == name })
		if i < 0 || tools[i].Annotations.ReadOnlyHint != readOnly {
			t.Errorf("%s is missing, or wrongly annotated", name)
		}
	}

	// The last release listed these.
	c.ok("context", args{})
	c.ok("lease_take", args{"paths": []string{"a"}})

	overview := c.ok("describe", args{}).raw
	t.Logf("describe gives %d bytes", len(overview))
	if len(overview) > 4000 || !strings.Contains(overview, "timeline.show") {
		t.Errorf("describe gave %d bytes: %s", len(overview), overview)
	}
	contains(t, c.ok("describe", args{"query": "lock a file"}).raw, "Reserve files")

	for _, word := range []string{"start", "change_apply", "remember", "finish"} {
		if !strings.Contains(c.InitializeResult().Instructions[:240], word) {
			t.Errorf("the start of the instructions lacks %s", word)
		}
	}
}

// A field that no action has can only be refused by that action's own
// validation, whose hint names the action.
func TestEveryActionReachesEverySurface(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	all := p.serve("--tools", "all")
	small := p.serve()

	actions := app.New().Actions
	tools := all.tools()
	if len(tools) != len(actions)+len([]string{"do", "describe"}) {
		t.Errorf("%d tools for %d actions", len(tools), len(actions))
	}

	probe := args{"no_such_field": true}
	for _, a := range actions {
		for surface, r := range map[string]reply{
			"the command line": p.call(probe, a.Command()...),
			"its tool":         all.call(a.Tool(), probe),
			"do":               small.call("do", args{"action": a.Name, "input": probe}),
		} {
			if !r.Error.Issues.Has("no_such_field") || !strings.Contains(r.Error.Hint, "schema "+a.Name+"`") {
				t.Errorf("%s is not reached through %s: %s", a.Name, surface, r.raw)
			}
		}
		if r := small.ok("describe", args{"action": a.Name}); r.Data.Title != a.Name {
			t.Errorf("describe %s gave %s", a.Name, r.raw)
		}
	}

	// These make a harness drop a tool, or all of them.
	unportable := regexp.MustCompile(`"(oneOf|anyOf|\$ref)"|"type":\[|"(items|additionalProperties)":true`)
	for _, tool := range tools {
		s := encode(tool.InputSchema)
		if unportable.Match(s) || !bytes.HasSuffix(s, []byte(`"type":"object"}`)) || tool.OutputSchema != nil {
			t.Errorf("%s has the schema %s", tool.Name, s)
		}
	}

	for _, tool := range p.serve("--tools", "tasks").tools() {
		if !regexp.MustCompile(`^(task_|sequence_|vocabulary_|do$|describe$)`).MatchString(tool.Name) {
			t.Errorf("the category tasks lists %s", tool.Name)
		}
	}
}

func TestMCPResourcesAndPrompts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.ok("task", "add", "Paint the zeppelin").Data.ID
	c := p.serve()
	for uri, want := range map[string]string{
		"belay://board":            "Paint the zeppelin",
		"belay://records":          id,
		"belay://records/" + id:    `"comments":[]`,
		"belay://schemas":          "change.apply",
		"belay://schemas/task.add": `"required":["title"]`,
	} {
		result, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri})
		check(t, err)
		if !strings.Contains(result.Contents[0].Text, want) {
			t.Errorf("%s lacks %s: %s", uri, want, result.Contents[0].Text)
		}
	}

	if _, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "belay://records/none"}); err == nil {
		t.Error("a missing record was read")
	}

	for name, argument := range map[string]string{
		"ask":      "question",
		"recall":   "topic",
		"remember": "text",
		"decide":   "decision",
		"status":   "unused",
	} {
		params := &sdk.GetPromptParams{Name: name, Arguments: map[string]string{argument: "zeppelins"}}
		result, err := c.GetPrompt(t.Context(), params)
		check(t, err)
		if !bytes.Contains(encode(result), []byte(id)) {
			t.Errorf("the prompt %s lacks the record: %s", name, encode(result))
		}
	}

	if _, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "ask"}); err == nil {
		t.Error("a prompt was given without its argument")
	}
}

func TestMCPTellsAgentsApartOnEachCall(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	c := p.with("CURSOR_AGENT=1").serve("--tools", "all") // a harness that names no session
	if c.ok("whoami", nil).Data.Person {
		t.Error("an MCP caller is a person")
	}

	c.ok("lease_take", args{"paths": []string{"a"}, "agent": "red"})
	c.gives(fault.Leased, "lease_take", args{"paths": []string{"a"}, "agent": "blue"})
	p.as("red").ok("lease", "take", "a")

	one, two := c, c
	one.meta = sdk.Meta{"threadId": "one", "sessionId": "one"}
	two.meta = sdk.Meta{"threadId": "two", "sessionId": "two"}
	one.ok("lease_take", args{"paths": []string{"b"}})
	two.gives(fault.Leased, "lease_take", args{"paths": []string{"b"}})
	p.with("CODEX_THREAD_ID=one").ok("lease", "take", "b")
}

func TestMCPStaysInsideItsRoots(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	other := newProject(t)
	c := p.serve()
	side := p.worktree("side")
	writeIn := func(dir string) args { return args{"cwd": dir, "files": []file{{Path: "f", Content: "x"}}} }
	c.ok("change_apply", writeIn(side.dir))
	if side.read("f") != "x" || p.snapshot() != "/\n" {
		t.Error("the change did not go to the linked worktree alone")
	}

	other.write("notes.jsonl", `{"kind":"fact","title":"Private"}`)
	check(t, os.Symlink(other.dir, filepath.Join(p.dir, "link")))

	for _, dir := range []string{other.dir, "link", ".."} {
		c.gives(fault.Refused, "change_apply", writeIn(dir))
		notes := args{"format": "jsonl", "path": dir + "/notes.jsonl"}
		c.gives(fault.Refused, "do", args{"action": "import", "input": notes})
	}

	rooted := p.serve("--root", other.dir)
	rooted.gives(fault.Refused, "change_apply", writeIn(p.dir))
	rooted.ok("change_apply", writeIn(""))
	if other.read("f") != "x" {
		t.Error("the change did not go to the root")
	}
}

func TestMCPKeepsParallelWrites(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	servers := []client{p.serve(), p.serve()}
	race(40, func(i int) { servers[i%2].ok("remember", args{"title": fmt.Sprint("Note ", i)}) })
	if total := p.ok("record", "find").Data.Total; total != 40 {
		t.Errorf("%d of 40 notes were kept", total)
	}
	p.healthy()
}

func TestMCPLeaksNothing(t *testing.T) {
	if runtime.GOOS != "linux" || hasRaceDetector() {
		t.Skip("it reads memory use from /proc")
	}

	t.Parallel()
	p := newProject(t)
	c := p.serve()
	id := c.ok("task_add", args{"title": "Busy"}).Data.ID
	use := func(calls int) (descriptors, kibibytes int) {
		for i := range calls {
			switch {
			case i%200 == 0:
				c.ok("change_apply", args{"files": []file{{Path: "f", Content: fmt.Sprint(i)}}})
			case i%10 == 0:
				c.gives(fault.NotFound, "record_get", args{"id": "none"})
			default:
				c.ok("record_get", args{"id": id})
			}
		}

		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", c.pid))
		check(t, err)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
		check(t, err)
		kibibytes, err = strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))
		check(t, err)
		return len(open), kibibytes
	}

	warmUp, calls := 300, 1000
	if soaking() {
		calls = 10_000
	} else if testing.Short() { // on a server each call connects, which is slow
		warmUp, calls = 100, 200
	}

	earlyFiles, earlyMemory := use(warmUp)
	lateFiles, lateMemory := use(calls)
	if lateFiles > earlyFiles || lateMemory > earlyMemory*3/2 {
		t.Errorf("descriptors went from %d to %d, and memory from %d to %d KiB",
			earlyFiles, lateFiles, earlyMemory, lateMemory)
	}
}

// A script may pipe requests in and close stdin at once.
func TestMCPAnswersEveryLineWithProtocolOnly(t *testing.T) {
	t.Parallel()
	cmd := newProject(t).command("mcp", "--json")
	nested := strings.Repeat("[", 500) + strings.Repeat("]", 500)
	cmd.Stdin = strings.NewReader("\ufeff" + strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		``,
		`not json`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"remember","arguments":{"title":` +
			nested + `}}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"remember","arguments":{"title":"This one is kept"}}}`,
		`{"jsonrpc":"2.0","id":4,"method":"no/such"}`,
		`{"id":5,"method":"ping"}`,
	}, "\r\n"))
	out, err := cmd.Output()
	check(t, err)
	answers := map[int]string{}
	for line := range strings.Lines(string(out)) {
		var message struct {
			JSONRPC string
			ID      int
		}

		err := json.Unmarshal([]byte(line), &message)
		if err != nil || message.JSONRPC != "2.0" {
			t.Errorf("not protocol: %s", line)
		}

		answers[message.ID] = line
	}

	for id, want := range []string{"-32700", "serverInfo", "invalid_input", "stored", "-32601", "-32600"} {
		if !strings.Contains(answers[id], want) {
			t.Errorf("answer %d lacks %s: %s", id, want, answers[id])
		}
	}
}

func TestSetUpRunsThroughMCP(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.dir = filepath.Join(p.home, "fresh")
	check(t, os.Mkdir(p.dir, 0o777))
	p.git("init", "--quiet")
	c := p.serve()
	c.gives(fault.NotInitialised, "start", nil)
	c.ok("do", args{"action": "init", "input": args{"harness": []string{"claude"}}})
	c.ok("start", nil)
	p.says(c.ok("do", args{"action": "registry.list"}).whole, `"name":"belay"`)
}
