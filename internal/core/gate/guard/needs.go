package guard

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// addFromDisk adds a file or a folder of the worktree, apart from the paths that are settled already. One that is not
// there is left out.
func (l *layout) addFromDisk(ctx context.Context, repo git.Repo, top string) error {
	began := fsx.Now()
	return filepath.Walk(repo.Path(top), func(name string, info fs.FileInfo, err error) error {
		if fsx.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if info.IsDir() && info.Name() == ".git" {
			return filepath.SkipDir
		}

		file := filepath.ToSlash(strings.TrimPrefix(name, repo.Root+string(filepath.Separator)))
		_, isSettled := l.files[file]
		isFile := info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
		if isSettled || !isFile || info.Name() == ".git" {
			return ctx.Err()
		}

		id := fmt.Sprint(stampOf(info))
		if !fsx.Changed(info).Before(began) { // it could change again, and keep its stamp
			id = rand.Text()
		}
		l.files[file] = source{id: id, disk: name}
		return nil
	})
}

// park moves aside the folders that the last guard needed and the next does not, and brings back those that it does.
// That only spares copying them again, so it passes over failures: the sweep checks every file.
func (c *keptCopy) park(needs []string) {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return
	}
	defer root.Close()

	inTree := func(need string) string { return filepath.Join(workName, filepath.Base(c.treeDir()), need) }
	aside := func(need string) string { return filepath.Join(parkedName, fsx.Sum([]byte(need))) }
	move := func(from, to string) bool {
		_ = root.RemoveAll(to)
		_ = root.MkdirAll(filepath.Dir(to), folderPerm)
		return root.Rename(from, to) == nil
	}

	for _, need := range c.Needs {
		if !slices.Contains(needs, need) && move(inTree(need), aside(need)) {
			c.Parked = append(c.Parked, need)
		}
	}
	for _, need := range needs {
		if i := slices.Index(c.Parked, need); i >= 0 {
			move(aside(need), inTree(need))
			c.Parked = slices.Delete(c.Parked, i, i+1)
		}
	}
	c.Needs = needs
}

func (c *keptCopy) isParked(file string) bool {
	return slices.ContainsFunc(c.Parked, func(need string) bool {
		return strings.HasPrefix(file, path.Clean(need)+"/")
	})
}

// mayNameWorktree recognises the small files in which installers write the worktree's absolute path: launchers, and
// Python's editable installs. As they are, they would have a guard test the real tree.
func mayNameWorktree(file string, size int64) bool {
	const largest = 64 << 10
	name := path.Base(file)
	folder := path.Base(path.Dir(file))
	isEditable := path.Ext(name) == ".pth" || path.Ext(name) == ".egg-link" || strings.Contains(name, "_editable_")
	return size <= largest && (isEditable || folder == "bin" || folder == ".bin")
}

// relocated returns a text with the copy's path in place of the worktree's.
func (c *keptCopy) relocated(data []byte) []byte {
	if bytes.IndexByte(data, 0) >= 0 {
		return data
	}

	var pairs []string
	for _, end := range []string{"/", "\n", "'", `"`} {
		pairs = append(pairs, c.repo.Root+end, c.treeDir()+end)
	}
	text := strings.NewReplacer(pairs...).Replace(string(data) + "\n") // the path may end the file
	return []byte(strings.TrimSuffix(text, "\n"))
}
