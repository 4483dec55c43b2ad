package e2e

import (
	"bufio"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/manage/event"
)

// site is a running belay serve, as one caller sees it.
type site struct {
	t          *testing.T
	url, token string
	cmd        *exec.Cmd
}

func (p project) site(flags ...string) site {
	p.t.Helper()
	s := site{t: p.t, cmd: p.command(append([]string{"serve", "--addr", "127.0.0.1:0", "--json"}, flags...)...)}
	out, err := s.cmd.StdoutPipe()
	check(p.t, err)
	logs, err := os.Create(filepath.Join(p.home, "serve.log"))
	check(p.t, err)
	s.cmd.Stderr = logs

	check(p.t, s.cmd.Start())
	check(p.t, logs.Close())
	p.t.Cleanup(s.kill)
	var said struct{ Data struct{ URL string } }
	check(p.t, json.NewDecoder(out).Decode(&said))
	if said.Data.URL == "" {
		p.t.Fatal("it does not listen")
	}

	s.url = said.Data.URL
	return s
}

func (s site) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func (s site) as(token string) site {
	s.token = token
	return s
}

func (s site) request(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	check(s.t, err)
	if s.token != "" {
		req.Header.Set("Authorization", "Bearer "+s.token)
	}

	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}

	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	reply, err := (&http.Client{Timeout: 30 * time.Second}).Do(req)
	check(s.t, err)
	s.t.Cleanup(func() { _ = reply.Body.Close() })
	return reply
}

func (s site) gives(status int, route, body string, headers ...string) string {
	s.t.Helper()
	reply := s.request(route, body, headers...)
	data, err := io.ReadAll(reply.Body)
	check(s.t, err)
	if reply.StatusCode != status {
		s.t.Errorf("%s %.100s: status %d, want %d: %.300s", route, body, reply.StatusCode, status, data)
	}
	return string(data)
}

func (s site) tool(name, arguments string) string {
	s.t.Helper()
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	return s.gives(200, "POST /mcp", fmt.Sprintf(call, name, arguments),
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
}

func contains(t *testing.T, said string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("%q is not in %.1500s", part, said)
		}
	}
}

func (p project) token(name, role string) string {
	return dataOf[struct{ Token string }](p.t, p.ok("token", "add", name, "--role", role)).Token
}

