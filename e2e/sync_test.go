package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// pastATurn is a pause after which a sync commits what it has received.
const pastATurn = time.Second

// newTeam returns clones of one project that share a bare remote, each used by an agent of its name.
func newTeam(t *testing.T, names ...string) (clones []project) {
	t.Helper()
	skipOnServer(t)
	t.Parallel()
	return newProject(t).clones(names...)
}

func (p project) clones(names ...string) (clones []project) {
	p.t.Helper()
	p.write("a.txt", "one\n")
	p.commit()
	p.git("clone", "--quiet", "--bare", ".", p.origin())
	for _, name := range names {
		clones = append(clones, p.clone(name))
	}
	return clones
}

func (p project) origin() string { return filepath.Join(p.home, "origin.git") }

func (p project) clone(name string) project {
	p.t.Helper()
	p.git("clone", "--quiet", "--no-local", p.origin(), filepath.Join(p.home, name))
	p.dir = filepath.Join(p.home, name)
	p.ok("init", "none")
	return p.as(name)
}

func (p project) person() project { return p.with("BELAY_AGENT=") }

func (p project) digest() string { return p.ok("doctor").Data.StateDigest }

func syncAll(clones ...project) {
	for _, c := range slices.Concat(clones, clones[:len(clones)-1]) {
		c.ok("sync")
	}
}

// plant adds a file to the remote's log, as another program might.
func (p project) plant(path, content string) {
	p.t.Helper()
	p.write("../planted", content)
	p.sh(`export GIT_DIR=../origin.git GIT_INDEX_FILE=../planted.index; git read-tree refs/belay/log &&
		git update-index --add --cacheinfo 100644,$(git hash-object -w ../planted),` + path + ` &&
		git update-ref refs/belay/log $(git commit-tree -p refs/belay/log -m Planted $(git write-tree))`)
}

func segment(content string) string { return "ops/" + sum(content)[:2] + "/" + sum(content) + ".jsonl" }

// reachable returns the bytes of every object that a repository's refs and reflogs reach.
func (p project) reachable(repo string) string {
	return p.sh(
		fmt.Sprintf("cd %q && git rev-list --all --reflog --objects --no-object-names | git cat-file --batch", repo),
	)
}

func (p project) lacksInFiles(dir, secret string) {
	p.t.Helper()
	check(p.t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); err == nil && bytes.Contains(data, []byte(secret)) {
			p.t.Errorf("%s holds the secret", name)
		}
		return nil // a server's files come and go
	}))
}

func TestSyncLeavesHeadIndexAndTreeAlone(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	blue.ok("remember", "From blue")
	blue.ok("sync")
	red.sh("git mv a.txt b.txt && echo staged > c.txt && git add c.txt && echo dirty >> c.txt && echo loose > d.txt")
	red.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n")
	red.sh("chmod +x .git/hooks/pre-push")
	state := func() string {
		git := "git rev-parse HEAD; git for-each-ref refs/heads refs/remotes refs/tags; git reflog; " +
			"cat .git/config; ls .git"
		return red.snapshot() + red.read(".git/index") + red.sh(git)
	}

	before := state()
	red.ok("task", "add", "Made offline")
	if r := red.ok("sync"); r.Data.Received != 1 || r.Data.Sent != 1 || state() != before {
		t.Errorf("%s\nbefore: %s\nafter: %s", r.raw, before, state())
	}

	red.git("fetch", "--prune")
	red.says(red.ok("sync").raw, `"received":0,"sent":0`)
}

