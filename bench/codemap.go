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
	root, rootErr := exec.Command("go", "env", "GOROOT").Output()
	p, err := b.newProject("std", sqlite)
	if err := errors.Join(rootErr, err); err != nil {
		return p, err
	}
	if err := os.CopyFS(p.dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))); err != nil {
		return p, err
	}
	return p, exec.Command("git", "-C", p.dir, "add", "--all").Run()
}

// codeMap measures, by the clock, a whole build of the map and then refreshes after one edit.
func codeMap(b *bench) error {
	p, err := standardLibrary(b)
	var (
		wall  []time.Duration
		built struct{ Files, Bytes int }
	)
	for i := 0; i <= largeRuns && err == nil; i++ {
		editErr := os.WriteFile(filepath.Join(p.dir, "sort", "search.go"), fmt.Appendf(nil, "package sort\n\nfunc Search%d() {}\n", i), 0o600)
		used, runErr := measure(p.belay("code", "refresh", "--json"))
		var reply struct {
			Data struct{ Parsed, Bytes int }
		}
		if wall, err = append(wall, used.wall), errors.Join(editErr, runErr, json.Unmarshal([]byte(used.said), &reply)); i == 0 {
			built.Files, built.Bytes = reply.Data.Parsed, reply.Data.Bytes
		} else if reply.Data.Parsed != 1 {
			err = errors.Join(err, errors.New("code refresh said "+used.said))
		}
	}
	if err != nil {
		return err
	}
	megabytes, seconds := float64(built.Bytes)/1e6, wall[0].Seconds()
	speed, share := megabytes/seconds/float64(runtime.GOMAXPROCS(0)), median(wall[1:])/1000/seconds
	fmt.Printf("\nThe code map: %d files, %.0f MB in %.1f s, %.1f MB/s per core (goal %d); a refresh takes %.1f%% of that (goal %.0f%%)\n",
		built.Files, megabytes, seconds, speed, mapSpeedMin, 100*share, 100*refreshMax)
	if speed < mapSpeedMin || share >= refreshMax {
		return errors.New("the code map misses its goal")
	}
	return nil
}
