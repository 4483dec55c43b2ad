package main

import (
	"errors"
	"fmt"
	"os/exec"
)

const syncGrowthMax = 1.25

// syncs measures a sync of one new op in a small store and a large one, by turns.
func syncs(b *bench) error {
	stores, err := b.stores(sqlite, few, many)
	if err != nil {
		return err
	}
	for _, p := range stores {
		if err := p.addPartner(); err != nil {
			return err
		}
	}

	rows := []row{
		{name: "receiving", reply: `"received":1,"sent":0,`, command: receiveOne},
		{name: "sending", reply: `"received":0,"sent":1,`, command: sendOne},
	}
	out := newTable("Sync of one op through a local remote, git included",
		"side", fmt.Sprint("CPU ms at ", few), fmt.Sprint("at ", many), "ratio", "goal")
	var missed error
	for _, r := range rows {
		costs, err := b.costs(r, stores...)
		if err != nil {
			return err
		}

		growth := costs[1].cpu / costs[0].cpu
		fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2f\t%.2f\t\n", r.name, costs[0].cpu, costs[1].cpu, growth, syncGrowthMax)
		if growth > syncGrowthMax {
			missed = errors.Join(missed, errors.New(r.name+" misses its goal"))
		}
	}
	return errors.Join(missed, out.Flush())
}

func receiveOne(t turn) (*exec.Cmd, error) {
	if err := succeed(t.newNote(), t.belay("sync")); err != nil {
		return nil, err
	}
	return t.partner().belay("sync", "--json"), nil
}

func sendOne(t turn) (*exec.Cmd, error) {
	if err := succeed(t.newNote()); err != nil {
		return nil, err
	}
	return t.belay("sync", "--json"), nil
}

func (t turn) newNote() *exec.Cmd { return t.belay("remember", t.text(9), t.text(60)) }

// partner is the project's other clone.
func (p project) partner() project {
	p.dir += "-clone"
	return p
}

func (p project) remoteDir() string { return p.dir + ".git" }

// addRemote gives the project a bare remote, unless it has one.
func (p project) addRemote() error {
	const script = `
		test ! -d "$0" || exit 0
		git add .belay
		git -c user.name=Bench -c user.email=bench@example.com commit -qm Start
		git clone -q --bare . "$0"
		git remote add origin "$0"`
	return succeed(p.command("sh", "-ec", script, p.remoteDir()))
}

// addPartner gives the project a remote, and a partner that is in step with it.
func (p project) addPartner() error {
	if err := p.addRemote(); err != nil {
		return err
	}
	return succeed(
		p.belay("sync"),
		p.command("git", "clone", "--quiet", p.remoteDir(), p.partner().dir),
		p.partner().belay("init", "none"),
		p.partner().belay("sync"),
	)
}
