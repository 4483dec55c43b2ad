package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Five replicas write, lose their remote, are copied over, race and die.
// Whatever was acknowledged is in all of them at the end.
func TestReplicasConverge(t *testing.T) {
	skipIfShort(t)
	seeds := 1
	if soaking() {
		seeds = 3
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulate(t, rand.New(rand.NewPCG(uint64(seed), 5))) })
	}
}

func simulate(t *testing.T, random *rand.Rand) {
	replicas := newTeam(t, "r0", "r1", "r2", "r3", "r4")
	var (
		tasks, written []string
		cutOff         = map[string]bool{}
		copies         int
	)
	connect := func(p project, on bool) {
		cutOff[p.dir] = !on
		p.setReachable(on)
	}

	sync := func(p project) {
		if r := p.run("sync"); r.OK == cutOff[p.dir] {
			t.Errorf("cut off: %v, but %s", cutOff[p.dir], r.raw)
		}
	}

	for step := range 120 {
		i := random.IntN(len(replicas))
		p, mark := replicas[i], fmt.Sprintf("mark%03d", step)
		roll := random.IntN(20)
		if step == 40 { // every seed makes a copy
			roll = 19
		}

		switch {
		case roll < 2 || len(tasks) == 0:
			tasks = append(tasks, p.ok("task", "add", mark).Data.ID)
			written = append(written, mark)
		case roll < 11:
			id := tasks[random.IntN(min(len(tasks), 3))]
			write := randomWrite(random, id, mark)
			r := p.run(write...)
			if r.OK && strings.Contains(write[len(write)-1], mark) {
				written = append(written, mark)
			} else if r.exit == 1 {
				t.Error(r.raw)
			}
		case roll < 14:
			sync(p)
		case roll < 15:
			race(len(replicas), func(i int) { sync(replicas[i]) })
		case roll < 17:
			points := []string{"logged:task.comment", "commit:sync", "pulled", "built", "pushed"}
			p.faulty("BELAY_KILL_AT=" + points[random.IntN(len(points))]).run("sync")
		case roll < 19:
			connect(p, cutOff[p.dir])
		case copies < 2: // both go on under one name
			copies++
			twin := p
			twin.dir += fmt.Sprint("-copy", copies)
			p.sh("cp -a . " + twin.dir)
			replicas = append(replicas, twin)
			cutOff[twin.dir] = cutOff[p.dir]
		}
	}

	for _, p := range replicas {
		connect(p, true)
	}

	replicas = append(replicas, replicas[0].clone("fresh"))
	syncAll(replicas...)
	checkConverged(t, replicas, tasks, written)
	if len(written) < 20 || copies == 0 {
		t.Errorf("this seed tries little: %d writes and %d copies", len(written), copies)
	}
}

// setReachable points a clone at its remote, or at one that does not exist.
func (p project) setReachable(on bool) {
	url := "../gone.git"
	if on {
		url = p.origin()
	}
	p.git("remote", "set-url", "origin", url)
}

// randomWrite returns a command that changes a task. If it writes the mark, that is in its last argument.
func randomWrite(random *rand.Rand, id, mark string) []string {
	writes := [][]string{
		{"task", "comment", id, mark},
		{"record", "update", id, "--append", mark},
		{"record", "update", id, "--set", "tags=" + mark},
		{"task", "done", id, mark},
		{"record", "transition", id, "open"},
		{"task", "claim", id},
		{"task", "release", id},
	}
	return writes[random.IntN(len(writes))]
}

// checkConverged checks that all replicas have one state, and that the tasks' history has every written mark.
func checkConverged(t *testing.T, replicas []project, tasks, written []string) {
	var digests []string
	for _, p := range replicas {
		report := p.ok("doctor")
		digests = append(digests, report.Data.StateDigest)
		p.says(report.whole, "a replay gives the same tables", "every op is applied", `"0 ops unsent"`)
	}

	if len(slices.Compact(digests)) != 1 {
		t.Errorf("the digests differ: %v", digests)
	}

	var history string
	for _, id := range tasks {
		history += replicas[len(replicas)-1].ok("record", "history", id, "--limit=1000").whole
	}

	for _, mark := range written {
		if !strings.Contains(history, mark) {
			t.Errorf("%s was acknowledged, and is lost", mark)
		}
	}
}
