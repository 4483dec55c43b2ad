package git

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Clone returns a name for this clone. It stays when the folder is moved, and a copy gets another.
func (r Repo) Clone() string {
	name := filepath.Join(r.StateDir(), "clone")
	seed, err := os.ReadFile(name)
	if fsx.Missing(err) { // of several who race, the first link stays
		temp := name + "." + rand.Text()
		if fsx.Create(temp, 0o644, fsx.Bytes([]byte(rand.Text()))) == nil && os.Link(temp, name) != nil && !exists(name) {
			_ = os.Rename(temp, name) // this file system has no links
		}
		_ = os.Remove(temp)
		seed, _ = os.ReadFile(name) // where nothing can be written, nothing needs a name
	}
	if info, err := os.Stat(name); err == nil {
		seed = fmt.Append(seed, fsx.Inode(info))
	}
	return fsx.Sum(seed)[:8]
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