// Each row of the merge table, in docs/log.md.
// The third clone gets the two sides in the order of their pushes.
func TestMergeTable(t *testing.T) {
	skipIfShort(t)
	c := newTeam(t, "red", "blue", "third")
	red, blue, third := c[0], c[1], c[2]

	type row struct {
		kind       string
		red, blue  []string // commands, in which X and Y are two records
		want       []string // in X, or with a ! not in it
		conflicted bool
		settle     string
	}

	rows := map[string]row{
		"different fields": {
			kind: "task",
			red:  []string{"record update X --set title=Red"},
			blue: []string{"record update X --set priority=0"},
			want: []string{`"title":"Red"`, `"priority":0`},
		},
		"the same field": {
			kind:       "task",
			red:        []string{"record update X --set title=Red"},
			blue:       []string{"record update X --set title=Blue"},
			want:       []string{`"value":"Red"`, `"value":"Blue"`},
			conflicted: true,
			settle:     "record update X --set title=Red",
		},
		"status": {
			kind:       "task",
			red:        []string{"task done X"},
			blue:       []string{"record transition X blocked"},
			want:       []string{`"status":"blocked"`},
			conflicted: true,
			settle:     "record transition X done",
		},
		"a reopening": {
			kind: "task",
			red:  []string{"task done X", "record transition X open"},
			want: []string{`"status":"open"`},
		},
		"tags": {
			kind: "task",
			red:  []string{"record update X --set tags=[]"},
			blue: []string{"record update X --set tags=[]", "record update X --set tags=old"},
			want: []string{`"tags":["old"]`},
		},
		"links": {
			kind: "task",
			red:  []string{"record link X Y", "record unlink X Y"},
			blue: []string{"record link X Y"},
			want: []string{`"type":"related"`},
		},
		"comments": {
			kind: "task",
			red:  []string{"task comment X first"},
			blue: []string{"task comment X second"},
			want: []string{`"body":"first"`, `"body":"second"`},
		},
		"remove and edit": {
			kind:       "task",
			red:        []string{"record remove X"},
			blue:       []string{"record update X --set body=kept"},
			want:       []string{`"status":"removed"`, `"body":"kept"`},
			conflicted: true,
			settle:     "record restore X",
		},
		"rivals": {
			kind:       "fact",
			red:        []string{"remember Red-Y --supersedes Y --tags rival"},
			blue:       []string{"record link X Y --type supersedes"},
			want:       []string{`"status":"active"`, `"status":"superseded"`},
			conflicted: true,
			settle:     "record transition X archived",
		},
		"a ring": {
			kind:       "fact",
			red:        []string{"record link X Y --type supersedes"},
			blue:       []string{"record link Y X --type supersedes"},
			want:       []string{`"status":"active"`, `!"superseded"`},
			conflicted: true,
			settle:     "record unlink X Y --type supersedes",
		},
		"a cycle": {
			kind: "task",
			red:  []string{"record link X Y --type after"},
			blue: []string{"record link Y X --type after"},
			want: []string{`"direction":"out"`, `"direction":"in"`},
		},
		"two claims": {
			kind:       "task",
			red:        []string{"task claim X"},
			blue:       []string{"task claim X"},
			want:       []string{`"field":"claim"`, `"status":"in_progress"`},
			conflicted: true,
			settle:     "task break X",
		},
	}

	for order, pushers := range [][]project{{red, blue}, {blue, red}} {
		var lines string
		ref := func(name, which string) string { return fmt.Sprint(strings.ReplaceAll(name, " ", "-"), order, which) }
		do := func(p project, name string, commands ...string) {
			for _, command := range commands {
				p.ok(strings.Fields(strings.NewReplacer("X", ref(name, "x"), "Y", ref(name, "y")).Replace(command))...)
			}
		}

		for name, r := range rows {
			for _, which := range []string{"x", "y"} {
				lines += fmt.Sprintf(`{"kind":%q,"ref":%q,"title":%[2]q,"tags":["old"]}`+"\n", r.kind, ref(name, which))
			}
		}

		red.write("../rows.jsonl", lines)
		red.ok("import", "jsonl", "../rows.jsonl")
		syncAll(red, blue, third)
		for name, r := range rows {
			do(red, name, r.red...)
			do(blue, name, r.blue...)
		}

		syncAll(pushers[0], third, pushers[1])
		if red.digest() != blue.digest() || red.digest() != third.digest() {
			t.Errorf("order %d: the clones differ", order)
		}

		listed := third.ok("record", "find", "--limit=99").Data.Items
		listed = append(listed, third.ok("record", "find", "--status=removed").Data.Items...)
		for name, r := range rows {
			got := third.ok("record", "get", ref(name, "x"))
			for _, want := range r.want {
				if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(got.whole, absent) == negated {
					t.Errorf("%s, order %d: want %s in %s", name, order, want, got.whole)
				}
			}

			flagged := slices.ContainsFunc(listed, func(i item) bool { return i.ID == got.Data.ID && i.Conflicted })
			if flagged != r.conflicted || (string(got.Data.Conflicts) != "[]") != r.conflicted {
				t.Errorf("%s, order %d: listed as in conflict: %v; %s", name, order, flagged, got.whole)
			}
		}

		third.says(third.ok("start").Data.Brief, "## In conflict", "CONFLICT")
		third.says(third.ok("task", "ready", "--explain", "--limit=99").whole, "is blocked by the cycle")
		for name, r := range rows {
			if r.settle != "" {
				do(third.person(), name, r.settle)
			}
		}

		syncAll(third, red, blue)
		red.healthy()
	}
}

