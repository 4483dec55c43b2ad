package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// jobWorker runs the lines of its task's body that begin with "run:", and keeps its brief.
const jobWorker = `cat > $HOME/brief-$BELAY_TASK; sed -n 's/^> run: //p' $HOME/brief-$BELAY_TASK > .belay-run/job
sh -e .belay-run/job; echo '{"summary": "It does what was asked."}' > $BELAY_RESULT`

// newQueueProject has the worker "job", and a guard that counts its runs. It returns the first commit too.
func newQueueProject(t *testing.T, guard string, files map[string]string) (p project, start string) {
	p = newProject(t)
	for name, content := range files {
		p.write(name, content)
	}
	p.write("../guard-runs", "")
	command := fmt.Sprintf("echo >> %s/guard-runs; %s", p.home, guard)
	p.configure("[gate]\ncommit_manifests = true\n")
	p.configure(fmt.Sprintf("[[check]]\nid = 'tests'\nkind = 'guard'\ncommand = ['sh', '-c', %q]\n", command))
	p.worker("job", "gpt-5.5", jobWorker)
	p.commit()
	return p, strings.TrimSpace(p.git("rev-parse", "HEAD"))
}

func (p project) job(title, command string, more ...string) string {
	p.t.Helper()
	return p.ok(append([]string{"task", "add", title, "--body", "run: " + command}, more...)...).Data.ID
}

func (p project) guardRuns() int { return len(p.read("../guard-runs")) }

// subjects returns those of the commits since one, sorted, and fails if one is a merge.
func (p project) subjects(since string) string {
	p.t.Helper()
	if merges := p.git("rev-list", "--merges", since+".."); merges != "" {
		p.t.Errorf("the line is not straight: %s", merges)
	}
	subjects := strings.Split(strings.TrimSpace(p.git("log", "--format=%s", since+"..")), "\n")
	slices.Sort(subjects)
	return strings.Join(subjects, ", ")
}

// passesAtEachCommit runs a command on the files of each commit since one.
func (p project) passesAtEachCommit(since, command string) {
	p.t.Helper()
	p.sh(`git clone --quiet . ../each && cd ../each && for c in $(git rev-list ` + since + `..); do
git checkout --quiet $c && (` + command + `) || { git log -1; exit 1; }; done`)
}

// together is a job's first step. At its first attempt, it waits until so many have started.
func together(n int) string {
	return fmt.Sprintf(
		"touch $HOME/up-$BELAY_TASK; until test $(ls $HOME/up-* | wc -l) -ge %d; do sleep 0.05; done; ",
		n,
	)
}

func TestTheQueueSendsBackWhatDoesNotGoTogether(t *testing.T) {
	t.Parallel()
	const guard = "test $(ls | grep -c port) -le 1 || { echo the port is taken; exit 1; }"
	p, start := newQueueProject(t, guard, map[string]string{"a.go": "package a\n\nimport (\n\t\"fmt\"\n)\n"})

	addImport := func(name string) string { return `sed -i 's/"fmt"/"fmt"\n\t"` + name + `"/' a.go` }
	port := `if ls *.port; then grep -q '^> the port is taken' $BELAY_BRIEF; rm $BELAY_TASK.port; touch other.txt; ` +
		`else touch $BELAY_TASK.port; fi`
	first := p.job("Import os", together(4)+addImport("os"))
	p.job("Import io", together(4)+addImport("io"))
	p.job("Listen", together(4)+port)
	p.job("Serve", together(4)+port)
	p.job("Use os", "grep os a.go > uses.txt", "--after", first)

	p.want(5, p.as("red").run("dispatch", "run", "--all", "--to", "job", "--accept"))
	p.ok("dispatch", "run", "--all", "--to", "job", "--parallel", "4")
	if n := len(p.assignments()); n != 6 || p.subjects(start) != "" {
		t.Fatalf("there were %d assignments, want 6; the branch has %q", n, p.subjects(start))
	}

	// Each commit has been tested, so the landing runs no guard.
	runs := p.guardRuns()
	p.write("mine.txt", "not committed\n")
	p.ok("dispatch", "land", "--accept")
	if got := p.subjects(start); got != "Import io, Import os, Listen, Serve, Use os" || p.guardRuns() != runs {
		t.Errorf("after %d more runs of the guard, the branch has %s", p.guardRuns()-runs, got)
	}
	p.holds("a.go", "package a\n\nimport (\n\t\"fmt\"\n\t\"io\"\n\t\"os\"\n)\n")
	p.says(p.git("log", "--format=%an <%ae>%n%b", "--grep=Import os"),
		"Tester <tester@example.com>\nIt does what was asked.\n\nBelay-Author: job-", "Belay-Task: "+first)
	p.passesAtEachCommit(start, guard)
	p.ok("verify", start)

	p.ok("dispatch", "clean")
	left := p.git(
		"status",
		"--porcelain",
	) + p.git(
		"branch",
	) + p.git(
		"for-each-ref",
		"refs/belay/lanes",
		"refs/belay/queue",
	)
	if left != "?? mine.txt\n* main\n" {
		t.Errorf("git has:\n%s", left)
	}
}

