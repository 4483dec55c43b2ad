package vm

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// deletedRecord marks an entry of a tar file as one that is to be removed.
const deletedRecord = "BELAY.deleted"

// walk visits a worktree's files, folders and links, apart from git's own.
func walk(dir string, visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if isGit(name) && entry.IsDir() {
			return fs.SkipDir
		}
		isSpecial := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 // such as a socket or a pipe
		if name == "." || isGit(name) || isSpecial {
			return nil
		}

		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(name, info)
	})
}

func isGit(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

// listing has a fingerprint for each path of a worktree.
type listing map[string]string

// fingerprint changes with a file's mode, its bytes or a link's target.
func fingerprint(file string, info fs.FileInfo) (string, error) {
	sum, err := fsx.SumFile(file)
	if err != nil {
		return "", err
	}
	link, _ := os.Readlink(file) // most are none
	return info.Mode().String() + sum + link, nil
}

func list(dir string) (listing, error) {
	all := listing{}
	err := walk(dir, func(name string, info fs.FileInfo) (err error) {
		all[name], err = fingerprint(path.Join(dir, name), info)
		return err
	})
	return all, err
}

// isUnchanged reports whether a path is as it was when it was listed.
func (l listing) isUnchanged(dir, name string, info fs.FileInfo) (bool, error) {
	before, isListed := l[name]
	if !isListed {
		return false, nil
	}

	now, err := fingerprint(path.Join(dir, name), info)
	if err != nil {
		return false, err
	}
	return now == before, nil
}

// pack writes a worktree as a tar file. With a listing of how it was, it writes only what differs.
func pack(w io.Writer, dir string, before listing) error {
	archive := tar.NewWriter(w)
	notFound := maps.Clone(before)

	err := walk(dir, func(name string, info fs.FileInfo) error {
		delete(notFound, name)
		isUnchanged, err := before.isUnchanged(dir, name, info)
		if err != nil {
			return err
		}
		if isUnchanged {
			return nil
		}
		return packEntry(archive, dir, name, info)
	})
	if err != nil { // what the walk did not reach must not count as deleted
		return err
	}

	for name := range notFound {
		deletion := &tar.Header{Name: name, PAXRecords: map[string]string{deletedRecord: "true"}}
		if err := archive.WriteHeader(deletion); err != nil {
			return err
		}
	}
	return archive.Close()
}

func packEntry(archive *tar.Writer, dir, name string, info fs.FileInfo) error {
	file := path.Join(dir, name)
	link, _ := os.Readlink(file) // most are none
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}

	header.Name = name
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return nil
	}

	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()

	_, err = io.CopyN(archive, f, info.Size())
	return err
}

// unpack applies a tar file to a folder. No entry leads out of that, or into git's own files.
func unpack(r io.Reader, dir string) error {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()

	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := unpackEntry(folder, header, archive); err != nil {
			return err
		}
	}
}

func unpackEntry(folder *os.Root, header *tar.Header, content io.Reader) error {
	name := localName(header.Name)
	if name == "" || isGit(name) {
		return nil
	}
	if header.PAXRecords[deletedRecord] != "" {
		return removeIfThere(folder, name)
	}
	if header.Typeflag == tar.TypeDir && isFolder(folder, name) { // what it holds stays
		return nil
	}

	if err := folder.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := folder.RemoveAll(name); err != nil {
		return err
	}

	mode := header.FileInfo().Mode().Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return folder.Mkdir(name, mode|0o700)
	case tar.TypeSymlink:
		return folder.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return folder.Link(localName(header.Linkname), name)
	case tar.TypeReg:
		return createFile(folder, name, mode, content)
	default: // such as a device
		return nil
	}
}

// localName takes away any "/" and ".." at the start of a name. The folder itself is "".
func localName(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func isFolder(folder *os.Root, name string) bool {
	info, err := folder.Lstat(name)
	return err == nil && info.IsDir()
}

func removeIfThere(folder *os.Root, name string) error {
	err := folder.RemoveAll(name)
	if fsx.Missing(err) { // its folder may have become a file
		return nil
	}
	return err
}

func createFile(folder *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	f, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}

	_, err = io.Copy(f, content)
	if err == nil {
		err = f.Chmod(mode)
	}
	return errors.Join(err, f.Close())
}
