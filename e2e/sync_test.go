package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// pastATurn is a pause after which a sync commits what it has received.
const pastATurn = time.Second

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
	blue.sh(`sed -i s/5s/300ms/ .belay/config.toml; ` +
		`git config remote.origin.uploadpack 'echo $$ > ../pid; exec sleep 60 #'`)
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
