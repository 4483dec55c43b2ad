package e2e

import (
	"bufio"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

func onServer(url string) string { return "BELAY_DATABASE_URL=" + url }

func TestServerIsSharedByClonesAndKeepsProjectsApart(t *testing.T) {
	t.Parallel()
	url := server.Get(t).URL
	c := newProject(t, onServer(url)).clones("red", "blue")
	other := newProject(t, onServer(url))
	red, blue := c[0], c[1].with(onServer("")) // a harness may not pass the variable on
	id := red.ok("task", "add", "Parse the config", "--paths=a.txt").Data.ID
	red.ok("start", id)
	blue.says(blue.want(4, blue.run("task", "claim", id)).raw, "claimed by red")
	blue.says(blue.want(4, blue.run("lease", "take", "*.txt")).raw, "leased by red")
	blue.says(blue.session("s").writes("a.txt", "x").refusal, "leased by red")
	blue.says(blue.ok("search", "parseConfig").raw, id)
	blue.says(blue.ok("status").raw, `"name":"red"`)
	other.says(other.ok("record", "find").raw, `"total":0`)

	follower := blue.command("changes", "--follow", "--since", blue.ok("context").Data.Cursor, "--timeout=1m")
	out, err := follower.StdoutPipe()
	check(t, err)
	check(t, follower.Start())
	lines := bufio.NewScanner(out)
	for _, title := range []string{"First news", "Second news"} {
		red.ok("remember", title)
		lines.Scan()
		red.says(lines.Text(), title)
	}

	_ = follower.Process.Kill()
	_ = follower.Wait()

	// Two projects that were initialised apart become one.
	other.ok("task", "add", "From apart")
	other.write(".belay/config.toml", red.read(".belay/config.toml"))
	other.ok("project", "adopt")
	other.ok("task", "add", "Since then")
	if got := titles(red.ok("task", "ready").Data.Items); !slices.Equal(got, []string{"From apart", "Since then"}) {
		t.Errorf("ready are %v", got)
	}

	other.healthy()
}

func TestWaitersWakeBehindAPooler(t *testing.T) {
	if database(t) == nil {
		t.Skip("make test-postgres runs it")
	}
	t.Parallel()
	p := newProject(t, onServer(server.Get(t).Pooled(t)))

	// One process then runs the same queries in many transactions.
	follower := p.command("changes", "--follow", "--since", p.ok("context").Data.Cursor, "--timeout=20s")
	out, err := follower.StdoutPipe()
	check(t, err)
	check(t, follower.Start())
	lines := bufio.NewScanner(out)
	for _, title := range []string{"Apples", "Boats", "Clouds", "Drums", "Eagles", "Ferns"} {
		p.ok("task", "add", title)
		lines.Scan()
		p.says(lines.Text(), title)
	}

	_ = follower.Process.Kill()
	_ = follower.Wait()
	p.ok("purge", "--text=Eagles")
	p.ok("rebuild")
}

func TestMigrateMovesAStoreEitherWay(t *testing.T) {
	c := newTeam(t, "red", "blue")
	url := server.Get(t).URL
	red, blue := c[0], c[1]
	red.ok("task", "claim", red.ok("task", "add", "Red's").Data.ID)
	blue.ok("remember", "Blue's note")
	blue.write("../private.jsonl", `{"kind":"fact","title":"Mine alone","private":true}`)
	blue.ok("import", "jsonl", "../private.jsonl")
	red.sh("mkdir web && belay -C web init --nested && belay task add Nested --project web")
	before := red.digest()
	red.want(2, red.run("migrate", "postgres"))
	red.with(onServer(url)).ok("migrate", "postgres", "--dry-run")
	red.with(onServer(url)).faulty("BELAY_KILL_AT=moved").run("migrate", "postgres")
	red.says(red.with(onServer(url)).ok("task", "ready").raw, "store is a file")

	// A write that opened the file before the move is refused, not left behind in it.
	late := red.pausedAt("opened", "remember", "Too late")
	red.says(red.with(onServer(url)).ok("migrate", "postgres").raw, before)
	if exit := late(false); exit != 4 {
		t.Errorf("the late write ended with %d", exit)
	}

	blue.says(blue.with(onServer(url)).ok("migrate", "postgres").raw, "private records stay")
	red.says(red.ok("search", "blue alone").raw, `"total":1`)
	if blue.digest() != red.digest() {
		t.Error("the clones differ")
	}

	blue.write("web/.belay/config.toml", red.read("web/.belay/config.toml"))
	blue.says(blue.ok("task", "ready", "--project=web").raw, "Nested")
	red.want(2, red.run("changes", "--since=999.1"))
	joined := red.digest()
	red.says(red.ok("migrate", "sqlite").raw, joined)
	blue.ok("migrate", "sqlite")
	blue.says(blue.ok("search", "blue alone").raw, `"total":2`)
	red.ok("remember", "Local again")
	red.healthy()
}

func TestWorkGoesOnWhileTheServerIsDown(t *testing.T) {
	t.Parallel()
	const password, secret = "hunter-gatherer", "swordfishtrombone"
	s := pgtest.Own(t)
	check(t, s.Exec("CREATE ROLE dev SUPERUSER LOGIN PASSWORD '"+password+"'"))
	url := strings.Replace(s.URL, "belay@", "dev:"+password+"@", 1)
	p := newProject(t, onServer(url)).as("red")
	task := p.ok("task", "add", "Outlast it").Data.ID
	p.as("blue").ok("lease", "take", "a.txt")
	cursor := p.ok("context").Data.Cursor
	said := p.ok("doctor").whole
	s.Crash()

	note := p.ok("remember", "Written in the dark", secret)
	p.says(note.raw, `"outcome":"queued"`, "queued locally")
	p.says(p.ok("task", "comment", task[:8], "Still here").raw, `"queued":true`)
	p.ok("task", "comment", "nowhere", "Misaddressed "+secret)
	p.want(5, p.run("remember", "Key", "AKIA"+"IOSFODNN7EXAMPLQ"))

	for _, command := range [][]string{{"task", "claim", task}, {"lease", "take", "b.txt"}, {"task", "ready"}} {
		r := p.want(1, p.run(command...))
		said += r.whole
		if !r.Error.Retryable {
			t.Error(r.raw)
		}
	}

	// Hooks need no server: the last known leases bind, and a loss is told and restored.
	first := p.with("BELAY_AGENT=").session("first")
	second := p.with("BELAY_AGENT=").session("second")
	p.says(first.writes("a.txt", "x").refusal, "a.txt: is leased by blue")
	p.says(first.writes(".env", "A=1").refusal, "no-env-files")
	build := args{"tool_name": "Bash", "tool_input": args{"command": "make"}, "tool_use_id": "1"}
	hooked := first.on("PreToolUse", build)
	p.says(hooked.context, "cannot read its store", "still checked and recorded")
	first.on("Stop", nil)
	p.quiet(first.writes("work.txt", "in the dark\n"))
	p.says(second.runs("git clean -f").refusal, "work.txt: holds uncommitted work of claude-")
	second.ok("restore", p.lossIn(second.runs(unnamed("rm work.txt")).context, "work.txt"))
	p.holds("work.txt", "in the dark\n")
	p.says(p.ok("doctor").whole, "3 writes queued")
	said += note.whole + hooked.context + p.ok("doctor").whole

	followed := make(chan reply)
	check(t, s.Start())
	go func() { followed <- p.as("green").run("changes", "--since", cursor, "--follow", "--timeout=1m") }()
	p.faulty("BELAY_KILL_AT=resent").run("task", "ready")
	race(4, func(int) { p.ok("task", "ready") })
	p.says((<-followed).raw, "Written in the dark")
	got := p.ok("record", "get", task).Data.Comments
	if len(got) != 1 || p.ok("record", "get", note.Data.ID).Data.Title != "Written in the dark" {
		t.Errorf("the comments are %v", got)
	}

	p.says(p.ok("doctor").whole, "the store refused 1 write")

	p.says(p.with(onServer("")).session("s").writes("a.txt", "no password").refusal, "is leased by blue")

	for _, wrong := range []string{
		url + "&port=x",
		strings.Replace(url, "dev:", "nobody:", 1),
		"postgres://dev:" + password + "/x@/postgres",
		"password=" + password + " port=x",
	} {
		r := p.with(onServer(wrong)).run("task", "ready")
		said += r.whole
		if r.OK || r.Error.Retryable {
			t.Error(r.raw)
		}
	}

	p.lacksInFiles(p.dir, password)
	if strings.Contains(said, password) {
		t.Errorf("the password is in %s", said)
	}

	check(t, s.Exec("ANALYZE; CHECKPOINT"))
	race(4, func(i int) { // readers wait for the purge, and never find its tables empty
		if i == 0 {
			p.person().ok("purge", "--text", secret)
		}

		for range 8 {
			p.says(p.ok("task", "ready").raw, "Outlast it")
		}
	})
	p.lacksInFiles(p.dir, secret)
	check(t, s.Exec("CHECKPOINT"))
	p.lacksInFiles(filepath.Join(s.Dir, "data", "base"), secret)
}
