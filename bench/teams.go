package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	manyRecords, fewRecords = 100_000, 1000

	importGoal    = 20_000 // times the empty program's CPU
	importMiB     = 500
	syncGrowthMax = 1.25
)

// teams measures a large import, and then a sync of one new op in that store and in a small one, by turns.
func teams(bin, home string, words prose, runs int) error {
	large, largeErr := newProject(bin, home, "many")
	small, smallErr := newProject(bin, home, "few")
	if err := errors.Join(largeErr, smallErr); err != nil {
		return err
	}
	imported, largeErr := large.seed(words, manyRecords)
	_, smallErr = small.seed(words, fewRecords)
	pairs, err := [2][2]project{{small}, {large}}, errors.Join(largeErr, smallErr)
	for i := 0; i < len(pairs) && err == nil; i++ {
		pairs[i][1], err = pairs[i][0].partner()
	}
	var (
		floor    []time.Duration
		cpu      [2][2][]time.Duration // by size, then sending and receiving
		expected = [2]string{`"received":0,"sent":1,`, `"received":1,"sent":0,`}
	)
	for run := 0; run < max(runs/4, 1) && err == nil; run++ {
		for size, pair := range pairs {
			empty, emptyErr := small.measure("empty")
			_, writeErr := pair[0].measure("belay", "remember", words.text(9), words.text(60))
			floor, err = append(floor, empty.cpu), cmp.Or(err, emptyErr, writeErr)
			for side, p := range pair {
				used, syncErr := p.measure("belay", "sync", "--json")
				if cpu[size][side], err = append(cpu[size][side], used.cpu), cmp.Or(err, syncErr); err == nil && !strings.Contains(used.said, expected[side]) {
					err = errors.New("sync said " + used.said)
				}
			}
		}
	}
	if err != nil {
		return err
	}
	ratio := imported.cpu.Seconds() * 1000 / median(floor)
	fmt.Printf("\nimport of %d records: %.1f s of CPU, %.0f times the empty program (goal %d), %.0f MiB (goal %d)\n",
		manyRecords, imported.cpu.Seconds(), ratio, importGoal, imported.peakMiB, importMiB)
	if ratio > importGoal || imported.peakMiB > importMiB {
		err = errors.New("import misses its goal")
	}
	for side, name := range []string{"sending", "receiving"} {
		few, many := median(cpu[0][side]), median(cpu[1][side])
		fmt.Printf("sync, %s one op, git included: %.1f ms at %d records and %.1f ms at %d, %.2f times as much (goal %.2f)\n",
			name, few, fewRecords, many, manyRecords, many/few, syncGrowthMax)
		if many/few > syncGrowthMax {
			err = errors.Join(err, errors.New(name+" misses its goal"))
		}
	}
	return err
}

// partner gives the project a bare remote, and returns a second clone that is in step with it.
func (p project) partner() (project, error) {
	other := p
	other.dir += "-clone"
	cmd := exec.Command("sh", "-ec", `git add .belay; git -c user.name=Bench -c user.email=bench@example.com commit -qm Start
		git clone -q --bare . "$0.git"; git remote add origin "$0.git"; git clone -q "$0.git" "$1"`, p.dir, other.dir)
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, p.env(), os.Stderr
	if err := cmd.Run(); err != nil {
		return other, err
	}
	_, sendErr := p.measure("belay", "sync")
	_, initErr := other.measure("belay", "init", "none")
	_, err := other.measure("belay", "sync")
	return other, cmp.Or(sendErr, initErr, err)
}
