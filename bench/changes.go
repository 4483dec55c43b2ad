package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	crowdedFiles = 100_000
	// Noise and caches move a ratio by this much from one table to the next.
	tolerance = 1.3
)

// changes measures a small durable change, the same among many more files, and then large ones.
func (p project) changes(words prose, runs int) error {
	fmt.Printf("\nchange apply: each file has 40 lines, nearly all of them new\n\n")
	settle()
	small, missed := p.table(runs, []row{p.change(words, 10)})
	if err := p.crowd(); err != nil || len(small) == 0 {
		return errors.Join(missed, err)
	}
	fmt.Printf("\nwith %d more files in the repository\n\n", crowdedFiles)
	ratios, err := p.table(runs, []row{p.change(words, 10), p.change(words, 200), p.change(words, 2000)})
	if missed = errors.Join(missed, err); len(ratios) == 0 {
		return missed
	}
	growth := ((ratios[2] - ratios[1]) / (2000 - 200)) / ((ratios[1] - ratios[0]) / (200 - 10))
	fmt.Printf("\nThe larger repository costs %.2f times as much.\n", ratios[0]/small[0])
	fmt.Printf("From 200 to 2000 files, one more costs %.2f times what it does from 10 to 200.\n", growth)
	if ratios[0] > small[0]*tolerance {
		missed = errors.Join(missed, errors.New("a change's cost follows the repository's size"))
	}
	if growth > tolerance {
		missed = errors.Join(missed, errors.New("a change's cost is not linear in its files"))
	}
	return missed
}

// settle keeps a run from paying for those before it. For five seconds, ext4
// without a journal searches past each deleted file whenever it creates one.
func settle() {
	syscall.Sync()
	time.Sleep(6 * time.Second)
}

// change replaces some files, which its first run creates, under the default policy.
func (p project) change(words prose, files int) row {
	type file struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}
	r := row{name: fmt.Sprint(files, " files"), large: files > 10}
	if !r.large {
		r.goal = 12
	}
	r.args = func(int) []string {
		if r.large {
			settle()
		}
		list := make([]file, files)
		for i := range list {
			var content strings.Builder
			fmt.Fprintf(&content, "token := lookUp(session, %d)\n", words.IntN(1e6)) // a line that the secret scan looks into
			for range 39 {
				content.WriteString(words.text(8) + "\n")
			}
			list[i] = file{fmt.Sprintf("src%d/pkg%d/file%d.go", files, i/5, i), words.text(3) + content.String()}
		}
		name := filepath.Join(p.home, "change.json")
		data, _ := json.Marshal(map[string][]file{"files": list}) // plain strings always encode
		_ = os.WriteFile(name, data, 0o600)                       // Belay reports a file that is not whole
		return []string{"change", "apply", "--input", name}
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
	defer settle()
	return exec.Command("git", "-C", p.dir, "add", "src10").Run()
}
