// Package tree reads a worktree's files, and holds the types for their versions.
//
// It has two ways of reading. Read and Image accept only paths that the gate may write: never one that leads through a
// symlink, into another repository, or onto a name that some file system would confuse with its neighbour. Observe, Has
// and Stat find whatever git would find.
package tree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Tree is one look at a worktree. It remembers folders, so take a new one after writing.
type Tree struct {
	root string

	folders     map[string]folder
	listings    map[string]listing
	realFolders map[string]bool // whether a path is a folder to which no symlink leads
}

// At returns the tree under root.
func At(root string) *Tree {
	return &Tree{
		root:        root,
		folders:     map[string]folder{".": {exists: true}},
		listings:    map[string]listing{},
		realFolders: map[string]bool{".": true},
	}
}

// Name returns the file name of a path.
func (t *Tree) Name(rel string) string { return filepath.Join(t.root, filepath.FromSlash(rel)) }

// Read returns the file at a path, or the zero File if the path is free. It fails with an Obstacle if the gate may not
// write there.
func (t *Tree) Read(rel string) (File, error) {
	info, err := t.statWritable(rel)
	if err != nil || info == nil {
		return File{}, err
	}
	return t.load(rel, info)
}

// Image is Read for a caller that needs only the file's hash and mode. It does not hold the bytes.
func (t *Tree) Image(rel string) (record.Image, error) {
	info, err := t.statWritable(rel)
	if err != nil || info == nil {
		return record.Image{}, err
	}

	sum, err := fsx.SumOf(t.Name(rel), info.Size())
	if err != nil {
		return record.Image{}, err
	}
	return record.Image{SHA256: sum, Mode: ModeOf(info.Mode())}, nil
}

// Observe returns what git would see at a path, whether or not the gate may write there. A symlink's bytes are its
// target.
func (t *Tree) Observe(rel string) (File, error) {
	info, err := t.Stat(rel)
	if err != nil || info == nil {
		return File{}, err
	}
	if !isSymlink(info) {
		return t.load(rel, info)
	}

	target, err := os.Readlink(t.Name(rel))
	if err != nil {
		return File{}, err
	}
	return NewFile([]byte(target), git.Symlink), nil
}

// Has reports whether Observe would find a file.
func (t *Tree) Has(rel string) (bool, error) {
	info, err := t.Stat(rel)
	return info != nil, err
}

// Stat describes the file that Observe would find. It returns nil if there is none.
func (t *Tree) Stat(rel string) (fs.FileInfo, error) {
	if !t.isRealFolder(path.Dir(rel)) {
		return nil, nil
	}

	info, err := os.Lstat(t.Name(rel))
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() && !isSymlink(info) {
		return nil, nil
	}
	return info, nil
}

func (t *Tree) load(rel string, info fs.FileInfo) (File, error) {
	if info.Size() > schema.MaxContent {
		return File{}, obstacle("is larger than the limit of %s", text.Size(schema.MaxContent))
	}

	data, err := fsx.Read(t.Name(rel), info.Size())
	if err != nil {
		return File{}, err
	}
	return NewFile(data, ModeOf(info.Mode())), nil
}

// isRealFolder reports whether a path is a folder to which no symlink leads.
func (t *Tree) isRealFolder(dir string) bool {
	if isReal, known := t.realFolders[dir]; known {
		return isReal
	}

	isReal := t.isRealFolder(path.Dir(dir)) && mayBeFolder(t.Name(dir))
	t.realFolders[dir] = isReal
	return isReal
}

// mayBeFolder is also true of a name that cannot be examined, so that reading a file in it reports the failure.
func mayBeFolder(name string) bool {
	info, err := os.Lstat(name)
	if err != nil {
		return !fsx.Missing(err)
	}
	return info.IsDir()
}

func isSymlink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

// SplitSymbol takes FILE#SYMBOL apart, unless a file has that whole name. The symbol is "" if the path names none.
func (t *Tree) SplitSymbol(rel string) (file, symbol string) {
	if isName, _ := t.Has(rel); isName { // reading the file reports any failure
		return rel, ""
	}
	file = record.FileOf(rel)
	return file, strings.TrimPrefix(rel[len(file):], "#")
}
