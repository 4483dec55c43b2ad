package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	mapSpeedMin = 2    // MB/s per core
	refreshMax  = 0.05 // of a whole build
)

// standardLibrary is a repository with Go's own source.
func standardLibrary(b *bench) (project, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return project{}, err
	}
	source := filepath.Join(strings.TrimSpace(string(root)), "src")

	p, err := b.newProject("std", sqlite)
	if err != nil {
		return p, err
	}
	if err := os.CopyFS(p.dir, os.DirFS(source)); err != nil {
		return p, err
	}
	return p, exec.Command("git", "-C", p.dir, "add", "--all").Run()
}

// codeMap measures, by the clock, a whole build of the map and then refreshes after one edit.
func codeMap(b *bench) error {
	p, err := standardLibrary(b)
	if err != nil {
		return err
	}
	built, err := p.editAndRefresh(0)
	if err != nil {
		return err
	}

	var refreshes []time.Duration
	for run := range largeRuns {
		again, err := p.editAndRefresh(run + 1)
		if err != nil {
			return err
		}
		if again.Parsed != 1 {
			return fmt.Errorf("after one edit, code refresh parsed %d files", again.Parsed)
		}
		refreshes = append(refreshes, again.wall)
	}

	megabytes := float64(built.Bytes) / 1e6
	seconds := built.wall.Seconds()
	speed := megabytes / seconds / float64(runtime.GOMAXPROCS(0))
	share := median(refreshes) / 1000 / seconds
	fmt.Printf("\nThe code map: %d files, %.0f MB in %.1f s, ", built.Parsed, megabytes, seconds)
	fmt.Printf("%.1f MB/s per core (goal %d); ", speed, mapSpeedMin)
	fmt.Printf("a refresh takes %.1f%% of that (goal %.0f%%)\n", 100*share, 100*refreshMax)

	if speed < mapSpeedMin || share >= refreshMax {
		return errors.New("the code map misses its goal")
	}
	return nil
}

// refresh is what one run of code refresh says that it did, and how long that took.
type refresh struct {
	Parsed, Bytes int
	wall          time.Duration
}

func (p project) editAndRefresh(version int) (refresh, error) {
	content := fmt.Appendf(nil, "package sort\n\nfunc Search%d() {}\n", version)
	if err := os.WriteFile(filepath.Join(p.dir, "sort", "search.go"), content, 0o600); err != nil {
		return refresh{}, err
	}
	used, err := measure(p.belay("code", "refresh", "--json"))
	if err != nil {
		return refresh{}, err
	}

	var reply struct{ Data refresh }
	if err := json.Unmarshal([]byte(used.said), &reply); err != nil {
		return refresh{}, fmt.Errorf("code refresh said %s: %w", used.said, err)
	}
	reply.Data.wall = used.wall
	return reply.Data, nil
}
