// Package tree reads a worktree the way the gate may write it: never through
// a symlink, into another repository, or onto a name that some file system
// would confuse with its neighbour.
package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Obstacle says why the gate will not touch a path.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

func obstacle(format string, args ...any) error { return Obstacle(fmt.Sprintf(format, args...)) }

// PassOver returns err unless it is an Obstacle.
func PassOver(err error) error {
	if _, ok := errors.AsType[Obstacle](err); ok {
		return nil
	}
	return err
}

// Tree is one look at a worktree. It remembers folders, so take a new one
// after writing.
type Tree struct {
	root     string
	folders  map[string]folder
	listings map[string]listing
	real     map[string]bool // folders to which no symlink leads
}

type folder struct {
	exists bool
	err    error
}

// listing maps the folded names in a folder to their spellings.
type listing map[string][]string

// At returns the tree under root.
func At(root string) *Tree {
	return &Tree{root: root, folders: map[string]folder{".": {exists: true}}, listings: map[string]listing{}, real: map[string]bool{".": true}}
}

// Name returns the file name of a path.
func (t *Tree) Name(rel string) string { return filepath.Join(t.root, filepath.FromSlash(rel)) }

// Read returns the file at a path, or the zero File if the path is free.
func (t *Tree) Read(rel string) (File, error) {
	info, err := t.stat(rel)
	if info == nil {
		return File{}, err
	}
	return t.load(rel, info)
}

func (t *Tree) load(rel string, info fs.FileInfo) (File, error) {
	if info.Size() > schema.MaxContent {
		return File{}, obstacle("is larger than the limit of %s", text.Size(schema.MaxContent))
	}
	data, err := fsx.Read(t.Name(rel), info.Size())
	return NewFile(data, ModeOf(info.Mode())), err
}

// Image identifies the file at a path without holding its bytes.
func (t *Tree) Image(rel string) (record.Image, error) {
	info, err := t.stat(rel)
	if info == nil {
		return record.Image{}, err
	}
	sum, err := fsx.SumOf(t.Name(rel), info.Size())
	return record.Image{SHA256: sum, Mode: ModeOf(info.Mode())}, err
}

// Observe returns what git would see at a path, whether or not the gate may
// write there. A symlink's bytes are its target.
func (t *Tree) Observe(rel string) (File, error) {
	info, err := t.Stat(rel)
	switch {
	case info == nil:
		return File{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(t.Name(rel))
		return NewFile([]byte(target), git.Symlink), err
	default:
		return t.load(rel, info)
	}
}

// Has reports whether Observe would find a file.
func (t *Tree) Has(rel string) (bool, error) {
	info, err := t.Stat(rel)
	return info != nil, err
}

// Stat describes what Observe would find, or returns nil.
func (t *Tree) Stat(rel string) (fs.FileInfo, error) {
	if !t.isRealFolder(path.Dir(rel)) {
		return nil, nil
	}
	info, err := os.Lstat(t.Name(rel))
	if fsx.Missing(err) || err == nil && !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return nil, nil
	}
	return info, err
}

func (t *Tree) isRealFolder(dir string) bool {
	isReal, known := t.real[dir]
	if !known {
		info, err := os.Lstat(t.Name(dir))
		isReal = t.isRealFolder(path.Dir(dir)) && (err == nil && info.IsDir() || err != nil && !fsx.Missing(err))
		t.real[dir] = isReal
	}
	return isReal
}

// Lacks lists the folders that a file at the path needs and the tree does not
// have, deepest first.
func (t *Tree) Lacks(rel string) (folders []string) {
	for dir := path.Dir(rel); !t.folder(dir).exists; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// stat describes the regular file at a path. It returns nil if there is none.
func (t *Tree) stat(rel string) (fs.FileInfo, error) {
	if clean, err := fsx.Writable(rel); err != nil || clean != rel {
		return nil, obstacle("is not a path that Belay may write")
	}
	info, err := t.lookUp(rel)
	switch {
	case info == nil:
		return nil, err
	case info.IsDir():
		return nil, obstacle("is a folder")
	case !info.Mode().IsRegular():
		return nil, obstacle("is not a regular file")
	}
	return info, nil
}

func (t *Tree) folder(dir string) folder {
	if known, ok := t.folders[dir]; ok {
		return known
	}
	info, err := t.lookUp(dir)
	if info != nil && !info.IsDir() {
		err = obstacle("lies under %s, which is a file; delete that in a change of its own", dir)
	} else if _, nested := os.Lstat(t.Name(dir + "/.git")); nested == nil && err == nil {
		err = obstacle("lies in %s, which is another repository or worktree", dir)
	}
	t.folders[dir] = folder{exists: info != nil, err: err}
	return t.folders[dir]
}

func (t *Tree) lookUp(rel string) (fs.FileInfo, error) {
	if parent := t.folder(path.Dir(rel)); !parent.exists || parent.err != nil {
		return nil, parent.err
	}
	info, err := os.Lstat(t.Name(rel))
	switch {
	case fsx.Missing(err):
		return nil, t.checkTwin(rel)
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, obstacle("leads through the symlink %s; name its target instead", rel)
	case runtime.GOOS != "linux": // the file system may have found it under another spelling
		if err := t.checkTwin(rel); err != nil {
			return nil, err
		}
	}
	return info, nil
}

// checkTwin refuses a new spelling of a name that its folder already has.
func (t *Tree) checkTwin(rel string) error {
	dir, name := path.Dir(rel), path.Base(rel)
	if t.listings[dir] == nil {
		f, err := os.Open(t.Name(dir))
		if err != nil {
			return err
		}
		defer f.Close()
		names, err := f.Readdirnames(0)
		if err != nil {
			return err
		}
		t.listings[dir] = make(listing, len(names))
		for _, name := range names {
			folded := fsx.Fold(name)
			t.listings[dir][folded] = append(t.listings[dir][folded], name)
		}
	}
	var twin error
	for _, other := range t.listings[dir][fsx.Fold(name)] {
		if other == name {
			return nil
		}
		twin = obstacle("differs from %s only in case or Unicode form, which some systems cannot keep apart; to rename it, delete it in a change of its own", path.Join(dir, other))
	}
	return twin
}
