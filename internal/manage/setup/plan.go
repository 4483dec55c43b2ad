package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// plan collects edits to files. Nothing is written unless all can be.
type plan struct {
	repo    git.Repo // its Root is empty outside a repository
	origin  workspace.Origin
	console *workspace.Console

	files  []*file
	next   []string     // steps that are left to the user
	issues fault.Issues // files that cannot be edited

	offered config.Program // the test command that it adds to the config, if any
}

func newPlan(ws *workspace.Workspace) *plan {
	return &plan{repo: ws.Repo, origin: ws.Origin, console: ws.Console}
}

// file is a file as it is, and as the plan will leave it.
type file struct {
	name     string // without symlinks, so that two names for one file write it once
	shown    string
	old      []byte // nil if there is no file
	data     []byte // nil if there will be none
	added    []settings.Part
	unlisted bool // it is Belay's own bookkeeping, which the report leaves out
}

func (f *file) status() status {
	switch {
	case f.old == nil && f.data == nil:
		return unchanged
	case f.old == nil:
		return created
	case f.data == nil:
		return removed
	case bytes.Equal(f.data, f.old):
		return unchanged
	default:
		return updated
	}
}

// advise adds a step that is left to the user, once.
func (p *plan) advise(format string, args ...any) {
	step := fmt.Sprintf(format, args...)
	if !slices.Contains(p.next, step) {
		p.next = append(p.next, step)
	}
}

func (p *plan) inWorktree(name string) bool {
	return p.repo.Root != "" && fsx.Inside(p.repo.Root, name)
}

func (p *plan) inGitDir(name string) bool {
	return p.repo.Root != "" && fsx.Inside(p.repo.CommonDir, name)
}

// shown names a file from the worktree's root, if it is inside.
func (p *plan) shown(name string) string {
	rel, err := filepath.Rel(p.repo.Root, name)
	if err != nil || !p.inWorktree(name) {
		return name
	}
	return filepath.ToSlash(rel)
}

// open returns a file as the plan has it so far, unless it is not to be touched. A file that a harness lacks has no
// name.
func (p *plan) open(name string) (*file, bool) {
	if name == "" {
		return nil, false
	}
	resolved := fsx.Resolve(name)
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.name == resolved }); i >= 0 {
		return p.files[i], true
	}

	if p.isRedirected(name, resolved) {
		p.console.Warn("%s is left alone, since a symlink leads from it to %s", p.shown(name), resolved)
		return nil, false
	}
	if !p.inGitDir(resolved) && !p.origin.MayName(nearestFolder(resolved)) {
		p.issues.Add(name, "is outside this server's roots; run the command in a terminal")
		return nil, false
	}

	old, err := fsx.ReadFile(resolved, schema.MaxSettings)
	if fault.Is(err, fault.Invalid) {
		p.issues.Add(p.shown(name), "%v", fsx.TooLargeError{Limit: schema.MaxSettings})
		return nil, false
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		p.issues.Add(p.shown(name), "%v", errors.Unwrap(err))
		return nil, false
	}

	f := &file{name: resolved, shown: p.shown(name), old: old, data: old}
	p.files = append(p.files, f)
	return f, true
}

// isRedirected reports whether a symlink in the worktree leads out of it, or into .git. Such a link may have come with
// a clone, which must not steer these writes.
func (p *plan) isRedirected(name, resolved string) bool {
	if !p.inWorktree(name) {
		return false
	}
	if p.inGitDir(resolved) {
		return !p.inGitDir(name)
	}
	return !p.inWorktree(resolved)
}

// nearestFolder returns the closest folder above a file that exists.
func nearestFolder(name string) string {
	dir := filepath.Dir(name)
	for !fsx.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// edit gives a file the content that change returns. An error becomes one of the plan's issues.
func (p *plan) edit(name string, change func(*file) ([]byte, error)) {
	f, ok := p.open(name)
	if !ok || p.issues.Has(f.shown) {
		return
	}

	data, err := change(f)
	if err != nil {
		p.issues.Add(f.shown, "%s", strings.TrimPrefix(err.Error(), "hujson: "))
		return
	}
	f.data = data
}

// add puts parts of Belay's into a file.
func (p *plan) add(name string, parts ...settings.Part) {
	p.edit(name, func(f *file) ([]byte, error) {
		f.added = append(f.added, parts...)
		return settings.Add(f.data, parts...)
	})
}

// remove takes parts of Belay's out of a file, and deletes the file if nothing else is in it.
func (p *plan) remove(name string, parts ...settings.Part) {
	p.edit(name, func(f *file) ([]byte, error) {
		mentionsBelay := bytes.Contains(bytes.ToLower(f.data), []byte("belay"))
		if !mentionsBelay { // then it is no fault if it cannot be parsed
			return f.data, nil
		}

		data, err := settings.Remove(f.data, parts...)
		if err != nil {
			return nil, err
		}
		if len(data) == 0 {
			return nil, nil
		}
		return data, nil
	})
}

// setUnlisted plans a file of Belay's own bookkeeping. With nil, it is deleted.
func (p *plan) setUnlisted(name string, data []byte) {
	p.edit(name, func(f *file) ([]byte, error) {
		f.unlisted = true
		return data, nil
	})
}

// report says what writing will do, or why the command cannot.
func (p *plan) report(command string) (report, error) {
	if len(p.issues) > 0 {
		return report{}, p.issues.As(fault.Invalid).
			WithHint("Nothing was written. Correct the file, then run `belay %s` again.", command)
	}

	r := report{Files: []fileReport{}, Next: append([]string{}, p.next...)}
	for _, f := range p.files {
		isAbsent := f.old == nil && f.data == nil
		if !f.unlisted && !isAbsent {
			r.Files = append(r.Files, fileReport{Path: f.shown, Status: f.status()})
		}
	}
	return r, nil
}

// apply reports a plan and, unless this is a dry run, writes it.
func (p *plan) apply(command string, dryRun bool) (report, error) {
	r, err := p.report(command)
	if err != nil {
		return report{}, err
	}
	if dryRun {
		return r, nil
	}
	return r, p.write()
}

// write carries out a plan whose report has found no issue.
func (p *plan) write() error {
	for _, f := range p.files {
		if err := p.writeFile(f); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) writeFile(f *file) error {
	switch f.status() {
	case created, updated:
		if err := p.keepOriginal(f); err != nil {
			return err
		}
		return fsx.Save(f.name, f.data)
	case removed:
		if err := os.Remove(f.name); err != nil {
			return err
		}
		removeEmptyFolders(filepath.Dir(f.name))
		return nil
	default:
		return nil
	}
}

// removeEmptyFolders removes a folder and those above it for as long as they are empty, but never the home or .git.
func removeEmptyFolders(dir string) {
	home, _ := os.UserHomeDir() // it only ends the loop
	for dir != home && filepath.Base(dir) != ".git" {
		if err := os.Remove(dir); err != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}

// lockSettings keeps apart the commands that edit one repository's settings. It creates .git/belay, so a command plans
// once without the lock, to find any fault before even that is written, and then again with it.
func lockSettings(ctx context.Context, repo git.Repo) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, statedir.Of(repo).InitLock(), fsx.For(store.LockWait))
	if errors.Is(err, fsx.ErrBusy) {
		return nil, fault.New(fault.Locked, "another init has been running for %s", store.LockWait)
	}
	return unlock, err
}
