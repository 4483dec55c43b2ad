package e2e

import (
	"strings"
	"testing"
)

func TestPurgeReachesAReplicaThatWasOffline(t *testing.T) {
	const secret = "swordfishtrombone"
	c := newTeam(t, "red", "blue", "offline")
	red, blue := c[0], c[1]
	offline := c[2]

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
