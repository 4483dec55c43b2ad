//go:build linux

package main

import (
	"strings"
)

// wrecks each put a committed file back, and so destroy every edit of it. FILE is that file, and TEMP a free name.
var wrecks = []string{
	"git show HEAD:FILE > TEMP && mv TEMP FILE",
	"sed '/^.. soak /d' FILE > TEMP && mv TEMP FILE",
	`sh -c 'git cat-file blob HEAD:$0 > $1 && mv $1 $0' FILE TEMP`,
}

// wreck runs a destructive command as a harness would, and repeats it if it is denied.
func (a *agent) wreck() {
	path := a.pick(a.Fragile)
	e := event{Kind: wreck, Files: []string{path}}
	a.report(e)

	fill := strings.NewReplacer("FILE", path, "TEMP", a.tempFile())
	in := toolInput{Command: fill.Replace(a.pick(wrecks))}
	e.Answer = refused
	run := func() error {
		if err := a.Clone.command("sh", "-c", in.Command).Run(); err != nil {
			return err
		}
		e.Answer = landed
		return nil
	}

	r := a.useTool("Bash", in, a.mark(), run)
	if r.Error.Code == denied {
		r = a.useTool("Bash", in, a.mark(), run)
	}
	a.reportEnd(e, r)
}
