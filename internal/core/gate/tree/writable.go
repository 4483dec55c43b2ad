package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Obstacle is an error that says why the gate will not touch a path.
type Obstacle string

func (o Obstacle) Error() string { return string(o) }

func obstacle(format string, args ...any) error { return Obstacle(fmt.Sprintf(format, args...)) }

// IsObstacle reports whether err is an Obstacle, rather than a failure to read.
func IsObstacle(err error) bool {
	_, ok := errors.AsType[Obstacle](err)
	return ok
}

// folder is what was found at a folder's path.
type folder struct {
	exists bool
	err    error // why nothing may be written in it
}

// listing maps the folded names in a folder to their spellings.
type listing map[string][]string

// MissingFolders lists the folders that a file at the path needs and the tree does not have, deepest first.
func (t *Tree) MissingFolders(rel string) []string {
	var missing []string
	for dir := path.Dir(rel); !t.folder(dir).exists; dir = path.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

// statWritable describes the regular file at a path that the gate may write. It returns nil if the path is free.
func (t *Tree) statWritable(rel string) (fs.FileInfo, error) {
	clean, err := fsx.Writable(rel)
	if err != nil || clean != rel {
		return nil, obstacle("is not a path that Belay may write")
	}

	info, err := t.lookUp(rel)
	if err != nil || info == nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, obstacle("is a folder")
	}
	if !info.Mode().IsRegular() {
		return nil, obstacle("is not a regular file")
	}
	return info, nil
}

// lookUp describes the file or folder at a path, once the folders that lead there have passed. It returns nil if there
// is none.
func (t *Tree) lookUp(rel string) (fs.FileInfo, error) {
	parent := t.folder(path.Dir(rel))
	if parent.err != nil || !parent.exists {
		return nil, parent.err
	}

	info, err := os.Lstat(t.Name(rel))
	if fsx.Missing(err) {
		return nil, t.checkSpelling(rel)
	}
	if err != nil {
		return nil, err
	}
	if isSymlink(info) {
		return nil, obstacle("leads through the symlink %s; name its target instead", rel)
	}

	if runtime.GOOS != "linux" { // the file system may have found it under another spelling
		if err := t.checkSpelling(rel); err != nil {
			return nil, err
		}
	}
	return info, nil
}

func (t *Tree) folder(dir string) folder {
	if known, ok := t.folders[dir]; ok {
		return known
	}

	found := t.examineFolder(dir)
	t.folders[dir] = found
	return found
}

func (t *Tree) examineFolder(dir string) folder {
	info, err := t.lookUp(dir)
	if err != nil || info == nil {
		return folder{err: err}
	}

	if !info.IsDir() {
		err := obstacle("lies under %s, which is a file; delete that in a change of its own", dir)
		return folder{exists: true, err: err}
	}
	if _, err := os.Lstat(t.Name(dir + "/.git")); err == nil {
		return folder{exists: true, err: obstacle("lies in %s, which is another repository or worktree", dir)}
	}
	return folder{exists: true}
}

// checkSpelling refuses a new spelling of a name that its folder already has.
func (t *Tree) checkSpelling(rel string) error {
	dir := path.Dir(rel)
	name := path.Base(rel)
	names, err := t.list(dir)
	if err != nil {
		return err
	}

	spellings := names[fsx.Fold(name)]
	if len(spellings) == 0 || slices.Contains(spellings, name) {
		return nil
	}
	other := path.Join(dir, spellings[len(spellings)-1])
	return obstacle("differs from %s only in case or Unicode form, which some systems cannot keep apart; "+
		"to rename it, delete it in a change of its own", other)
}

func (t *Tree) list(dir string) (listing, error) {
	if known, ok := t.listings[dir]; ok {
		return known, nil
	}

	f, err := os.Open(t.Name(dir))
	if err != nil {
		return nil, err
	}
	defer f.Close()

	names, err := f.Readdirnames(0)
	if err != nil {
		return nil, err
	}

	found := make(listing, len(names))
	for _, name := range names {
		folded := fsx.Fold(name)
		found[folded] = append(found[folded], name)
	}
	t.listings[dir] = found
	return found, nil
}
