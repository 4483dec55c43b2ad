package guard

import (
	"bytes"
	"context"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/ports"
)

// What a copy's folder holds.
const (
	workName      = "work"   // the folder of the tree
	homeName      = "home"   // kept as guards leave it, for their caches
	tempName      = "tmp"    // emptied for each guard
	parkedName    = "parked" // folders that only other guards need
	inventoryName = "inventory"
)

// keptCopy is a copy of a tree, without .git, that stays from run to run. It shares no file with the original, so
// nothing that a guard writes in it can reach the user's tree.
type keptCopy struct {
	repo   git.Repo
	pool   pool
	dir    string
	unlock func()
	port   int // the first of those that its guards may listen on
	inventory
}

// inventory is what Belay has put into a copy. Whatever else is found there is a guard's doing.
type inventory struct {
	Files  map[string]heldFile // by path
	Needs  []string            // that are in the tree
	Parked []string            // that are beside it
}

// heldFile is a file as it was written.
type heldFile struct {
	ID    string // of its source
	Stamp stamp
}

// stamp changes with any write to a file, even one that sets its time back.
type stamp struct {
	Inode             uint64
	Size              int64
	Modified, Changed int64
	Mode              fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{
		Inode:    fsx.Inode(info),
		Size:     info.Size(),
		Modified: info.ModTime().UnixNano(),
		Changed:  fsx.Changed(info).UnixNano(),
		Mode:     info.Mode(),
	}
}

// openCopy takes one of a clone's copies, which the caller closes.
func openCopy(ctx context.Context, repo git.Repo) (*keptCopy, error) {
	p, err := openPool(repo)
	if err != nil {
		return nil, err
	}
	p.pruneIfDue(ctx)

	dir, unlock, err := p.take(ctx)
	if err != nil {
		return nil, err
	}

	c := &keptCopy{repo: repo, pool: p, dir: dir, unlock: unlock}
	if err := c.takeInventory(); err != nil {
		unlock()
		return nil, err
	}
	return c, nil
}

// takeInventory reads the inventory, and removes it until close. So a run that was killed leaves none, and the next
// begins in a new folder, away from any process that has lived on in the old one.
func (c *keptCopy) takeInventory() error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}

	name := filepath.Join(c.dir, inventoryName)
	data, err := os.ReadFile(name)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&c.inventory)
	}
	if err != nil || c.Files == nil {
		c.inventory = inventory{Files: map[string]heldFile{}}
		return keepOnly(c.dir, homeName)
	}
	return os.Remove(name)
}

// takePorts holds a block of ports until close, since guards run side by side with other guards and with workers.
func (c *keptCopy) takePorts(ctx context.Context) error {
	var err error
	c.port, err = ports.Take(ctx, c.repo, c.portFile())
	return err
}

// portFile is beside the copy, whose folder is swept before each guard.
func (c *keptCopy) portFile() string { return c.dir + ".port" }

// close gives the copy back. If its inventory cannot be saved, the next run only takes longer.
func (c *keptCopy) close() {
	defer c.unlock()

	_ = os.Remove(c.portFile()) // or else the next run does
	_ = fsx.RemoveScratch(c.tempDir())
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(c.inventory); err == nil {
		_ = os.WriteFile(filepath.Join(c.dir, inventoryName), data.Bytes(), 0o600)
	}
}

// treeDir has the name of the clone's folder, which some tools take for the project's. It is the same for all
// worktrees, since build caches go by paths.
func (c *keptCopy) treeDir() string {
	name := filepath.Base(strings.TrimSuffix(c.repo.CommonDir, ".git"))
	return filepath.Join(c.dir, workName, name)
}

func (c *keptCopy) homeDir() string { return filepath.Join(c.dir, homeName) }

func (c *keptCopy) tempDir() string { return filepath.Join(c.dir, tempName) }

// makeFolders makes those that a guard is given, and clears away what an earlier one has put around them.
func (c *keptCopy) makeFolders() error {
	if err := keepOnly(c.dir, workName, homeName, parkedName); err != nil {
		return err
	}
	if err := keepOnly(filepath.Dir(c.treeDir()), filepath.Base(c.treeDir())); err != nil {
		return err
	}

	for _, folder := range []string{c.treeDir(), c.homeDir(), c.tempDir()} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		if err := os.Chmod(folder, folderPerm); err != nil {
			return err
		}
	}
	return nil
}

// keepOnly empties a folder of all but some folders in it.
func keepOnly(dir string, folders ...string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !fsx.Missing(err) {
		return err
	}

	for _, entry := range entries {
		if entry.IsDir() && slices.Contains(folders, entry.Name()) {
			continue
		}
		if err := fsx.RemoveScratch(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
