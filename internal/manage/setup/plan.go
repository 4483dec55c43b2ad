package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

// What happens to a file or to the store.
const (
	created   = "created"
	updated   = "updated"
	removed   = "removed"
	moved     = "moved"
	unchanged = "unchanged"
)

// report is what was done, and what is left to the user.
type report struct {
	Files []*file  `json:"files"`
	Next  []string `json:"next"`
}

func (r report) Print(p *term.Page) {
	last := ""
	for _, f := range r.Files {
		shown := f.Path
		if path.Base(shown) == "SKILL.md" { // the skills share one line
			shown = path.Dir(path.Dir(shown)) + "/belay-*"
		}
		if line := fmt.Sprintf("%-9s  %s", f.Status, shown); line != last {
			p.Line("%s", line)
			last = line
		}
	}
	if len(r.Next) > 0 {
		p.Heading("Next")
	}
	for _, step := range r.Next {
		p.Line("- %s", step)
	}
}

// file is one file's way from what it is to what it will be. nil is no file.
type file struct {
	Path   string `json:"path"`
	Status string `json:"status"`

	name      string // without symlinks, so that two names for one file write it once
	old, data []byte
	added     []settings.Part
	unlisted  bool
}

// plan collects edits to files. Nothing is written unless all can be.
type plan struct {
	c      *action.Call
	files  []*file
	next   []string
	issues fault.Issues
}

func (p *plan) then(format string, args ...any) {
	if step := fmt.Sprintf(format, args...); !slices.Contains(p.next, step) {
		p.next = append(p.next, step)
	}
}

func (p *plan) inWorktree(name string) bool {
	return p.c.Repo.Root != "" && fsx.Inside(p.c.Repo.Root, name)
}

func (p *plan) shown(name string) string {
	if rel, err := filepath.Rel(p.c.Repo.Root, name); err == nil && p.inWorktree(name) {
		return filepath.ToSlash(rel)
	}
	return name
}

// open returns a file as the plan has it so far, or nil if it is not to be touched.
func (p *plan) open(name string) *file {
	resolved := fsx.Resolve(name)
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.name == resolved }); i >= 0 {
		return p.files[i]
	}
	switch inGit := p.c.Repo.Root != "" && fsx.Inside(p.c.Repo.CommonDir, resolved); {
	case name == "":
		return nil
	case p.inWorktree(name) && (!p.inWorktree(resolved) && !inGit || inGit && !fsx.Inside(p.c.Repo.CommonDir, name)): // a clone must not steer these writes
		p.c.Warn("%s is left alone, since a symlink leads from it to %s", p.shown(name), resolved)
		return nil
	case !inGit && !p.c.Origin.MayName(nearestFolder(resolved)):
		p.issues.Add(name, "is outside this server's roots; run the command in a terminal")
		return nil
	}
	old, err := os.ReadFile(resolved)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		p.issues.Add(p.shown(name), "%v", errors.Unwrap(err))
		return nil
	}
	p.files = append(p.files, &file{Path: p.shown(name), name: resolved, old: old, data: old})
	return p.files[len(p.files)-1]
}

func nearestFolder(name string) string {
	for name = filepath.Dir(name); !exists(name); {
		name = filepath.Dir(name)
	}
	return name
}

func (p *plan) edit(name string, change func(*file) ([]byte, error)) {
	f := p.open(name)
	if f == nil || p.issues.Has(f.Path) {
		return
	}
	if data, err := change(f); err != nil {
		p.issues.Add(f.Path, "%s", strings.TrimPrefix(err.Error(), "hujson: "))
	} else {
		f.data = data
	}
}

func (p *plan) add(name string, parts ...settings.Part) {
	p.edit(name, func(f *file) ([]byte, error) {
		f.added = append(f.added, parts...)
		return settings.Add(f.data, parts...)
	})
}

