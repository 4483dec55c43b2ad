//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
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
	e := event{Kind: wreck, Files: []string{a.Fragile[a.random.IntN(len(a.Fragile))]}}
	a.report(e)
	fill := strings.NewReplacer("FILE", e.Files[0], "TEMP", filepath.Join(filepath.Dir(a.Clone.Dir), a.Name+".tmp"))
	in := toolInput{Command: fill.Replace(wrecks[a.random.IntN(len(wrecks))])}
	e.Answer = refused
	run := func() error {
		err := a.Clone.command("sh", "-c", in.Command).Run()
		if err == nil {
			e.Answer = landed
		}
		return err
	}
	r := a.useTool("Bash", in, a.mark(), run)
	if r.Error.Code == "denied" {
		r = a.useTool("Bash", in, a.mark(), run)
	}
	e.Code, e.Said = r.Error.Code, r.Error.Message
	a.report(e)
}

// restorable returns, joined, each fragile file as it was before each step that changed it.
func (w *world) restorable(c clone) (string, error) {
	var all strings.Builder
	for _, path := range w.fragile {
		listed := w.belay(c, "timeline", path, "--limit=1000")
		if !listed.OK {
			return "", fmt.Errorf("the timeline of %s: %w", c.Name, listed.Error)
		}
		for _, step := range listed.Data.Items {
			folder := filepath.Join(w.home, "restored", c.Name, path, step.ID)
			if r := w.belay(c, "restore", step.ID, path, "--to", folder); !r.OK {
				continue // on a full disk it got no copy; the checker says whether that cost an edit
			}
			old, err := os.ReadFile(filepath.Join(folder, path))
			if err != nil {
				return "", err
			}
			all.Write(old)
		}
	}
	return all.String(), nil
}
