package setup

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Removing Belay's parts from a file does not always give its bytes back, as when it held an empty list. So init keeps
// a copy of such a file, and uninstall restores it.

// originalOf names the copy of a file. The name follows from what is left of the file without Belay's parts, so the
// copy is not found once the user has made other changes.
func (p *plan) originalOf(f *file, stripped []byte) (string, error) {
	name := fsx.Sum(slices.Concat([]byte(f.name+"\x00"), stripped))
	if p.inWorktree(f.name) {
		return filepath.Join(statedir.Of(p.repo).Originals(), name), nil
	}

	dir, err := config.UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "originals", name), nil
}

// keepOriginal copies a file that gets Belay's parts for the first time, if removing them would not restore it.
func (p *plan) keepOriginal(f *file) error {
	if f.old == nil || len(f.added) == 0 || settings.Has(f.old, f.added...) {
		return nil
	}
	stripped, err := settings.Remove(f.data, f.added...)
	if err != nil {
		return nil // uninstall could not work out the copy's name either
	}
	if len(stripped) > 0 && bytes.Equal(stripped, f.old) { // an empty file would be deleted
		return nil
	}

	name, err := p.originalOf(f, stripped)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil { // settings may hold credentials
		return err
	}
	return fsx.Save(name, f.old)
}

// restoreOriginals gives back the exact bytes of the files from which parts were removed, and deletes their copies.
func (p *plan) restoreOriginals() {
	for _, f := range slices.Clone(p.files) { // the copies are added on the way
		if bytes.Equal(f.data, f.old) {
			continue
		}
		name, err := p.originalOf(f, f.data)
		if err != nil || !fsx.Exists(name) {
			continue
		}

		if original, ok := p.open(name); ok {
			f.data = original.old
			original.data = nil
			original.unlisted = true
		}
	}
}
