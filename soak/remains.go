//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// remains is what the clones hold once all has settled.
type remains struct {
	Source   map[string]string
	Fragile  []string
	Replicas []replica
}

// isFragile reports whether an edit is of a file that commands destroy.
func (left remains) isFragile(e event) bool { return slices.Contains(left.Fragile, e.Files[0]) }

// replica is what one clone holds.
type replica struct {
	Name, Digest string
	Records      []record
	Tree         map[string]string
	Restorable   string   // the old versions of the fragile files that restore gives
	FailedChecks []string // by doctor
}

// record is a line of an export.
type record struct {
	ID, Title, Status string
	Comments          []struct{ Body string }
	Line              string `json:"-"`
}

// look lets each clone recover and sync, adds one that has only the remote, and reads what they all hold.
// A clone that fails does not keep the others from being read.
func (w *world) look() (remains, error) {
	late := w.cloneAt(filepath.Join(w.home, "latecomer"), sqlite)
	errs := []error{w.checkOut(late)}
	all := append(slices.Clone(w.clones), late)

	for range 2 { // the first round sends all, and the second brings it to all
		for _, c := range all {
			if r := w.belay(c, "sync"); !r.OK {
				errs = append(errs, fmt.Errorf("the last sync of %s: %w", c.Name, r.Error))
			}
		}
	}

	left := remains{Source: w.source, Fragile: w.fragile}
	for _, c := range all {
		r, err := w.read(c)
		if err != nil { // it is left out, or all that was not read would pass for lost
			errs = append(errs, err)
			continue
		}
		left.Replicas = append(left.Replicas, r)
	}
	return left, errors.Join(errs...)
}

func (w *world) read(c clone) (r replica, err error) {
	r.Name = c.Name
	r.Records, err = w.export(c)
	if err != nil {
		return r, err
	}
	r.Digest, r.FailedChecks, err = w.doctor(c)
	if err != nil {
		return r, err
	}
	r.Tree, err = readTree(c.Dir)
	if err != nil {
		return r, err
	}
	r.Restorable, err = w.restorable(c)
	return r, err
}

func (w *world) export(c clone) ([]record, error) {
	name := filepath.Join(w.home, c.Name+".jsonl")
	if said := w.belay(c, "export", "jsonl", name); !said.OK {
		return nil, fmt.Errorf("export in %s: %w", c.Name, said.Error)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}

	var records []record
	for line := range strings.Lines(string(data)) {
		r := record{Line: line}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

// doctor returns the digest of a clone's state, and the checks that it fails.
func (w *world) doctor(c clone) (digest string, failed []string, err error) {
	said := w.belay(c, "doctor")
	if !said.OK {
		return "", nil, fmt.Errorf("doctor in %s: %w", c.Name, said.Error)
	}

	for _, check := range said.Data.Checks {
		// The faults fail hooks, and no harness is installed.
		mayFail := check.Name == "hook failures" || check.Name == "claude"
		if !check.OK && !mayFail {
			failed = append(failed, check.Name+": "+check.Detail)
		}
	}
	return said.Data.StateDigest, failed, nil
}

// readTree returns the content of each of a worktree's files, by path.
func readTree(dir string) (map[string]string, error) {
	tree := map[string]string{}
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" || path == ".belay" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}

		data, err := fs.ReadFile(files, path)
		tree[path] = string(data)
		return err
	})
	return tree, err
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
