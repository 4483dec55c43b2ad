package tree

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// DefaultMode is the mode of a new file. It ignores the umask, so that a change has one digest on every machine.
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

// FromGit returns the version that git has in an entry. A submodule's bytes are the id of its commit.
func FromGit(objects *git.Objects, entry git.Entry) (File, error) {
	if entry.Mode == "" {
		return File{}, nil
	}
	if entry.Mode == git.Submodule {
		return NewFile([]byte(entry.ID), entry.Mode), nil
	}

	data, err := objects.Read(entry.ID, schema.MaxContent)
	if err != nil {
		return File{}, err
	}
	if entry.Mode == git.Symlink {
		return NewFile(data, entry.Mode), nil
	}
	return NewFile(data, strings.TrimPrefix(entry.Mode, "10")), nil // git writes 0644 as 100644
}

// IsBinary applies git's test: a NUL byte near the start.
func (f File) IsBinary() bool {
	const examined = 8000
	start := f.Data[:min(len(f.Data), examined)]
	return bytes.IndexByte(start, 0) >= 0
}

// sumAsLF returns the hash that the file has once git has turned its CRLFs into LFs, or "" if it has none to turn.
func (f File) sumAsLF() string {
	if !bytes.Contains(f.Data, []byte("\r\n")) || f.IsBinary() {
		return ""
	}
	return fsx.Sum(bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n")))
}

// ModeOf spells a regular file's mode as an image has it.
func ModeOf(mode fs.FileMode) string { return fmt.Sprintf("%04o", mode.Perm()) }

// Perm returns an image's permission bits. It fails for a symlink or a submodule, whose images have git's mode.
func Perm(image record.Image) (fs.FileMode, error) {
	bits, err := strconv.ParseUint(image.Mode, 8, 9)
	return fs.FileMode(bits), err
}

// GitMode returns an image's mode as far as git keeps it, or "" for no file.
func GitMode(image record.Image) string {
	perm, err := Perm(image)
	if err != nil {
		return image.Mode
	}

	const ownerMayRun = 0o100
	if perm&ownerMayRun != 0 {
		return git.Executable
	}
	return git.Regular
}