func (p *plan) remove(name string, parts ...settings.Part) {
	p.edit(name, func(f *file) ([]byte, error) {
		if !bytes.Contains(bytes.ToLower(f.data), []byte("belay")) { // whatever state it is in
			return f.data, nil
		}
		data, err := settings.Remove(f.data, parts...)
		if len(data) == 0 {
			data = nil
		}
		return data, err
	})
}

// has reports whether a file, as it is, holds any of the parts.
func has(name string, parts ...settings.Part) bool {
	data, _ := os.ReadFile(name) // one that cannot be read holds none
	return settings.Has(data, parts...)
}

// original names the copy of a file whose bytes removing Belay's parts does not
// give back, as when it held an empty list. The name follows from what removing does give.
func (p *plan) original(f *file, stripped []byte) (string, error) {
	name := fsx.Sum(slices.Concat([]byte(f.name+"\x00"), stripped))
	if p.inWorktree(f.name) {
		return filepath.Join(statedir.Of(p.c.Repo).Originals(), name), nil
	}
	dir, err := config.UserDir()
	return filepath.Join(dir, "originals", name), err
}

func (p *plan) keepOriginal(f *file) error {
	stripped, err := settings.Remove(f.data, f.added...)
	if f.old == nil || err != nil || len(f.added) == 0 || settings.Has(f.old, f.added...) || len(stripped) > 0 && bytes.Equal(stripped, f.old) {
		return nil
	}
	name, err := p.original(f, stripped)
	if err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), fsx.Save(name, f.old)) // settings may hold credentials
}

// restoreOriginals gives back the exact bytes of the files from which parts were removed.
func (p *plan) restoreOriginals() {
	for _, f := range slices.Clone(p.files) {
		if name, err := p.original(f, f.data); err == nil && !bytes.Equal(f.data, f.old) && exists(name) {
			if kept := p.open(name); kept != nil {
				f.data, kept.data, kept.unlisted = kept.old, nil, true
			}
		}
	}
}

// report settles each file's status.
func (p *plan) report(command string) (report, error) {
	if len(p.issues) > 0 {
		return report{}, p.issues.As(fault.Invalid).WithHint("Nothing was written. Correct the file, then run `belay %s` again.", command)
	}
	r := report{Files: []*file{}, Next: append([]string{}, p.next...)}
	for _, f := range p.files {
		switch {
		case bytes.Equal(f.data, f.old) && (f.data == nil) == (f.old == nil):
			f.Status = unchanged
		case f.old == nil:
			f.Status = created
		case f.data == nil:
			f.Status = removed
		default:
			f.Status = updated
		}
		if !f.unlisted && (f.old != nil || f.data != nil) {
			r.Files = append(r.Files, f)
		}
	}
	return r, nil
}

func (p *plan) write() (err error) {
	for _, f := range p.files {
		switch f.Status {
		case created, updated:
			if err = p.keepOriginal(f); err == nil {
				err = fsx.Save(f.name, f.data)
			}
		case removed:
			err = os.Remove(f.name)
			home, _ := os.UserHomeDir() // it only ends the loop
			for dir := filepath.Dir(f.name); dir != home && filepath.Base(dir) != ".git" && os.Remove(dir) == nil; {
				dir = filepath.Dir(dir)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// alone keeps apart the commands that edit one repository's settings. A first
// run of look, without the lock, finds any fault before even that is written.
func alone(ctx context.Context, ws *workspace.Workspace, creates bool, look, write func() error) error {
	if err := look(); err != nil || ws.DryRun {
		return err
	}
	if ws.Repo.Root != "" && (creates || exists(statedir.Of(ws.Repo).String())) {
		unlock, err := fsx.Lock(ctx, statedir.Of(ws.Repo).InitLock(), fsx.For(store.LockWait))
		if errors.Is(err, fsx.ErrBusy) {
			return fault.New(fault.Locked, "another init has been running for %s", store.LockWait)
		}
		if err != nil {
			return err
		}
		defer unlock()
		if err := look(); err != nil {
			return err
		}
	}
	return write()
}