func TestTheLoserOfAClaimIsTold(t *testing.T) {
	c := newTeam(t, "red", "blue")
	id := c[0].ok("task", "add", "Contested", "--paths=a.txt").Data.ID
	syncAll(c...)
	c[1].ok("task", "comment", id, "So that its claim is the later one")
	for _, p := range c {
		p.ok("start", id)
	}

	syncAll(c[0].person(), c[1].person())
	var told []string
	for _, p := range c {
		told = append(told, p.ok("record", "get", id).Warnings...)
	}

	if len(told) != 1 || !strings.Contains(told[0], "now holds it instead of you") {
		t.Errorf("told %q", told)
	}

	// Across clones a lease only warns, and a change is not taken for one's own.
	c[0].says(c[0].want(0, c[0].apply(file{Path: "a.txt", Edits: []edit{{"one", "red"}}})).raw, "expect to merge")
	syncAll(c...)
	c[1].says(c[1].want(4, c[1].run("change", "undo", "--author=red")).raw, "in other worktrees")
	c[0].ok("mail", "send", "blue", "Yours")
}

func TestALostClaimTakesItsLeasesAlong(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("task", "add", "Contested", "--paths=a.txt").Data.ID
	syncAll(c...)
	red.ok("lease", "take", "b.txt")
	red.ok("start", id)
	blue.ok("task", "comment", id, "So that its claim is the later one")
	blue.ok("task", "claim", id, "--ttl=1s")
	time.Sleep(time.Second)
	blue.ok("sync")
	green := red.as("green")
	green.ok("sync")
	red.says(red.ok("record", "get", id).raw, "was ended in another clone", "it is now open")
	green.want(0, green.apply(file{Path: "a.txt", Edits: []edit{{"one", "green"}}}))
	green.want(4, green.run("lease", "take", "b.txt"))
}

func TestAClaimThatComesBackWithinASyncIsTold(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	id := red.ok("task", "add", "Dropped by mistake").Data.ID
	syncAll(c...)
	blue.ok("task", "claim", id)
	red.ok("record", "transition", id, "dropped")
	red.ok("record", "transition", id, "open")
	red.ok("sync")
	resume := blue.person().pausedAt("logged:record.transition#1", "sync")
	time.Sleep(pastATurn)
	resume(false)
	told := blue.ok("record", "get", id).Warnings
	if len(told) != 2 || !strings.Contains(told[1], "you hold task "+record.Short(id)+" after all") {
		t.Errorf("told %q", told)
	}
}

func TestSyncCarriesOnPastWhatItCannotRead(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	red.ok("sync")
	const newer = `{"header":{"v":99,"anything":true},"bodies":[]}` + "\n"
	red.plant(segment(newer), newer)
	red.plant(segment("junk\n"), "junk\n")
	red.plant(segment("other bytes"), newer)
	red.ok("remember", "Still gets through")
	red.says(red.ok("sync").whole, "line 1 is no op", "do not match its name", "upgrade this one", `"sent":1`)
	blue.ok("sync")
	blue.says(blue.ok("search", "through").raw, `"total":1`)
	blue.says(blue.want(5, blue.run("doctor", "--strict")).raw, "2 segments in quarantine")
	blue.says(blue.ok("status").whole, "not applied")

	// The newer op is passed on, to another remote and to a restored one.
	blue.sh("git init --quiet --bare ../second.git && git remote add second ../second.git")
	blue.ok("sync", "second")
	blue.sh("git push --quiet --mirror ../origin.git && git -C ../origin.git update-ref -d refs/belay/log")
	blue.says(blue.want(3, blue.run("sync")).raw, "sync --restore")
	blue.ok("sync", "--restore")

	for _, repo := range []string{"../second.git", "../origin.git"} {
		objects := blue.sh("cd " + repo + " && git grep -h '' refs/belay/log")
		if !strings.Contains(objects, newer) || strings.Contains(objects, "junk") {
			t.Errorf("%s holds %s", repo, objects)
		}
	}

	if r := red.ok("sync"); len(r.Warnings) != 1 || red.digest() != blue.digest() {
		t.Error(r.raw)
	}
}

