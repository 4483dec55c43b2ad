package statedir

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// CloneName returns a name for this clone. It follows from a random file and that file's inode, so it stays when the
// folder is moved, and a copy gets another.
func (d Dir) CloneName() string {
	name := d.join("clone")
	seed, err := os.ReadFile(name)
	if fsx.Missing(err) {
		createSeed(name)
		seed, _ = os.ReadFile(name) // where nothing can be written, nothing needs a name
	}

	if info, err := os.Stat(name); err == nil {
		seed = fmt.Append(seed, fsx.Inode(info))
	}
	return fsx.Sum(seed)[:8]
}

// WasSetUp reports whether init has run in this clone, or a store was opened in it. That store may be gone since.
func (d Dir) WasSetUp() bool {
	for _, name := range []string{d.join("clone"), d.InitLock()} {
		if _, err := os.Stat(name); err == nil {
			return true
		}
	}
	return false
}

// InitMark is the file that init leaves beside this folder. It tells a clone that has lost all of the folder from a
// fresh one.
func (d Dir) InitMark() string { return filepath.Join(d.GitDir(), "belay-initialised") }

// HasInitMark reports whether that file is there.
func (d Dir) HasInitMark() bool { return fsx.Exists(d.InitMark()) }

// SetInitMark writes that file.
func (d Dir) SetInitMark() error { return os.WriteFile(d.InitMark(), nil, 0o666) }

// createSeed writes the random file. Of several processes that race, the first one's stays.
func createSeed(name string) {
	temp := name + "." + rand.Text()
	defer os.Remove(temp)

	if err := fsx.Create(temp, 0o644, fsx.Bytes([]byte(rand.Text()))); err != nil {
		return
	}
	if err := os.Link(temp, name); err == nil {
		return
	}
	if _, err := os.Lstat(name); err != nil {
		_ = os.Rename(temp, name) // this file system has no links
	}
}
