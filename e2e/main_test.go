// Package e2e tests Belay as people and agents meet it: the built binary, real
// git, and real processes that race and die.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/pgtest"
	"github.com/belay-dev/belay/internal/platform/seeded"
	_ "github.com/belay-dev/belay/internal/surface/cli" // so that go test runs again when the binary's source changes
)

// bin holds belay as users get it, belay-failpoints, and a link to git.
var bin string

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, which every process of the tests would inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	defer os.RemoveAll(bin)
	defer server.Remove()
	seeded.Main(m, 40)
}

func build() (err error) {
	bin, err = os.MkdirTemp("", "belay-bin-")
	if err != nil {
		return err
	}

	for name, tags := range map[string]string{"belay": "", "belay-failpoints": "failpoints"} {
		flags := "-ldflags=-w"
		if runtime.GOOS == "linux" && !hasRaceDetector() { // as make builds it
			flags, tags = flags+" -extldflags -static", tags+",netgo,osusergo"
		}
		race, program := fmt.Sprint("-race=", hasRaceDetector()), filepath.Join(bin, name)
		cmd := exec.Command("go", "build", race, flags, "-tags="+tags, "-o", program, "../cmd/belay")
		out, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
	}

	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	return os.Symlink(git, filepath.Join(bin, "git"))
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// soaking reports whether the slowest tests should run at full size, as `make soak` asks.
func soaking() bool { return os.Getenv("BELAY_SOAK") != "" }

var server pgtest.Shared

// database says where the stores are: `make test-postgres` runs every test on a server.
func database(t testing.TB) []string {
	if os.Getenv("BELAY_TEST_POSTGRES") == "" {
		return nil
	}
	return []string{"BELAY_DATABASE_URL=" + server.Get(t).URL}
}

// skipOnServer skips a test that is about the store's own file, or about clones that each have one.
func skipOnServer(t *testing.T) {
	if database(t) != nil {
		t.Skip("the store is on a server")
	}
}

// skipIfShort skips a test in the runs that repeat the suite, with the race detector or on a server.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
}

// environment is all that a process under test is given.
func environment(home string) []string {
	return []string{
		"PATH=" + bin + ":/usr/bin:/bin",
		"HOME=" + home,
		"TMPDIR=" + home,
		"TZ=UTC",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, ".gitconfig"),
	}
}

const gitConfig = "[user]\n\tname = Tester\n\temail = tester@example.com\n[init]\n\tdefaultBranch = main\n"

// project is a worktree of a scratch repository, as one agent sees it.
type project struct {
	t         *testing.T
	home, dir string
	program   string
	env       []string
}

// newProject returns a repository in which init has run.
func newProject(t *testing.T, env ...string) project {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	p := project{
		t:       t,
		home:    home,
		dir:     filepath.Join(home, "repo"),
		program: "belay",
		env:     slices.Concat(environment(home), database(t), env),
	}

	check(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600))
	check(t, os.Mkdir(p.dir, 0o777))

	p.git("init", "--quiet")
	p.ok("init")
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p project) with(env ...string) project {
	p.env = slices.Concat(p.env, env)
	return p
}

func (p project) as(agent string) project { return p.with("BELAY_AGENT=" + agent) }

// faulty runs the binary that can be killed, failed or paused at a step.
func (p project) faulty(env ...string) project {
	p.program = "belay-failpoints"
	return p.with(env...)
}

func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(bin, p.program), args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p project) git(args ...string) string {
	p.t.Helper()
	p.program = "git"
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// worktree adds a linked worktree.
func (p project) worktree(name string) project {
	p.t.Helper()
	p.git("commit", "--quiet", "--allow-empty", "--message", "Start")
	p.git("worktree", "add", "--quiet", "../"+name)
	p.dir = filepath.Join(p.home, name)
	return p
}

// reply is an envelope, with the fields of data that tests read.
type reply struct {
	V        int
	OK       bool
	Error    fault.Error
	Warnings []string
	Data     struct {
		ID, Name, Status, Digest, Brief, Cursor, Body, SHA256, Title, Manifest string

		Person, Cut, Pgvector          bool
		Total, Created, Received, Sent int
		Conflicts                      json.RawMessage
		Claim                          struct{ Agent string }
		Task                           taskRef
		Items                          []item
		After                          []string
		Comments                       []struct{ Body string }
		Skipped                        []struct{ Reason string }
		StateDigest                    string `json:"state_digest"`
	}
	exit  int    // -1 if the process was killed
	raw   string // its start, for messages
	whole string
}

// taskRef is a task as a reply names it: by its id, or as an item.
type taskRef struct{ record.Item }

func (t *taskRef) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.ID)
	}
	return json.Unmarshal(data, &t.Item)
}

