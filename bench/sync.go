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
	for _, p := range stores {
		err = errors.Join(err, p.share())
	}
	if err != nil {
		return err
	}
	write := func(t turn) *exec.Cmd { return t.belay("remember", t.text(9), t.text(60)) }
	out := newTable("Sync of one op through a local remote, git included", "side", fmt.Sprint("CPU ms at ", few), fmt.Sprint("at ", many), "ratio", "goal")
	for _, r := range []row{
		{name: "receiving", reply: `"received":1,"sent":0,`, command: func(t turn) (*exec.Cmd, error) {
			return t.partner().belay("sync", "--json"), succeed(write(t), t.belay("sync"))
		}},
		{name: "sending", reply: `"received":0,"sent":1,`, command: func(t turn) (*exec.Cmd, error) { return t.belay("sync", "--json"), succeed(write(t)) }},
	} {
		costs, rowErr := b.costs(r, stores...)
		if rowErr != nil {
			return rowErr
		}
		growth := costs[1].cpu / costs[0].cpu
		if fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2f\t%.2f\t\n", r.name, costs[0].cpu, costs[1].cpu, growth, syncGrowthMax); growth > syncGrowthMax {
			err = errors.Join(err, errors.New(r.name+" misses its goal"))
		}
	}
	return errors.Join(err, out.Flush())
}

func (p project) partner() project {
	p.dir += "-clone"
	return p
}

// share gives the project a bare remote, and a partner that is in step with it.
func (p project) share() error {
	return succeed(
		p.command("sh", "-ec", `git add .belay; git -c user.name=Bench -c user.email=bench@example.com commit -qm Start
			git clone -q --bare . "$0.git"; git remote add origin "$0.git"; git clone -q "$0.git" "$1"`, p.dir, p.partner().dir),
		p.belay("sync"), p.partner().belay("init", "none"), p.partner().belay("sync"))
}
