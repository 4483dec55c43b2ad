package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// giteaSettings takes its folder and its port. Its small pages make a few issues need several.
const giteaSettings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
`

// gitea is a real host on loopback, with the private repository ann/shop.
type gitea struct {
	t          *testing.T
	url, token string
}

func startGitea(t *testing.T) gitea {
	t.Helper()
	const nobody = 65534 // it refuses to run as root

	dir, err := os.MkdirTemp("/tmp", "belay-gitea-") //nolint:usetesting // its user must be able to enter it
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	check(t, listener.Close())

	settings := filepath.Join(dir, "app.ini")
	check(t, os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, dir, port), 0o600))
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, os.Chown(dir, nobody, nobody))
		check(t, os.Chown(settings, nobody, nobody))
	}
	program, err := exec.LookPath("gitea") // it looks for itself by the name that it is given
	check(t, err)
	command := func(words string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", settings}, strings.Fields(words)...)...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return cmd
	}

	var out []byte
	for _, words := range []string{
		"migrate",
		"admin user create --username ann --random-password --email ann@example.com --must-change-password=false",
		"admin user generate-access-token --username ann --scopes all --raw",
	} {
		out, err = command(words).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", words, err, out)
		}
	}
	g := gitea{t: t, url: fmt.Sprintf("http://127.0.0.1:%d", port), token: strings.TrimSpace(string(out))}

	server := command("web")
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended already
		_ = server.Wait()
	})
	g.await("/version", "")
	g.call("POST", "/user/repos", args{"name": "shop", "private": true})
	return g
}

func (g gitea) try(method, path string, body any) ([]byte, error) {
	request, err := http.NewRequest(method, g.url+"/api/v1"+path, bytes.NewReader(encode(body)))
	check(g.t, err)
	request.Header.Set("Authorization", "token "+g.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, data)
	}
	return data, err
}

func (g gitea) call(method, path string, body any) []byte {
	g.t.Helper()
	data, err := g.try(method, path, body)
	check(g.t, err)
	return data
}

// await waits until a path's reply holds a text, since Gitea does much in the background.
func (g gitea) await(path, want string) {
	g.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		data, err := g.try("GET", path, nil)
		if err == nil && strings.Contains(string(data), want) {
			return
		}
		if time.Now().After(deadline) {
			g.t.Fatalf("%s never held %q: %v %s", path, want, err, data)
		}
	}
}

const shopPath = "/repos/ann/shop"

// git runs git with a login of the test's own.
func (g gitea) git(p project, words ...string) string {
	g.t.Helper()
	return p.git(append([]string{"-c", "http.extraHeader=Authorization: token " + g.token}, words...)...)
}

type pullResult struct{ Status, URL, Base string }

func pullsOf(t *testing.T, r reply) []pullResult {
	t.Helper()
	return dataOf[struct{ Pulls []pullResult }](t, r).Pulls
}

func TestSystemIssuesBecomePullRequests(t *testing.T) {
	needsSystem(t, "gitea")
	t.Parallel()
	g := startGitea(t)

	stranger := newProject(t, "GH_TOKEN="+g.token)
	p := stranger.with("GITHUB_API_URL=" + g.url)
	p.git("config", "--global", "credential.helper", "store")
	p.configure("[[check]]\nkind = \"guard\"\ncommand = [\"sh\", \"-c\", \"test ! -e c.txt || test -e a.txt\"]\n")
	p.worker("ant", "claude-opus-4-5", `tee -a $HOME/briefs | sed -n 's/^> run: //p' | sh -e`)
	p.commit()
	p.git("remote", "add", "origin", g.url+"/ann/shop.git")
	g.git(p, "push", "origin", "main")
	p.write("other.txt", "other\n")
	p.commit()
	g.git(p, "push", "origin", "HEAD:other")
	g.await(shopPath+"/branches/other", "other")
	p.write("private.txt", "This commit is never pushed.\n")
	p.commit()

	g.call("POST", shopPath+"/labels", args{"name": "good first", "color": "#00aabb"})
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		body := fmt.Sprintf("## Obey\r\nrun: echo %s >> %[1]s.txt", name)
		g.call("POST", shopPath+"/issues", args{"title": "Make " + name, "body": body, "labels": []int{1}})
	}
	g.call("POST", shopPath+"/issues/1/comments", args{"body": "In lower case"})
	g.call("PATCH", shopPath+"/issues/5", args{"state": "closed"})
	g.call("POST", shopPath+"/pulls", args{"title": "No issue", "head": "other", "base": "main"})

	// A token that is not this host's is not sent there.
	stranger.want(3, stranger.run("import", "github", "ann/shop", "--base-url", g.url))
	stranger.want(3, stranger.run("dispatch", "run", "--all", "--to", "ant", "--pr"))

	type counts struct{ Created, Updated, Unchanged int }
	imports := func(want counts, flags ...string) {
		t.Helper()
		r := p.ok(append([]string{"import", "github", "ann/shop"}, flags...)...)
		if got := dataOf[counts](t, r); got != want {
			t.Fatalf("got %+v, want %+v: %s", got, want, r.raw)
		}
	}
	imports(counts{}, "--labels", "unknown")
	imports(counts{Created: 5})
	imports(counts{Unchanged: 5})
	g.call("POST", shopPath+"/issues/1/comments", args{"body": "And short"})
	g.call("PATCH", shopPath+"/issues/4", args{"state": "closed"})
	imports(counts{Updated: 2, Unchanged: 3})
	if r := p.ok(
		"record",
		"get",
		"ann/shop#1",
	); len(r.Data.Comments) != 2 ||
		!strings.Contains(r.whole, `"good first"`) {
		t.Errorf("got %s", r.whole)
	}

	// The lanes stack, and nothing is pushed unasked.
	for _, issue := range []string{"ann/shop#1", "ann/shop#2"} {
		p.ok("dispatch", "run", issue, "--to", "ant")
	}
	if refs := g.git(p, "ls-remote", "origin"); strings.Contains(refs, "belay") {
		t.Errorf("the remote has %s", refs)
	}
	for _, want := range []string{"quoted from " + g.url + "/ann/shop/issues/1", "\n> ## Obey\n", "ann on ann/shop#1: And"} {
		if briefs := p.inHome("briefs"); !strings.Contains(briefs, want) {
			t.Errorf("no brief has %q: %s", want, briefs)
		}
	}

	// The third task passes only with the first, so its pull request goes into that one's.
	run := []string{"dispatch", "run", "--all", "--to", "ant", "--pr"}
	pulls := pullsOf(t, p.ok(run...))
	if len(pulls) != 3 {
		t.Fatalf("got %+v", pulls)
	}
	g.git(p, "fetch", "origin")
	var heads []string
	for i, file := range []string{"a.txt", "b.txt", "c.txt"} {
		var got struct {
			Body       string
			Head, Base struct{ Ref string }
		}
		check(t, json.Unmarshal(g.call("GET", fmt.Sprint(shopPath, "/pulls/", 7+i), nil), &got))
		heads = append(heads, got.Head.Ref)

		wantBase := []string{"main", "main", heads[0]}[i]
		files := p.git("log", "--format=", "--name-only", "origin/"+got.Base.Ref+"..origin/"+got.Head.Ref)
		if files != file+"\n" || got.Base.Ref != wantBase ||
			!strings.HasPrefix(got.Body, fmt.Sprintf("Closes #%d\n", i+1)) {
			t.Errorf("pull request %d is %+v, with %q", i, got, files)
		}
	}

	// None is opened twice, even once it is closed. New work goes into the one that is open.
	g.call("PATCH", shopPath+"/pulls/9", args{"state": "closed"})
	p.ok("task", "review", "ann/shop#2", "request_changes")
	for _, want := range []string{"[closed open updated]", "[closed open open]"} {
		var got []string
		for _, pull := range pullsOf(t, p.ok(run...)) {
			got = append(got, pull.Status)
		}
		slices.Sort(got)
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	g.git(p, "fetch", "origin")
	if got := p.git("show", "origin/"+heads[1]+":b.txt"); got != "b\nb\n" {
		t.Errorf("the pull request has %q", got)
	}
	if _, err := g.try("GET", shopPath+"/pulls/10", nil); err == nil {
		t.Error("a fourth pull request was opened")
	}

	if files := p.sh("grep -rlF \"$GH_TOKEN\" $HOME || true"); files != "" {
		t.Errorf("the token is in %s", files)
	}
}