func TestAHeldTaskHoldsBackOnlyItsDependants(t *testing.T) {
	t.Parallel()
	p, start := newQueueProject(t, "true", nil)
	winner := p.job("Win", together(2)+"echo one > same.txt")
	loser := p.job(
		"Lose",
		together(2)+"printf 'a\\0b' > same.txt; until git rev-parse -q --verify main:same.txt; do sleep 0.05; done",
	)
	p.job("After the loser", "touch never.txt", "--after", loser)
	p.job("After the winner", "cp same.txt copy.txt", "--after", winner)

	r := p.want(1, p.run("dispatch", "run", "--all", "--to", "job", "--accept", "--rounds", "1"))
	p.says(r.Error.Message, "is held", "both change same.txt")
	if got := p.subjects(start); got != "After the winner, Win" {
		t.Errorf("the branch has %s", got)
	}
	p.says(p.ok("dispatch", "analyze").whole, "held: ", "waits for "+loser[:8])
}

func TestAKilledDispatcherResumesTheQueueAndATaskCanBeLeftOut(t *testing.T) {
	t.Parallel()
	p, _ := newQueueProject(t, "true", map[string]string{"list.txt": "1\n2\n3\n4\n5\n6\n7\n"})
	top := p.job("Top", "sed -i s/1/top/ list.txt", "--paths", "list.txt")
	if r := p.faulty("BELAY_KILL_AT=queue-tested").run("dispatch", "run", top, "--to", "job"); r.exit != -1 {
		t.Fatalf("it was not killed: %s", r.raw)
	}

	p.ok("dispatch", "run", "--resume")
	p.says(p.git("log", "--format=%s", "refs/belay/queue/main"), "Top")

	p.job("Bottom", "grep -q top list.txt; sed -i s/7/bottom/ list.txt", "--paths", "list.txt")
	p.ok("dispatch", "run", "--all", "--to", "job")
	p.sh("sed -i s/4/mine/ list.txt")
	p.commit()
	start := strings.TrimSpace(p.git("rev-parse", "HEAD"))

	p.want(-1, p.faulty("BELAY_KILL_AT=advanced").run("dispatch", "land", "--accept", "--without", top))
	p.ok("dispatch", "land", "--accept", "--without", top)
	p.holds("list.txt", "1\n2\n3\nmine\n5\n6\nbottom\n")
	p.ok("dispatch", "land", "--accept")
	p.holds("list.txt", "top\n2\n3\nmine\n5\n6\nbottom\n")
	if got := p.subjects(start); got != "Bottom, Top" {
		t.Errorf("the branch has %s", got)
	}
	p.ok("verify", start)
}