func TestPurgeReachesAReplicaThatWasOffline(t *testing.T) {
	const secret = "swordfishtrombone"
	c := newTeam(t, "red", "blue", "offline")
	red, blue, offline := c[0], c[1], c[2]
	note := red.ok("remember", "The door code", "It is "+secret+", as ever.", "--tags", secret).Data.ID
	task := red.ok("task", "add", "Kept").Data.ID
	syncAll(c...)
	blue.ok("task", "comment", task, "Did you mean "+secret+"?")
	blue.ok("sync")
	offline.ok("record", "update", note, "--append", "Written offline.")
	offline.ok("task", "add", "Repeats "+secret)

	red.want(5, red.run("purge", "--text", secret))
	before := red.digest()
	red.person().ok("purge", "--text", secret, "--dry-run")
	if red.digest() != before || !strings.Contains(red.reachable(red.origin()), secret) {
		t.Error("a dry run erased something")
	}
	if r := red.person().ok("purge", "--text", secret); strings.Contains(r.whole+red.reachable(red.origin()), secret) {
		t.Errorf("the remote or the reply has the secret: %s", r.raw)
	}

	for _, p := range []project{offline, blue, red} {
		p.ok("sync")
		if strings.Contains(p.reachable(p.origin())+p.reachable(p.dir), secret) {
			t.Errorf("the secret is reachable after the sync of %s", p.dir)
		}

		p.lacksInFiles(p.path(".git/belay"), secret)
	}

	fresh := red.clone("fresh")
	syncAll(fresh, offline, blue)
	if fresh.digest() != red.digest() || offline.digest() != red.digest() {
		t.Error("the clones differ")
	}

	fresh.says(fresh.ok("record", "get", note).whole, "It is [erased], as ever.", "Written offline.")
	fresh.says(fresh.ok("search", "repeats").raw, "Repeats [erased]")

	// A whole record, while the remote is out of reach.
	offline.ok("task", "comment", task, "Kept in other words")
	red.git("remote", "set-url", "origin", "../gone.git")
	red.says(red.want(1, red.person().run("purge", task)).raw, "may still be in origin")
	red.git("remote", "set-url", "origin", red.origin())
	syncAll(red, offline)
	if strings.Contains(red.reachable(red.origin()), "Kept") {
		t.Error("the next sync did not finish the purge")
	}
}

func TestPurgeFromAFreshCloneOfALogOnABranch(t *testing.T) {
	const secret = "swordfishtrombone"
	c := newTeam(t, "red", "blue")
	for _, p := range c {
		p.configure("[sync]\nref = \"refs/heads/log\"\n")
	}

	red, blue := c[0], c[1].person()
	red.ok("remember", "It is "+secret)
	red.ok("sync")
	blue.git("fetch")
	red.git("-C", red.origin(), "config", "receive.denyNonFastForwards", "true")
	blue.says(blue.want(1, blue.run("purge", "--text", secret)).raw, "allow one forced push")
	red.git("-C", red.origin(), "config", "receive.denyNonFastForwards", "false")
	syncAll(blue, red)
	if strings.Contains(red.reachable(red.origin())+red.reachable(red.dir)+red.reachable(blue.dir), secret) {
		t.Error("the secret is reachable")
	}
}