type item struct {
	record.Item
	Path, Agent string
	ExpiresAt   time.Time `json:"expires_at"`
}

func decode(t *testing.T, out []byte) (r reply) {
	t.Helper()
	err := json.Unmarshal(out, &r)
	if err != nil || r.V != 1 {
		t.Errorf("not one envelope (%v): %.2000s", err, out)
	}
	r.raw = fmt.Sprintf("%.2000s", out)
	r.whole = string(out)
	return r
}

// call runs an action with JSON input, which may be nil.
func (p project) call(input any, args ...string) reply {
	p.t.Helper()
	cmd := p.command(append(slices.Clone(args), "--json")...)
	if input != nil {
		cmd.Args = append(cmd.Args, "--input", "-")
		cmd.Stdin = bytes.NewReader(encode(input))
	}

	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output() // the exit status says more
	if cmd.ProcessState.ExitCode() == -1 {
		return reply{exit: -1}
	}

	r := decode(p.t, out)
	r.exit = cmd.ProcessState.ExitCode()
	if stderr.Len() > 0 || r.OK != (r.exit == 0) {
		p.t.Errorf("belay %v: exit %d, stderr %q, reply %s", args, r.exit, &stderr, r.raw)
	}
	return r
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func (p project) run(args ...string) reply {
	p.t.Helper()
	return p.call(nil, args...)
}

func (p project) ok(args ...string) reply {
	p.t.Helper()
	return p.want(0, p.run(args...))
}

func (p project) want(exit int, r reply) reply {
	p.t.Helper()
	if r.exit != exit {
		p.t.Errorf("exit %d, want %d: %s", r.exit, exit, r.raw)
	}
	return r
}

// healthy verifies the store against its log.
func (p project) healthy() {
	p.t.Helper()
	p.ok("doctor", "--strict")
}

type change struct {
	Intent string `json:"intent,omitempty"`
	Files  []file `json:"files"`
}

type file struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Edits   []edit `json:"edits,omitempty"`
	Delete  bool   `json:"delete,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Base    string `json:"base,omitempty"`
}

type edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (p project) apply(files ...file) reply {
	p.t.Helper()
	return p.call(change{Intent: "Test", Files: files}, "change", "apply")
}

func (p project) write(path, content string) {
	p.t.Helper()
	name := filepath.Join(p.dir, path)
	check(p.t, os.MkdirAll(filepath.Dir(name), 0o777))
	check(p.t, os.WriteFile(name, []byte(content), 0o644))
}

func (p project) read(path string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.dir, path))
	check(p.t, err)
	return string(data)
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) holds(path, want string) {
	p.t.Helper()
	if got := p.read(path); got != want {
		p.t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func (p project) commit() {
	p.t.Helper()
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "Work")
}

// snapshot describes every file and folder of the worktree, with bytes and modes.
func (p project) snapshot() string {
	p.t.Helper()
	var b strings.Builder
	check(p.t, filepath.Walk(p.dir, func(name string, info os.FileInfo, err error) error {
		path := strings.TrimPrefix(name, p.dir)
		switch {
		case err != nil:
		case info.IsDir() && (path == "/.git" || path == "/.belay"):
			return filepath.SkipDir
		case info.IsDir():
			fmt.Fprintln(&b, path+"/")
		case path != "/.git":
			fmt.Fprintf(&b, "%s %o %q\n", path, info.Mode(), p.read(path))
		}
		return err
	}))
	return b.String()
}

// race runs n functions at once.
func race(n int, do func(i int)) {
	var all sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		all.Go(func() {
			<-start
			do(i)
		})
	}
	close(start)
	all.Wait()
}

// sharedData returns a path in the public data sets, which are not part of this repository.
func sharedData(t *testing.T, path string) string {
	t.Helper()
	name, err := filepath.Abs(filepath.Join("../../shared/data", path))
	check(t, err)

	_, err = os.Stat(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return name
}

func sum(content string) string { return fsx.Sum([]byte(content)) }