func TestTwoDispatchersShareOneQueue(t *testing.T) {
	t.Parallel()
	p, start := newQueueProject(t, "true", nil)
	var waits []func() reply
	for _, name := range []string{"a", "b"} {
		first := p.job(name+"1", together(2)+"touch "+name+"1")
		second := p.job(name+"2", "cp "+name+"1 "+name+"2", "--after", first)
		_, wait := p.background("dispatch", "run", first, second, "--to", "job")
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		p.want(0, wait())
	}

	tip := p.git("rev-parse", "refs/belay/queue/main")
	p.ok("dispatch", "land", "--accept")
	if got := p.subjects(start); got != "a1, a2, b1, b2" || p.git("rev-parse", "HEAD") != tip {
		t.Errorf("the branch has %s, and the queue's tip was %s", got, tip)
	}
}

func TestARedCommitInAGreenBatchDoesNotLand(t *testing.T) {
	t.Parallel()
	const guard = "test ! -e 1 || test ! -e 2 || test -e 4"
	p, start := newQueueProject(t, guard, nil)
	for i := range 5 {
		task := p.ok("task", "add", fmt.Sprint("Add ", i)).Data.ID
		lane := p.as(fmt.Sprint("agent", i))
		lane.ok("task", "claim", task, "--worktree")
		lane.dir = strings.TrimSpace(p.sh(fmt.Sprintf("echo $PWD/.belay/worktrees/add-%d-*", i)))
		lane.write(fmt.Sprint(i), "")
		lane.ok("task", "done", task)
	}

	runs := p.guardRuns()
	batch := p.ok("dispatch", "land", "--quick", "--dry-run").whole
	if strings.Count(batch, `"tested":"in_batch"`) != 4 || p.guardRuns() != runs+1 {
		t.Errorf("after %d runs of the guard: %s", p.guardRuns()-runs, batch)
	}

	p.want(5, p.run("dispatch", "land"))
	if got := p.subjects(start); got != "Add 0, Add 1, Add 3, Add 4" {
		t.Errorf("the branch has %s", got)
	}
	p.passesAtEachCommit(start, guard)
}

// goList copies the standard library's container/list into a project that can run Go.
func goList(t *testing.T) project {
	goEnv, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	check(t, err)
	root, cache, _ := strings.Cut(strings.TrimSpace(string(goEnv)), "\n")

	p := newProject(t, "PATH="+bin+":"+filepath.Join(root, "bin")+":/usr/bin:/bin",
		"GOCACHE="+cache, "GOFLAGS="+os.Getenv("GOFLAGS"))
	for _, name := range []string{"list.go", "list_test.go"} {
		source, err := os.ReadFile(filepath.Join(root, "src", "container", "list", name))
		check(t, err)
		p.write(name, string(source))
	}
	p.sh("go mod init example.com/list")
	return p
}

// limitedClaude is jobWorker in the place of Claude Code. It meets its usage limit once.
const limitedClaude = `#!/bin/sh -e
if grep -q '^> run: echo Lists' $BELAY_BRIEF && mkdir $HOME/limited; then
	echo '{"type": "result", "is_error": true, "api_error_status": 429, "result": "Try again in 2 seconds"}'
	exit 1
fi
exec < $BELAY_BRIEF
` + jobWorker + `
echo '{"type": "result", "result": "Done"}'
`

