package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// DefaultMode is the mode of a new file. It ignores the umask, so that a
// change has one digest on every machine.
const DefaultMode = "0644"

// File is one version of a file. The zero File is no file.
type File struct {
	record.Image
	Data []byte
}

// NewFile returns the version with these bytes and this mode.
func NewFile(data []byte, mode string) File {
	return File{Image: record.Image{SHA256: fsx.Sum(data), Mode: mode}, Data: data}
}

// IsBinary applies git's test: a NUL byte near the start.
func (f File) IsBinary() bool { return bytes.IndexByte(f.Data[:min(len(f.Data), 8000)], 0) >= 0 }

func (f File) sumAsLF() string {
	if !bytes.Contains(f.Data, []byte("\r\n")) || f.IsBinary() {
		return ""
	}
	return fsx.Sum(bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n")))
}

// GitMode returns an image's mode as far as git keeps it, or "" for no file.
func GitMode(image record.Image) string {
	switch perm, err := Perm(image); {
	case err != nil:
		return image.Mode
	case perm&0o100 != 0:
		return git.Executable
	default:
		return git.Regular
	}
}

// FromGit returns the version that git has in an entry.
func FromGit(objects *git.Objects, entry git.Entry) (File, error) {
	switch entry.Mode {
	case "":
		return File{}, nil
	case git.Submodule:
		return NewFile([]byte(entry.ID), entry.Mode), nil
	}
	data, err := objects.Read(entry.ID, schema.MaxContent)
	if entry.Mode == git.Symlink {
		return NewFile(data, entry.Mode), err
	}
	return NewFile(data, entry.Mode[len("10"):]), err
}

// ModeOf spells a regular file's mode as an image has it.
func ModeOf(mode fs.FileMode) string { return fmt.Sprintf("%04o", mode.Perm()) }

// Perm returns an image's permission bits. It fails for a symlink or a
// submodule, whose images have git's mode.
func Perm(image record.Image) (fs.FileMode, error) {
	bits, err := strconv.ParseUint(image.Mode, 8, 9)
	return fs.FileMode(bits), err
}

// Step takes one path from one version to another.
type Step struct {
	Path          string
	Before, After File
}

// Files returns the steps as a change records them: by path, without bytes.
func Files(steps []Step) []record.File {
	files := make([]record.File, len(steps))
	for i, s := range steps {
		files[i] = record.File{Path: s.Path, Before: s.Before.Image, After: s.After.Image, BeforeLF: s.Before.sumAsLF(), AfterLF: s.After.sumAsLF()}
	}
	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Digest sums up the paths, hashes and modes of files that are in order of path.
func Digest(files []record.File) string {
	h := sha256.New()
	for _, f := range files {
		fmt.Fprintf(h, "%s\x00%s\x00%s\x00%s\x00%s\n", f.Path, f.Before.SHA256, f.Before.Mode, f.After.SHA256, f.After.Mode)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Names finds the paths of one change that cannot stand side by side.
type Names struct {
	taken map[string]name // by folded path
}

type name struct {
	spelling string
	isFile   bool
}

// Add takes in the path of a file.
func (n *Names) Add(file string) error {
	if n.taken == nil {
		n.taken = map[string]name{}
	}
	for p := file; p != "."; p = path.Dir(p) {
		folded := fsx.Fold(p)
		other, met := n.taken[folded]
		switch {
		case !met:
			n.taken[folded] = name{p, p == file}
		case other.spelling != p:
			return obstacle("differs from %s only in case or Unicode form, which some systems cannot keep apart", other.spelling)
		case other.isFile && p == file:
			return obstacle("is named twice in this change")
		case other.isFile || p == file:
			return obstacle("needs %s to be both a file and a folder", p)
		default:
			return nil
		}
	}
	return nil
}
