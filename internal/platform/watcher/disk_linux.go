package watcher

import (
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// identity tells a folder from another of the same name, such as a sandbox's layer over it.
type identity struct{ Device, Inode uint64 }

func identityOf(name string) (identity, error) {
	var stat unix.Stat_t
	err := unix.Stat(name, &stat)
	return identity{stat.Dev, stat.Ino}, err
}

// isLocal reports whether all writes to a folder's file system pass through this kernel. Those to a network's or to
// FUSE do not.
func isLocal(name string) bool {
	const zfs = 0x2fc12fc1
	trusted := []uint32{
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs,
	}
	var system unix.Statfs_t
	return unix.Statfs(name, &system) == nil && slices.Contains(trusted, uint32(system.Type))
}

// isLinked reports whether a file has another name. A write through that one is no event in this one's folder.
func isLinked(name string) bool {
	var stat unix.Stat_t
	return unix.Lstat(name, &stat) == nil && stat.Nlink > 1 && stat.Mode&unix.S_IFMT != unix.S_IFDIR
}

// mountsIn lists the paths in a worktree on which this process sees something mounted. A mount is no event.
func mountsIn(root string) (paths []string, err error) {
	const mountPoint = 4 // the column
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return nil, err
	}

	escapes := []string{`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`}
	unescape := strings.NewReplacer(escapes...)
	for line := range strings.Lines(string(table)) {
		columns := strings.Split(line, " ")
		if len(columns) <= mountPoint {
			continue
		}
		inside, isInside := strings.CutPrefix(unescape.Replace(columns[mountPoint]), root+"/")
		if isInside && !strings.HasPrefix(inside+"/", ".git/") {
			paths = append(paths, inside)
		}
	}
	return paths, nil
}

// pathSet holds paths from the worktree's root, which is ".".
type pathSet map[string]bool

func setOf(lists ...[]string) pathSet {
	set := pathSet{}
	for _, name := range slices.Concat(lists...) {
		set[name] = true
	}
	return set
}

// covers reports whether the set has a path, or a folder above it.
func (s pathSet) covers(name string) bool { return s[name] || s.hasAbove(name) }

func (s pathSet) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !s[name] })
}

func (s pathSet) hasAbove(name string) bool { return name != "." && s.covers(path.Dir(name)) }

// outermost lists the paths that lie in no other.
func (s pathSet) outermost() (paths []string) {
	for name := range s {
		if !s.hasAbove(name) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// foldersAmong returns the folders in git's list of what is ignored.
func foldersAmong(ignored []string) (folders []string) {
	for _, name := range ignored {
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			folders = append(folders, folder)
		}
	}
	return folders
}

// reach returns the path whose status can change with a file: its folder, if it holds rules for git.
func reach(file string) string {
	switch path.Base(file) {
	case ".gitignore", ".gitattributes", ".git":
		return path.Dir(file)
	}
	return file
}
