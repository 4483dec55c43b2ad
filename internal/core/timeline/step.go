package timeline

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Seq orders the steps of all worktrees. It follows the clock, but never goes back within one worktree.
type Seq int64

func (s Seq) key() string { return fmt.Sprintf("%016x", int64(s)) }

// Time is about when the step was recorded.
func (s Seq) Time() time.Time { return time.Unix(0, int64(s)) }

// ID is the step's name for people. Neighbours get names that no slip of a key confuses.
func (s Seq) ID() string {
	hash := fnv.New64a()
	fmt.Fprint(hash, s.key(), "step")
	return fmt.Sprintf("%010x", hash.Sum64()>>24)
}

// Step is what one author changed in a worktree between two looks.
type Step struct {
	Seq      Seq       `cbor:"1,keyasint"`
	At       time.Time `cbor:"2,keyasint"`
	Worktree string    `cbor:"3,keyasint"`
	Author   Author    `cbor:"4,keyasint"`
	Via      string    `cbor:"5,keyasint,omitempty"`
	Call     string    `cbor:"6,keyasint,omitempty"`
	Kind     Kind      `cbor:"7,keyasint,omitempty"`
	Change   string    `cbor:"8,keyasint,omitempty"` // the id of the gate's change
	Tasks    []string  `cbor:"9,keyasint,omitempty"` // that its agent held

	Files   []Change `cbor:"10,keyasint,omitempty"`
	Omitted int      `cbor:"11,keyasint,omitempty"` // files of a checkout that are not listed
	Moves   []Move   `cbor:"12,keyasint,omitempty"`
	Dropped []Pin    `cbor:"13,keyasint,omitempty"`
	Removed *Removal `cbor:"14,keyasint,omitempty"`
}

// Place says where a file's version was.
type Place string

// The places.
const (
	InTree  Place = ""
	InIndex Place = "index"
	InStash Place = "stash"

	InCommits Place = "commits" // of a nested repository: the path is its .git, and the version a bundle
)

// Change is what a step did to one file.
type Change struct {
	Path   string  `cbor:"1,keyasint"`
	Part   string  `cbor:"2,keyasint,omitempty"` // the folder of the submodule or nested repository that has it
	Place  Place   `cbor:"3,keyasint,omitempty"`
	Before Version `cbor:"4,keyasint,omitempty"`
	After  Version `cbor:"5,keyasint,omitempty"`
	Base   Version `cbor:"6,keyasint,omitempty"` // what HEAD had before

	At       time.Time `cbor:"7,keyasint"`            // when the file was written
	Local    bool      `cbor:"8,keyasint,omitempty"`  // its content is never shown
	Checkout bool      `cbor:"9,keyasint,omitempty"`  // it only came along with HEAD
	Cosmetic bool      `cbor:"11,keyasint,omitempty"` // a formatter made it
	Lost     bool      `cbor:"12,keyasint,omitempty"` // it lost another's work, whether or not that is back
	Ignored  bool      `cbor:"14,keyasint,omitempty"` // git was known to ignore it then

	Branch string `cbor:"13,keyasint,omitempty"` // that a nested repository was on

	Gone ownership `cbor:"10,keyasint,omitempty"` // whose the uncommitted lines of Before were that After lacks
}

// Op says what happened to the file.
func (c Change) Op() string {
	switch {
	case !c.Before.Exists():
		return "create"
	case !c.After.Exists():
		return "delete"
	case c.Before.Sum != "" && c.Before.Sum == c.After.Sum:
		return "mode"
	}
	return "update"
}

// Move is a move of HEAD.
type Move struct {
	Part   string `cbor:"1,keyasint,omitempty"`
	From   string `cbor:"2,keyasint,omitempty"`
	To     string `cbor:"3,keyasint,omitempty"`
	Branch string `cbor:"4,keyasint,omitempty"` // afterwards
}

// Pin is a commit or a stash that was dropped. A ref keeps it for as long as its step is kept.
type Pin struct {
	Part   string `cbor:"1,keyasint,omitempty"`
	Commit string `cbor:"2,keyasint"`
}

func (p Pin) ref(step Seq) string {
	return fmt.Sprintf("refs/belay/kept/%s/%.12s", step.ID(), p.Commit)
}

// Removal is what it takes to make a worktree again.
type Removal struct {
	Root   string `cbor:"1,keyasint"`
	Head   string `cbor:"2,keyasint,omitempty"`
	Branch string `cbor:"3,keyasint,omitempty"`
}

// Paths lists the step's files.
func (s Step) Paths() []string {
	paths := make([]string, len(s.Files))
	for i, f := range s.Files {
		paths[i] = f.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s Step) isEmpty() bool { return len(s.Files) == 0 && len(s.Dropped) == 0 && s.Removed == nil }

// IsEdit reports whether the step is someone's work that did not pass through Belay.
func (s Step) IsEdit() bool { return s.Change == "" && s.Kind != Reverting }

// index stores a step, and the ways to it from its files and its author.
func (s Step) index(batch *kv.Batch) {
	steps.Set(batch, s.Seq.key(), s)
	agent, isKnown := s.Author.One()
	for _, f := range s.Files {
		if f.Checkout || f.Place != InTree {
			continue
		}
		touches.Set(batch, kv.Key(s.Worktree, f.Path, s.Seq.key()), Touch{
			Step: s.Seq, At: s.At, Author: s.Author, Before: f.Before.Sum, After: f.After.Sum,
			Call: s.Call, Change: s.Change, Kind: s.Kind,
		})
		if isKnown && s.IsEdit() {
			edited.Set(batch, kv.Key(s.Worktree, agent.ID, f.Path), s.Seq)
		}
	}
}

// Touch is a step as one of its files knows it.
type Touch struct {
	Step   Seq       `cbor:"1,keyasint"`
	At     time.Time `cbor:"2,keyasint"`
	Author Author    `cbor:"3,keyasint"`
	Before string    `cbor:"4,keyasint,omitempty"`
	After  string    `cbor:"5,keyasint,omitempty"`
	Call   string    `cbor:"6,keyasint,omitempty"`
	Change string    `cbor:"7,keyasint,omitempty"`
	Kind   Kind      `cbor:"8,keyasint,omitempty"`
}
