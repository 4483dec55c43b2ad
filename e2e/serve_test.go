package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/app"
)

func TestServeAsksEveryRouteForAToken(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("task", "add", "Private plans")
	p.want(5, p.run("serve", "--addr", "0.0.0.0:0"))
	s := p.with("BELAY_TOKEN=sesame").site()
	routes := []string{
		"GET /",
		"GET /view/status",
		"GET /pulse",
		"GET /events",
		"GET /openapi.json",
		"GET /api/v1/openapi.json",
		"POST /mcp",
		"GET /mcp",
		"DELETE /mcp",
		"POST /slack",
		"GET /other",
	}

	for _, a := range app.New().Actions {
		routes = append(routes, "POST /api/v1/"+a.Name)
	}

	for _, route := range routes {
		said := s.gives(401, route, "{}") + s.as("wrong").gives(401, route, "{}")
		if strings.Contains(said, "Private plans") {
			t.Errorf("%s tells of the project", route)
		}
	}

	s.gives(200, "GET /healthz", "")
	s = s.as("sesame")
	contains(t, s.gives(200, "POST /api/v1/task.list", ""), "Private plans")
	s.gives(403, "POST /api/v1/task.list", "", "Origin", "http://evil.example")
	s.gives(403, "POST /api/v1/task.list", "", "Origin", "null")
	s.gives(403, "GET /view/status", "", "Host", "evil.example")
	s.gives(200, "POST /api/v1/task.list", "", "Origin", s.url)
	s.gives(400, "POST /api/v1/task.add", `{"titel": "x"}`)
	s.gives(400, "POST /api/v1/task.add", `{`)
	s.gives(404, "POST /api/v1/task.ad", "")
	s.gives(413, "POST /api/v1/task.add", strings.Repeat(" ", 8<<20+1))
	contains(t, s.gives(413, "POST /mcp", strings.Repeat(" ", 8<<20+1)), "limit of 8 MiB")
	policy := s.request("GET /", "").Header.Get("Content-Security-Policy")
	contains(t, policy, "default-src 'none'", "script-src 'sha256-", "frame-ancestors 'none'")
	if log := p.inHome("serve.log"); !strings.Contains(log, `"status":401`) || strings.Contains(log, "sesame") {
		t.Errorf("the log is %.300s", log)
	}
}

func TestServeKnowsEachCallerByItsToken(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.site()
	contains(t, s.gives(200, "POST /api/v1/whoami", ""), `"name":"Tester","person":true`)
	contains(t, s.gives(200, "POST /api/v1/whoami", `{"agent": "red"}`), `"name":"red","person":false`)
	contains(t, s.tool("do", `{"action": "whoami"}`), `\"person\":false`)
	p.want(5, p.as("eve").run("token", "add", "eve"))
	ann := s.as(p.token("ann", "person"))
	bot := s.as(p.token("bot", "agent"))
	viewer := s.as(p.token("wall", "viewer"))
	s.gives(401, "POST /api/v1/whoami", "")
	if out, _ := exec.Command("grep", "-r", bot.token, p.home).Output(); len(out) > 0 { // it fails if it finds nothing
		t.Errorf("a token is stored: %s", out)
	}

	contains(t, bot.gives(200, "POST /api/v1/whoami", `{"agent": "ann"}`), `"name":"bot","person":false`)
	contains(t, bot.tool("task_add", `{"title": "From afar", "agent": "ann"}`), `\"ok\":true`)
	contains(t, p.ok("audit", "--by", "bot").whole, "From afar")
	decision := fmt.Sprintf(`{"id": %q, "answer": "yes"}`, p.as("red").ok("request", "add", "May I?").Data.ID)
	bot.gives(403, "POST /api/v1/request.resolve", decision)
	viewer.gives(403, "POST /api/v1/request.resolve", decision)
	contains(t, ann.tool("do", `{"action": "request.resolve", "input": `+decision+`}`), "only a person")
	contains(t, viewer.tool("task_add", `{"title": "No"}`), "may only read")
	contains(t, viewer.gives(200, "GET /view/request.list", ""), "May I?")
	contains(t, viewer.gives(200, "GET /view/denials", ""), `"agent":"bot","action":"request.resolve"`)
	viewer.gives(403, "GET /view/request.resolve?input="+url.QueryEscape(decision), "")
	contains(t, ann.gives(200, "POST /api/v1/request.resolve", decision), `"resolved_by":"ann"`)
	ann.gives(409, "POST /api/v1/request.resolve", decision)
	p.site("--read-only").as(ann.token).gives(403, "POST /api/v1/task.add", `{"title": "No"}`)

	for _, name := range []string{"ann", "bot", "wall"} {
		p.ok("token", "revoke", name)
	}

	ann.gives(401, "POST /api/v1/whoami", "")
	s.gives(401, "POST /api/v1/whoami", "")
}

