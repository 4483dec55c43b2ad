package vm

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// deleted marks an entry of a tar file as one that is to be removed.
const deleted = "BELAY.deleted"

// walk visits a worktree's files, folders and links, apart from git's own.
func walk(dir string, visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isGit(name) && entry.IsDir():
			return fs.SkipDir
		case isGit(name) || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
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

// listing says what each path of a worktree holds.
type listing map[string]string

func describe(dir, name string, info fs.FileInfo) (string, error) {
	link, _ := os.Readlink(path.Join(dir, name)) // most are none
	sum, err := fsx.SumFile(path.Join(dir, name))
	return info.Mode().String() + sum + link, err
}

func list(dir string) (listing, error) {
	all := listing{}
	return all, walk(dir, func(name string, info fs.FileInfo) (err error) {
		all[name], err = describe(dir, name, info)
		return err
	})
}

// pack writes a worktree as a tar file. With a listing of how it was, it writes only what differs.
func pack(w io.Writer, dir string, before listing) error {
	archive := tar.NewWriter(w)
	err := walk(dir, func(name string, info fs.FileInfo) error {
		if was, listed := before[name]; listed {
			delete(before, name)
			if is, err := describe(dir, name, info); is == was || err != nil {
				return err
			}
		}
		link, _ := os.Readlink(path.Join(dir, name)) // most are none
		header, err := tar.FileInfoHeader(info, link)
		if err != nil {
			return err
		}
		header.Name = name
		if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
			return err
		}
		f, err := os.Open(path.Join(dir, name))
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.CopyN(archive, f, info.Size())
		return err
	})
	for name := range before {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: name, PAXRecords: map[string]string{deleted: "true"}}))
	}
	return errors.Join(err, archive.Close())
}

// unpack applies a tar file to a folder. No entry leads out of that, or into git's own files.
func unpack(r io.Reader, dir string) error {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = place(folder, header, archive)
		}
		if err != nil {
			return err
		}
	}
}

func place(folder *os.Root, header *tar.Header, content io.Reader) error {
	name, mode := path.Clean("/" + header.Name)[1:], header.FileInfo().Mode().Perm()
	if name == "" || isGit(name) {
		return nil
	}
	if header.PAXRecords[deleted] != "" {
		if err := folder.RemoveAll(name); !fsx.Missing(err) {
			return err
		}
		return nil
	}
	if info, err := folder.Lstat(name); err == nil && info.IsDir() && header.Typeflag == tar.TypeDir {
		return nil
	}
	if err := errors.Join(folder.MkdirAll(path.Dir(name), 0o777), folder.RemoveAll(name)); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return folder.Mkdir(name, mode|0o700)
	case tar.TypeSymlink:
		return folder.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return folder.Link(path.Clean("/" + header.Linkname)[1:], name)
	case tar.TypeReg:
		f, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(f, content)
		return errors.Join(err, f.Chmod(mode), f.Close())
	}
	return nil
}