func TestSystemAPlanBecomesGreenCommitsOvernight(t *testing.T) {
	needsSystem(t, "go")
	p := goList(t)
	p.write("format.go", "package list\n\nimport (\n\t\"fmt\"\n)\n\nfunc show(v any) string { return fmt.Sprint(v) }\n")
	p.write("limit.go", "package list\n\nfunc limit() int { return 8 }\n")
	p.configure(`[gate]
commit_manifests = true
[[check]]
id = "tests"
kind = "guard"
command = ["go", "test", "-vet=off", "."]
env = ["GOCACHE", "GOFLAGS"]
timeout = "10m"
`)
	p.write("../bin/claude", limitedClaude)
	check(t, os.Chmod(filepath.Join(p.home, "bin", "claude"), 0o755))
	p = p.with("PATH=" + filepath.Join(p.home, "bin") + ":" + strings.TrimSpace(p.sh("echo $PATH")))
	p.worker("judge", "gpt-5.5", `echo '{"verdict": "pass"}' > $BELAY_RESULT`)
	p.commit()
	start := strings.TrimSpace(p.git("rev-parse", "HEAD"))

	add := func(file, code string) string {
		return fmt.Sprintf(`test -e %s || echo 'package list' > %[1]s; printf '\n%%s\n' '%s' >> %[1]s`, file, code)
	}
	withImport := func(name, code string) string {
		return together(4) + `sed -i 's/"fmt"/"fmt"\n\t"` + name + `"/' format.go; ` + add("format.go", code)
	}
	lane := func(name, scope, command string, after ...string) args {
		scopes := strings.Fields(scope)
		return args{
			"name":       name,
			"title":      "Add " + name,
			"body":       "run: " + command,
			"scope":      scopes,
			"hard_after": after,
		}
	}

	// Two of these declare the same name in different files. Whichever comes second is told so, and takes another.
	clash := func(file string) string {
		return together(4) + `if grep -q 'spare redeclare[d]' $BELAY_BRIEF; then sed -i s/spare/other/ ` + file +
			`; else ` + add(file, "func spare() {}") + `; fi`
	}
	plan := p.want(0, p.call(args{"title": "More for lists", "lanes": []args{
		lane("upper", "", withImport("strings", "func upper(s string) string { return strings.ToUpper(s) }")),
		lane("quote", "", withImport("strconv", "func quote(s string) string { return strconv.Quote(s) }")),
		lane("pool", "pool.go", clash("pool.go")),
		lane("cache", "cache.go", clash("cache.go")),
		lane("empty", "list.go", add("list.go", "func (l *List) Empty() bool { return l.len == 0 }")),
		lane(
			"single",
			"list.go",
			"grep -q Empty list.go; "+add("list.go", "func (l *List) Single() bool { return l.len == 1 }"),
		),
		lane(
			"full",
			"list.go",
			"grep -q Single list.go; "+add("list.go", "func (l *List) Full() bool { return l.len >= limit() }"),
		),
		lane(
			"shout",
			"shout.go",
			add("shout.go", "func shout(s string) string { return quote(upper(s)) }"),
			"upper",
			"quote",
		),
		lane("some", "some.go", add("some.go", "func (l *List) Some() bool { return !l.Empty() }"), "empty"),
		lane("reset", "reset.go", add("reset.go", "func reset() { spare(); other() }"), "pool", "cache"),
		lane("readme", "README.md", "echo Lists > README.md"),
		lane(
			"hopeless",
			"list_test.go",
			add("list_test.go", `func TestNever(t *testing.T) { t.Fatal("it cannot be") }`),
		),
	}}, "sequence", "add")).Data.ID

	night := p.want(
		1,
		p.run("dispatch", "run", plan, "--to", "claude", "--review-by", "judge", "--parallel", "4", "--accept"),
	)
	const want = "Add cache, Add empty, Add full, Add pool, Add quote, Add readme, Add reset, Add shout, Add single, " +
		"Add some, Add upper"
	if got := p.subjects(start); got != want {
		t.Fatalf("the branch has %s\n%s", got, night.raw)
	}
	p.says(p.sh("belay status"), "Add hopeless", "belay dispatch retry")
	p.passesAtEachCommit(start, "go test -vet=off .")
	p.ok("verify", start)

	attempts := slices.DeleteFunc(p.assignments(), func(a assignment) bool { return a.Intent != "assign" })
	if len(attempts) != 14 { // one for each task, one after the limit, and one to mend the clash
		t.Errorf("there were %d attempts: %v", len(attempts), attempts)
	}
	p.healthy()
}
