package unapplied

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const (
	indexName    = "change.json" // holds a Change as JSON; a folder without it is no change
	maxOpenPacks = 64
)

// Change is a change that is not applied yet. Its bytes are in packs, one for each Put.
type Change struct {
	Name string `json:"-"`

	Intent     string         `json:"intent"`
	Task       string         `json:"task"`
	Risk       string         `json:"risk"`
	Checks     []config.Check `json:"checks"`
	Author     string         `json:"author"` // an id
	AuthorName string         `json:"author_name"`
	Files      []File         `json:"files"`
	Packs      int            `json:"packs"`

	dir       string
	openPacks map[int]*journal.Pack
}

// Knowledge is what a change's author knows of the new version of one of its files.
type Knowledge struct {
	// Merged says that it is the author's version merged with someone else's.
	Merged bool `json:"merged,omitempty"`
	// Unseen says that it holds text which the author has not seen, so it does not become their base.
	Unseen bool `json:"unseen,omitempty"`
	// Sent is the hash of the whole file that the author gave, if any. It becomes their base instead.
	Sent string `json:"sent,omitempty"`
}

// Step is a step together with what its author knows of it.
type Step struct {
	tree.Step
	Knowledge
}

// File is a Step without its bytes.
type File struct {
	record.File
	Knowledge
	Size int `json:"size"` // of the new version
	Pack int `json:"pack"` // that holds both versions
}

func (c *Change) index() string { return filepath.Join(c.dir, indexName) }

func (c *Change) packName(n int) string { return filepath.Join(c.dir, strconv.Itoa(n)+".zip") }

func (c *Change) damaged(cause error) error {
	return fault.New(fault.Damaged, "the change kept in %s is damaged: %v", c.dir, cause).
		WithHint("Nothing was written. Send its files again, as a new change.")
}

// Age returns how long ago the change was last saved.
func (c *Change) Age() (time.Duration, error) {
	info, err := os.Stat(c.dir)
	if err != nil {
		return 0, err
	}
	return time.Since(info.ModTime()), nil
}

// Put saves the change with these steps in place of those on the same paths. A step that changes nothing takes its path
// out. The index is written last, so a crash leaves the change as it was.
func (c *Change) Put(steps []Step) error {
	replaced := map[string]bool{}
	var files []File
	var toPack []tree.Step
	for _, s := range steps {
		replaced[s.Path] = true
		if s.Changes() {
			files = append(
				files,
				File{File: s.Images(), Knowledge: s.Knowledge, Size: len(s.After.Data), Pack: c.Packs},
			)
			toPack = append(toPack, s.Step)
		}
	}

	if len(toPack) > 0 {
		if err := c.addPack(toPack); err != nil {
			return err
		}
	}

	c.Files = slices.DeleteFunc(c.Files, func(f File) bool { return replaced[f.Path] })
	c.Files = append(c.Files, files...)
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return fsx.Save(c.index(), data)
}

func (c *Change) addPack(steps []tree.Step) error {
	name := c.packName(c.Packs)
	if err := os.RemoveAll(name); err != nil { // a crash may have left one that the index does not count
		return err
	}
	if err := journal.WritePack(name, steps); err != nil {
		return err
	}

	c.Packs++
	return nil
}

// Step reads a file's bytes, and checks them.
func (c *Change) Step(f File) (Step, error) {
	pack := c.pack(f.Pack)
	before, beforeErr := pack.File(f.Before)
	after, afterErr := pack.File(f.After)
	if err := errors.Join(beforeErr, afterErr); err != nil { // the message names each version that is lost
		return Step{}, c.damaged(err)
	}
	return Step{Step: tree.Step{Path: f.Path, Before: before, After: after}, Knowledge: f.Knowledge}, nil
}

func (c *Change) pack(n int) *journal.Pack {
	if pack, ok := c.openPacks[n]; ok {
		return pack
	}

	if len(c.openPacks) == maxOpenPacks {
		c.Close()
	}
	if c.openPacks == nil {
		c.openPacks = map[int]*journal.Pack{}
	}
	c.openPacks[n] = journal.PackAt(c.packName(n))
	return c.openPacks[n]
}

// Close releases the packs that Step opened.
func (c *Change) Close() {
	for _, pack := range c.openPacks {
		pack.Close()
	}
	clear(c.openPacks)
}

// Remove deletes the change. Its index goes first, so that no change is ever found without its packs.
func (c *Change) Remove() error {
	if err := os.RemoveAll(c.index()); err != nil {
		return err
	}
	return os.RemoveAll(c.dir)
}
