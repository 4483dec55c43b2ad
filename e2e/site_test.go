package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// site is a running belay serve, as one caller sees it.
type site struct {
	t          *testing.T
	url, token string
	cmd        *exec.Cmd
}

func (p project) site(flags ...string) site {
	p.t.Helper()
	if !slices.Contains(flags, "--addr") {
		flags = append(flags, "--addr", "127.0.0.1:0")
	}
	s := site{t: p.t, cmd: p.command(append([]string{"serve", "--json"}, flags...)...)}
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

func (p project) token(name, role string) string {
	return dataOf[struct{ Token string }](p.t, p.ok("token", "add", name, "--role", role)).Token
}