func TestHooksSyncWhenAsked(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red := c[0].session("one")
	blue := c[1].session("two")
	red.ok("remember", "Sent as the session ends")
	red.on("SessionEnd", nil)

	for _, p := range c {
		p.configure("[sync]\nhooks = true\ndeadline = \"5s\"\n")
	}

	blue.says(blue.on("SessionStart", nil).context, "has no log yet")
	blue.ok("sync")
	red.on("SessionEnd", nil)
	blue.says(blue.on("SessionStart", nil).context, "Sent as the session ends")

	// A remote that never answers costs the deadline, and leaves no process.
	blue.sh(
		`sed -i s/5s/300ms/ .belay/config.toml; git config remote.origin.uploadpack 'echo $$ > ../pid; exec sleep 60 #'`,
	)
	blue.says(blue.on("SessionStart", nil).context, "Sent as the session ends", "was not done after 300ms")
	blue.sh(`! grep -qs 'State:.[RS]' /proc/$(cat ../pid)/status`)
}

func TestAdoptJoinsStoresThatWereInitialisedApart(t *testing.T) {
	c := newTeam(t, "red")
	red, blue := c[0], c[0].clone("blue")
	blue.sh("rm -r .git/belay .belay")
	blue.ok("init", "none")
	red.ok("task", "add", "Red's")
	id := blue.ok("task", "add", "Blue's").Data.ID
	history := blue.ok("record", "history", id).whole
	blue.git("checkout", ".belay")
	red.ok("sync")
	blue.says(blue.ok("sync").raw, "belay project adopt")
	blue.says(blue.want(5, blue.run("doctor", "--strict")).raw, "names project")
	blue.ok("project", "adopt")
	fresh := red.clone("fresh")
	syncAll(blue, red, fresh)

	for _, p := range []project{red, blue, fresh} {
		p.healthy()
		if p.ok("task", "ready").Data.Total != 2 || p.ok("record", "history", id).whole != history {
			t.Errorf("%s lacks a task, or its op was rewritten", p.dir)
		}
	}
}

func titles(items []item) (all []string) {
	for _, i := range items {
		if i.Kind == record.Task.Name {
			all = append(all, i.Title)
		}
	}
	slices.Sort(all)
	return all
}

func TestSyncGetsPastTheLockOfAKilledGit(t *testing.T) {
	c := newTeam(t, "red", "blue")
	c[0].ok("remember", "From red")
	c[0].ok("sync")
	c[1].write(".git/refs/belay/remotes/origin/log.lock", "")
	c[1].says(c[1].ok("sync").raw, `"received":1`)
}

func TestALongSyncCommitsAsItGoes(t *testing.T) {
	c := newTeam(t, "red", "blue")
	red, blue := c[0], c[1]
	for _, title := range []string{"First", "Second", "Third"} {
		red.ok("task", "add", title)
	}

	red.ok("sync") // as one segment
	resume := blue.with("BELAY_KILL_AT=logged:task.add#2").pausedAt("logged:task.add#1", "sync")
	time.Sleep(pastATurn)
	resume(false)
	if got := titles(blue.ok("task", "ready").Data.Items); !slices.Equal(got, []string{"First"}) {
		t.Errorf("the killed sync left %v", got)
	}
	if r := blue.want(1, blue.faulty("BELAY_FAIL_AT=commit:sync").run("sync")); strings.Contains(r.whole, "came in") {
		t.Errorf("it counts what was rolled back: %s", r.whole)
	}

	blue.says(blue.ok("sync").raw, `"received":2,"sent":0`)
	if blue.digest() != red.digest() {
		t.Error("the clones differ")
	}
}

func TestASyncThatWasOvertakenAppliesNoOpTwice(t *testing.T) {
	c := newTeam(t, "far", "red", "blue")
	url := server.Get(t).URL
	far := c[0]
	red := c[1].with(onServer(url))
	blue := c[2].with(onServer(url))
	red.ok("migrate", "postgres")
	blue.ok("migrate", "postgres")
	far.ok("sync")
	early := blue.pausedAt("fetched", "sync")
	far.ok("task", "add", "From afar")
	far.ok("sync")
	late := red.with("BELAY_KILL_AT=logged:task.add#2").pausedAt("fetched#1", "sync")
	first := early(false)
	second := late(false)
	if first != 0 || second != 0 {
		t.Errorf("the syncs ended with %d and %d", first, second)
	}

	blue.says(blue.ok("task", "ready").raw, "From afar")
}
