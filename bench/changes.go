package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

const (
	crowdedFiles = 100_000
	// Noise and caches move a ratio by this much from one row to the next.
	tolerance = 1.3
)

// changeCost is what it costs to change some files in a repository with so many others.
type changeCost struct {
	cost
	files, others int
}

// changes measures a small durable change in a small and a large repository by turns, and then large ones.
func changes(b *bench) error {
	small, err := b.seed("small", sqlite, usual, true)
	if err != nil {
		return err
	}
	crowded, err := b.seed("crowded", sqlite, usual, true)
	if err != nil {
		return err
	}
	if err := crowded.addOtherFiles(); err != nil {
		return err
	}
	settle()

	costs, err := b.costs(changeRow(10), small, crowded)
	if err != nil {
		return err
	}
	all := []changeCost{{costs[0], 10, 0}, {costs[1], 10, crowdedFiles}}
	for _, files := range []int{200, 2000} {
		costs, err := b.costs(changeRow(files), crowded)
		if err != nil {
			return err
		}
		all = append(all, changeCost{costs[0], files, crowdedFiles})
	}
	return reportChanges(all)
}

func reportChanges(all []changeCost) error {
	var missed error
	out := newTable("Changes: each file has 40 lines, nearly all of them new",
		"files", "other files", "CPU ms", "times the empty program", "wall ms", "peak MiB")
	for _, c := range all {
		fmt.Fprintf(out, "%d\t%d\t%.1f\t%.1f\t%.1f\t%.0f\t\n", c.files, c.others, c.cpu, c.ratio(), c.wall, c.peakMiB)
		missed = errors.Join(missed, changeRow(c.files).misses(c.cost))
	}
	missed = errors.Join(missed, out.Flush())

	alone, small := all[0], all[1] // 10 files, without others and among them
	medium, large := all[2], all[3]
	growth := perFile(medium, large) / perFile(small, medium)
	fmt.Printf("\nFrom 200 to 2000 files, one more costs %.2f times what it does from 10 to 200.\n", growth)

	if small.cpu > alone.cpu*tolerance {
		missed = errors.Join(missed, errors.New("a change's cost follows the repository's size"))
	}
	if growth > tolerance {
		missed = errors.Join(missed, errors.New("a change's cost is not linear in its files"))
	}
	return missed
}

// perFile is what one more file costs between two sizes of a change.
func perFile(from, to changeCost) float64 {
	return (to.ratio() - from.ratio()) / float64(to.files-from.files)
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

// changeRow replaces some files, which its first run creates, under the default policy.
func changeRow(files int) row {
	r := row{name: fmt.Sprint("change apply, ", files, " files"), growth: plain, large: files > 10}
	if !r.large {
		r.goal = 12
	}

	r.command = func(t turn) (*exec.Cmd, error) {
		if r.large {
			settle()
		}
		data, err := json.Marshal(t.newChange(files))
		if err != nil {
			return nil, err
		}
		name := t.dir + ".json"
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return nil, err
		}
		return t.belay("change", "apply", "--input", name, "--json"), nil
	}
	return r
}

// newChange makes new content for so many files.
func (p prose) newChange(files int) changeInput {
	in := changeInput{Files: make([]file, files)}
	for i := range in.Files {
		scanned := fmt.Sprintf("token := lookUp(session, %d)\n", p.IntN(1e6)) // a line that the secret scan looks into
		rest := p.lines(39)
		in.Files[i] = file{
			Path:    fmt.Sprintf("src%d/pkg%d/file%d.go", files, i/5, i),
			Content: p.text(3) + scanned + rest,
		}
	}
	return in
}

// addOtherFiles adds tracked files, some of them beside the ones that change.
func (p project) addOtherFiles() error {
	for i := range crowdedFiles {
		if err := p.write(fmt.Sprintf("src10/pkg%d/other%d.go", i/100, i), "package other\n"); err != nil {
			return err
		}
	}
	return succeed(p.command("git", "add", "src10"))
}