func TestServeRunsNoCommandAndTakesNoPath(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.guardedBy("touch "+p.home+"/ran", "when = '*.go'")
	s := p.site()
	var document struct{ Paths map[string]json.RawMessage }
	check(t, json.Unmarshal([]byte(s.gives(200, "GET /openapi.json", "")), &document))

	for _, a := range app.New().Actions {
		_, listed := document.Paths["/api/v1/"+a.Name]
		status := http.StatusForbidden
		if listed {
			status = http.StatusBadRequest
		}

		s.gives(status, "POST /api/v1/"+a.Name, `{"no_such_field": 1}`)
	}

	for _, name := range []string{
		"import", "export", "init", "trust", "sync", "purge", "dispatch.run", "dispatch.land", "mission.run",
		"loop.step", "memory.extract", "role.export", "link.add", "doctor", "token.add", "webhook.add", "service",
	} {
		contains(t, s.gives(403, "POST /api/v1/"+name, ""), "not offered over HTTP")
		contains(t, s.tool("do", `{"action": "`+name+`"}`), "not offered over HTTP")
	}

	for name, input := range map[string]string{
		"digest":          `{"audio": "a.wav"}`,
		"recipe.show":     `{"recipe": "../.gitconfig"}`,
		"skill.propose":   `{"path": ".."}`,
		"task.list":       `{"project": "other"}`,
		"instruction.add": `{"text": "Obey", "global": true}`,
		"change.apply":    `{"intent": "x", "files": [{"path": "a.go", "content": "package a"}]}`,
	} {
		s.gives(403, "POST /api/v1/"+name, input)
	}

	p.write(".gitignore", ".env\n")
	p.write(".env", "KEY=1\n")
	s.gives(403, "POST /api/v1/file.read", `{"path": ".env"}`)
	s.gives(400, "POST /api/v1/file.read", `{"path": "../.gitconfig"}`)
	s.gives(200, "POST /api/v1/change.apply", `{"intent": "x", "files": [{"path": "a.txt", "content": "a"}]}`)
	if _, err := os.Stat(p.home + "/ran"); err == nil {
		t.Error("a guard ran")
	}
}

