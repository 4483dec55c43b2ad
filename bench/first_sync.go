package main

import (
	"errors"
	"fmt"
	"strings"
)

const firstSyncGrowthMax = 11 // from 10,000 records or ops to 100,000

// logShape is a way for a remote's log to have come about.
type logShape struct {
	name    string
	goal    float64 // times the empty program's CPU, for the larger log
	publish func(b *bench, size int) (project, error)
}

var logShapes = []logShape{
	{name: "imported records", goal: 20_000, publish: publishImport},
	{name: "small ops", goal: 13_500, publish: publishSmallOps},
}

// firstSyncs measures a fresh clone's first sync.
func firstSyncs(b *bench) error {
	const title = "A fresh clone's first sync, git included; it may grow %d times"
	out := newTable(fmt.Sprintf(title, firstSyncGrowthMax),
		"log", fmt.Sprint("CPU s at ", usual), fmt.Sprint("at ", many), "growth", "times the empty program", "goal",
		"wall s", "peak MiB")

	var missed error
	for _, shape := range logShapes {
		_, small, err := b.firstSync(shape, usual)
		if err != nil {
			return err
		}
		p, large, err := b.firstSync(shape, many)
		if err != nil {
			return err
		}
		emptyMillis, err := b.emptyCPU(p)
		if err != nil {
			return err
		}

		growth := large.cpu.Seconds() / small.cpu.Seconds()
		ratio := large.cpu.Seconds() * 1000 / emptyMillis
		fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.1f\t", shape.name, small.cpu.Seconds(), large.cpu.Seconds(), growth)
		fmt.Fprintf(out, "%.0f\t%.0f\t%.1f\t%.0f\t\n", ratio, shape.goal, large.wall.Seconds(), large.peakMiB)
		if growth > firstSyncGrowthMax || ratio > shape.goal {
			missed = errors.Join(missed, errors.New("the first sync of "+shape.name+" misses its goal"))
		}
	}
	return errors.Join(missed, out.Flush())
}

// firstSync publishes a log, and returns a new clone with what it cost to take that in.
func (b *bench) firstSync(shape logShape, size int) (project, usage, error) {
	origin, err := shape.publish(b, size)
	if err != nil {
		return project{}, usage{}, err
	}

	clone := origin
	clone.dir += "-fresh"
	err = succeed(origin.command("git", "clone", "--quiet", origin.remoteDir(), clone.dir), clone.belay("init", "none"))
	if err != nil {
		return project{}, usage{}, err
	}
	used, err := measure(clone.belay("sync", "--json"))
	if err != nil {
		return project{}, usage{}, err
	}

	// A sync warns of ops that it could not apply.
	if strings.Contains(used.said, `"received":0,`) || !strings.Contains(used.said, `"warnings":[]`) {
		return project{}, usage{}, errors.New("sync said " + used.said)
	}
	return clone, used, nil
}

// publishImport makes a log of few large ops.
func publishImport(b *bench, size int) (project, error) {
	stores, err := b.stores(sqlite, size)
	if err != nil {
		return project{}, err
	}

	p := stores[0]
	if err := p.addRemote(); err != nil {
		return p, err
	}
	return p, succeed(p.belay("sync"))
}

// publishSmallOps makes a log such as years of single commands leave.
func publishSmallOps(b *bench, size int) (project, error) {
	p, err := b.newProject(fmt.Sprint("small-ops-", size), sqlite)
	if err != nil {
		return p, err
	}
	if err := p.addRemote(); err != nil {
		return p, err
	}
	return p, p.publishLog(size)
}
