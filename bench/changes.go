package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	crowdedFiles = 100_000
	// Noise and caches move a ratio by this much from one row to the next.
	tolerance = 1.3
)

// changes measures a small durable change in a small and a large repository by turns, and then large ones.
func changes(b *bench) error {
	small, smallErr := b.seed("small", sqlite, usual, true)
	crowded, crowdedErr := b.seed("crowded", sqlite, usual, true)
	if err := errors.Join(smallErr, crowdedErr, crowded.crowd()); err != nil {
		return err
	}
	settle()
	costs, err := b.costs(change(10), small, crowded)
	for _, files := range []int{200, 2000} {
		more, moreErr := b.costs(change(files), crowded)
		costs, err = append(costs, more...), errors.Join(err, moreErr)
	}
	if err != nil {
		return err
	}
	out := newTable("Changes: each file has 40 lines, nearly all of them new", "files", "other files", "CPU ms", "times the empty program", "wall ms", "peak MiB")
	for i, size := range [][2]int{{10, 0}, {10, crowdedFiles}, {200, crowdedFiles}, {2000, crowdedFiles}} {
		fmt.Fprintf(out, "%d\t%d\t%.1f\t%.1f\t%.1f\t%.0f\t\n", size[0], size[1], costs[i].cpu, costs[i].ratio(), costs[i].wall, costs[i].peakMiB)
		err = errors.Join(err, change(size[0]).misses(costs[i]))
	}
	err = errors.Join(err, out.Flush())
	growth := ((costs[3].ratio() - costs[2].ratio()) / (2000 - 200)) / ((costs[2].ratio() - costs[1].ratio()) / (200 - 10))
	fmt.Printf("\nFrom 200 to 2000 files, one more costs %.2f times what it does from 10 to 200.\n", growth)
	if costs[1].cpu > costs[0].cpu*tolerance {
		err = errors.Join(err, errors.New("a change's cost follows the repository's size"))
	}
	if growth > tolerance {
		err = errors.Join(err, errors.New("a change's cost is not linear in its files"))
	}
	return err
}

type file struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Edits   []edit `json:"edits,omitempty"`
}

type edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

type changeInput struct {
	Files []file `json:"files"`
}

// change replaces some files, which its first run creates, under the default policy.
func change(files int) row {
	r := row{name: fmt.Sprint("change apply, ", files, " files"), growth: plain, large: files > 10}
	if !r.large {
		r.goal = 12
	}
	r.command = func(t turn) (*exec.Cmd, error) {
		if r.large {
			settle()
		}
		in := changeInput{make([]file, files)}
		for i := range in.Files {
			var content strings.Builder
			fmt.Fprintf(&content, "token := lookUp(session, %d)\n", t.IntN(1e6)) // a line that the secret scan looks into
			for range 39 {
				content.WriteString(t.text(8) + "\n")
			}
			in.Files[i] = file{Path: fmt.Sprintf("src%d/pkg%d/file%d.go", files, i/5, i), Content: t.text(3) + content.String()}
		}
		data, err := json.Marshal(in)
		name := t.dir + ".json"
		return t.belay("change", "apply", "--input", name, "--json"), errors.Join(err, os.WriteFile(name, data, 0o600))
	}
	return r
}

// crowd adds tracked files, some of them beside the ones that change.
func (p project) crowd() error {
	for i := range crowdedFiles {
		name := filepath.Join(p.dir, fmt.Sprintf("src10/pkg%d/other%d.go", i/100, i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte("package other\n"), 0o666)); err != nil {
			return err
		}
	}
	return succeed(p.command("git", "add", "src10"))
}