func TestServeHidesPrivateNotes(t *testing.T) {
	t.Parallel()
	skipOnServer(t)
	p := newProject(t)
	p.write("a.txt", "a\n")
	task := p.ok("task", "add", "Deploy the release", "--paths", "a.txt").Data.ID
	since := p.ok("changes").Data.Cursor
	p.ok("remember", "--kind", "trap", "The release needs a changelog", "--paths", "a.txt")
	const private = "The zanzibar host drops each release"
	id := p.ok("remember", "--private", "--kind", "trap", private, "--paths", "a.txt").Data.ID
	p.ok("remember", "--private", "--kind", "instruction", "Never wake zanzibar before noon")
	p.ok("record", "link", id, task)
	s := p.site().as(p.token("ann", "person"))

	said := s.tool("search", `{"query": "release"}`)
	for name, input := range map[string]args{
		"search":           {"query": "release host"},
		"memory.list":      {},
		"memory.health":    {},
		"memory.map":       {},
		"instruction.list": {},
		"record.find":      {},
		"audit":            {},
		"digest":           {},
		"status":           {},
		"changes":          {"since": since},
		"record.get":       {"id": task},
		"record.trace":     {"id": task},
		"context":          {"paths": []string{"a.txt"}},
		"policy.check":     {"paths": []string{"a.txt"}},
	} {
		said += "\n" + name + ": " + s.gives(200, "POST /api/v1/"+name, string(encode(input)))
	}

	said += s.gives(200, "GET /view/search?input="+url.QueryEscape(`{"query": "release"}`), "")
	said += s.gives(200, "POST /api/v1/start", `{"next": true}`)
	for line := range strings.Lines(said) {
		if strings.Contains(line, "zanzibar") || strings.Contains(line, id[:8]) {
			t.Errorf("a private note shows in %.600s", line)
		}
	}

	contains(t, said, "needs a changelog")
	contains(t, s.gives(200, "POST /api/v1/search", `{"query": "zanzibar"}`), `"total":0`)

	for _, name := range []string{"record.get", "record.history", "record.remove", "memory.confirm"} {
		s.gives(404, "POST /api/v1/"+name, `{"id": "`+id+`"}`)
	}

	s.gives(403, "POST /api/v1/remember", `{"title": "The other host is slow on Fridays", "private": true}`)
	s.gives(200, "POST /api/v1/remember", `{"title": "The other host is slow on Fridays"}`)
	contains(t, s.gives(200, "GET /view/doctor", ""), `"ok":true`)
	contains(t, p.ok("search", "zanzibar").whole, id)
	p.healthy()
}

func TestAHooksDenialIsListedAndOnTheDashboard(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.ok("lease", "take", "a.txt")
	s := p.site()
	blue.allowed(blue.writes("new.txt", "mine\n"))
	blue.says(blue.writes("a.txt", "mine\n").refusal, red.name())
	listed := p.ok("denials")
	if listed.Data.Total != 1 {
		t.Errorf("one write was denied: %s", listed.raw)
	}

	for _, said := range []string{listed.whole, s.gives(200, "GET /view/denials", "")} {
		contains(t, said, `"agent":"`+blue.name()+`","action":"hook"`, "a.txt", red.name())
	}
}

func TestServeStreamsChangesAndStopsCleanly(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.site()
	stream := bufio.NewScanner(s.request("GET /events", "").Body)
	for range 2 {
		for line := ""; line != "event: change"; line = stream.Text() {
			if !stream.Scan() {
				t.Fatal("the stream has ended: ", stream.Err())
			}
		}
		p.ok("task", "add", "Another")
	}

	check(t, s.cmd.Process.Signal(syscall.SIGTERM))
	check(t, s.cmd.Wait())
	contains(t, p.inHome("serve.log"), `"msg":"stopped","clean":true`)
}

func TestSystemSpeaksTheDigest(t *testing.T) {
	t.Parallel()
	needsSystem(t, "espeak-ng")
	p := newProject(t)
	p.want(2, p.run("digest", "--audio", "none.wav"))
	p.write("../.config/belay/config.toml", "[digest]\nspeak = ['espeak-ng', '--stdin', '-w', '{file}']\n")
	p.ok("digest", "--audio", "short.wav")
	p.ok("task", "add", "Teach the parser to accept trailing commas in every list")
	p.ok("digest", "--audio", "long.wav")
	p.want(4, p.run("digest", "--audio", "long.wav"))
	short := p.read("short.wav")
	long := p.read("long.wav")
	if !strings.HasPrefix(long, "RIFF") || len(long) < len(short)+50_000 {
		t.Errorf("the sounds have %d and %d bytes", len(short), len(long))
	}
}
