package timeline

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Version names the bytes and the mode of a file. The zero Version is no file.
type Version struct {
	Sum    string `cbor:"1,keyasint,omitempty"` // SHA-256; empty for one that git has and nobody has read
	Mode   string `cbor:"2,keyasint,omitempty"` // as the gate spells it
	Size   int64  `cbor:"3,keyasint,omitempty"`
	Git    string `cbor:"4,keyasint,omitempty"` // git's name for it, in which case there may be no copy
	Unkept bool   `cbor:"5,keyasint,omitempty"` // it was too large, or there was no room
}

// Exists reports whether there is a file.
func (v Version) Exists() bool { return v.Mode != "" }

// IsLarge reports whether the file is past MaxBytes. Its Sum then stands for its size and time, not its bytes.
func (v Version) IsLarge() bool { return v.Size > MaxBytes }

func (v Version) isSame(other Version) bool {
	return v.Sum == other.Sum && v.Exists() == other.Exists() && v.gitMode() == other.gitMode()
}

// gitMode is the mode as far as git keeps it. A version from git has no more than that.
func (v Version) gitMode() string {
	switch {
	case len(v.Mode) != len("0644"):
		return v.Mode
	case (v.Mode[1]-'0')&1 != 0:
		return git.Executable
	}
	return git.Regular
}

func versionOf(entry git.Entry) Version {
	switch entry.Mode {
	case "", git.Submodule:
		return Version{}
	case git.Symlink:
		return Version{Mode: entry.Mode, Git: entry.ID}
	}
	return Version{Mode: entry.Mode[len("10"):], Git: entry.ID}
}

// stamp is what shows, without reading it, that a file has not changed.
type stamp struct {
	_                       struct{} `cbor:",toarray"`
	Size, Modified, Changed int64
	Inode                   uint64
	Mode                    uint32
}

func stampOf(info fs.FileInfo) stamp {
	if info == nil {
		return stamp{}
	}
	return stamp{
		Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: fsx.Changed(info).UnixNano(),
		Inode: fsx.Inode(info), Mode: uint32(info.Mode()),
	}
}

// isYoung reports whether the file could be written again, at a moment, without getting another stamp.
func (s stamp) isYoung(at time.Time) bool {
	if s.Changed%int64(time.Second) == 0 { // the file system counts whole seconds, or even pairs of them
		at = at.Add(-2 * time.Second)
	}
	return s.Changed >= at.UnixNano()
}

// largeSum stands in for the hash of a file that is not read. A rename keeps it.
func (s stamp) largeSum() string {
	return fsx.Sum(fmt.Append(nil, "large", s.Size, s.Modified, s.Inode))
}

// File is a file with uncommitted work, as the last look found it.
type File struct {
	Path    string  `cbor:"1,keyasint"`
	Part    string  `cbor:"2,keyasint,omitempty"` // the folder of the submodule or nested repository that has it
	Version Version `cbor:"3,keyasint,omitempty"` // none if the work is its deletion
	Stamp   stamp   `cbor:"4,keyasint"`
	Young   bool    `cbor:"5,keyasint,omitempty"` // its stamp cannot be trusted

	// A look at a few files does not ask git, and leaves these to the next look at the whole worktree.
	Compared  bool    `cbor:"6,keyasint,omitempty"` // its lines have been held against Base
	Base      Version `cbor:"7,keyasint,omitempty"` // in HEAD
	Untracked bool    `cbor:"8,keyasint,omitempty"`
	Ignored   bool    `cbor:"9,keyasint,omitempty"`
	Local     bool    `cbor:"10,keyasint,omitempty"`
	Unstaged  bool    `cbor:"11,keyasint,omitempty"` // it differs from the index
	Hidden    bool    `cbor:"12,keyasint,omitempty"` // git was told to take it as unchanged

	Staged   Version `cbor:"13,keyasint,omitempty"` // a version that only the index has
	StagedBy *Author `cbor:"14,keyasint,omitempty"`

	Holders     []Author `cbor:"15,keyasint,omitempty"` // of its uncommitted lines and deletions
	InSubmodule bool     `cbor:"17,keyasint,omitempty"`
	IsSecret    bool     `cbor:"18,keyasint,omitempty"` // it began as a copy of a local file
	BaseCopy    string   `cbor:"19,keyasint,omitempty"` // the hash of a copy of Base, which spares starting git
	Opening     *opening `cbor:"16,keyasint,omitempty"`
}

// Work returns the owners of what would be lost with the file. It leaves out what any build makes again.
func (f File) Work() []Author {
	return slices.DeleteFunc(slices.Clone(f.Holders), func(owner Author) bool { return !f.IsWork(owner) })
}

// Others is Work without what is the agent's own to discard.
func (f File) Others(agent Agent) []Author {
	return slices.DeleteFunc(f.Work(), func(owner Author) bool { return owner.IsLedBy(agent) })
}

// IsAllBy reports whether the agent plainly wrote all the uncommitted work in the file.
func (f File) IsAllBy(agent Agent) bool {
	return !slices.ContainsFunc(f.Work(), func(owner Author) bool { return !owner.IsPlainly(agent) })
}

// LacksCopy reports whether the file should have a copy, and has none.
func (f File) LacksCopy() bool { return f.Version.Unkept && !f.Version.IsLarge() || f.Staged.Unkept }