func TestServeAsksEveryRouteForAToken(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("task", "add", "Private plans")
	p.want(5, p.run("serve", "--addr", "0.0.0.0:0"))
	s := p.with("BELAY_TOKEN=sesame").site()
	routes := []string{
		"GET /",
		"GET /view/now",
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
	s.gives(403, "GET /view/now", "", "Host", "evil.example")
	s.gives(200, "POST /api/v1/task.list", "", "Origin", s.url)
	s.gives(400, "POST /api/v1/task.add", `{"titel": "x"}`)
	s.gives(400, "POST /api/v1/task.add", `{`)
	s.gives(404, "POST /api/v1/task.ad", "")
	s.gives(413, "POST /api/v1/task.add", strings.Repeat(" ", 8<<20+1))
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
	contains(t, viewer.gives(200, "GET /view/now", ""), "May I?", `"agent":"bot","action":"request.resolve"`)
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

	said += s.gives(200, "GET /view/memory?q=release", "") + s.gives(200, "POST /api/v1/start", `{"next": true}`)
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
	contains(t, s.gives(200, "GET /view/doctor", ""), `"doctor":{"v":1,"ok":true`)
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

	var view struct{ Denials json.RawMessage }
	check(t, json.Unmarshal([]byte(s.gives(200, "GET /view/now", "")), &view))

	for _, said := range []string{listed.whole, string(view.Denials)} {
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

// receiver keeps the deliveries that it has accepted.
type receiver struct {
	*httptest.Server
	down    atomic.Bool
	refused atomic.Int32
	mu      sync.Mutex
	got     []delivery
}

type delivery struct {
	http.Header
	body []byte
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body) // a short one fails its signature
		if r.down.Load() {
			r.refused.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, delivery{req.Header, body})
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) all() []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func signatureOf(secret, message string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(message))
	return hex.EncodeToString(h.Sum(nil))
}

func TestServeDeliversEveryEventToAReceiverThatWasDown(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	r := newReceiver(t)
	waker := newReceiver(t)
	p.ok("task", "add", "Before the webhook")
	added := p.ok("webhook", "add", "ci", r.URL+"/hidden")
	verifier, err := webhooks.NewWebhook(dataOf[struct{ Secret string }](t, added).Secret)
	check(t, err)
	wake := args{
		"name":   "wake",
		"to":     waker.URL,
		"format": "agent-wake",
		"secret": "shh",
		"events": []string{"request", "trap"},
	}

	p.want(0, p.call(wake, "webhook", "add"))

	r.down.Store(true)
	s := p.site()
	want := []string{"request.created May I?", "trap.created Tabs break the parser"}
	p.as("red").ok("request", "add", "May I?")
	p.ok("remember", "--kind", "trap", "Tabs break the parser")
	if database(t) == nil { // a server takes no private note
		p.ok("remember", "--private", "The staging host is flaky on Mondays")
	}

	eventually(t, "it was tried twice", func() bool { return r.refused.Load() >= 2 && len(waker.all()) == 2 })
	s.kill()
	var lines strings.Builder
	for i := range 150 {
		fmt.Fprintf(&lines, `{"kind": "task", "title": "Task %d"}`+"\n", i)
		want = append(want, fmt.Sprint("task.created Task ", i))
	}

	p.write("many.jsonl", lines.String())
	p.ok("import", "jsonl", "many.jsonl")
	said := p.want(1, p.run("webhook", "deliver")).whole
	if !strings.Contains(said, "status 503") || strings.Contains(said, "hidden") {
		t.Errorf("a failed delivery says %s", said)
	}

	r.down.Store(false)
	p.site()
	var got []string
	eventually(t, "all have arrived", func() bool {
		got = nil
		for _, d := range r.all() {
			var batch struct {
				Data struct{ Events []event.Event }
			}

			check(t, verifier.Verify(d.body, d.Header))
			check(t, json.Unmarshal(d.body, &batch))
			for _, e := range batch.Data.Events {
				got = append(got, e.Type+" "+e.Title)
			}
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) || len(r.all()) > 3 {
		t.Errorf("%d deliveries had %q", len(r.all()), got)
	}

	for i, d := range waker.all() {
		kind := []string{`"wake":true`, `"kind":"note-change"`}[i%2]
		contains(t, string(d.body),
			kind, `"event_id":"`+d.Get("X-AgentWake-Event-Id"), `"source":"`+d.Get("X-AgentWake-Source"))
		contains(t, d.Get("X-AgentWake-Signature"), "sha256="+signatureOf("shh", string(d.body)))
	}
}

func TestADeliveryByHandEndsAWebhooksBackoff(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	r := newReceiver(t)
	p.ok("webhook", "add", "ci", r.URL)
	p.ok("task", "add", "First")
	r.down.Store(true)

	for range 8 { // the next try is then two minutes away
		p.want(1, p.run("webhook", "deliver"))
	}

	r.down.Store(false)
	p.ok("webhook", "deliver")
	p.ok("task", "add", "Second")
	p.site()
	eventually(t, "the second has arrived", func() bool { return len(r.all()) == 2 })
}

func TestServeTakesSignedAnswersFromSlackOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	slack := newReceiver(t)
	hook := args{"name": "slack", "to": slack.URL, "format": "slack", "secret": "signing", "people": []string{"U1=Ann"}}
	p.want(0, p.call(hook, "webhook", "add"))

	id := p.as("red").ok("request", "add", "<!channel> Deploy?", "--options", "No", "--options", "no").Data.ID
	s := p.with("BELAY_TOKEN=sesame").site()
	eventually(t, "it was posted", func() bool { return len(slack.all()) == 1 })
	var message struct {
		Text   string
		Blocks []struct {
			Text     struct{ Type, Text string }
			Elements []struct{ Value string }
		}
	}

	check(t, json.Unmarshal(slack.all()[0].body, &message))
	if strings.Contains(message.Text, "channel") || message.Blocks[0].Text.Type != "plain_text" {
		t.Errorf("an agent's text is markup in %s", slack.all()[0].body)
	}

	click := func(status int, member, secret string, off time.Duration) {
		t.Helper()
		const payload = `{"type": "block_actions", "user": {"id": %q}, "actions": [{"value": %q}]}`
		body := "payload=" + url.QueryEscape(fmt.Sprintf(payload, member, message.Blocks[1].Elements[1].Value))
		at := fmt.Sprint(time.Now().Add(off).Unix())
		signature := "v0=" + signatureOf(secret, "v0:"+at+":"+body)
		s.gives(status, "POST /slack", body, "X-Slack-Request-Timestamp", at, "X-Slack-Signature", signature)
	}

	click(401, "U1", "guessed", 0)
	click(401, "U1", "signing", -6*time.Minute)
	click(401, "U1", "signing", 6*time.Minute)
	click(403, "U2", "signing", 0)
	click(200, "U1", "signing", 0)
	click(409, "U1", "signing", 0)
	contains(t, p.ok("request", "list", "--all").whole, id, `"answer":"no","resolved_by":"Ann"`)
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
