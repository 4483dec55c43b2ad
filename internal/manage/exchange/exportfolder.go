package exchange

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// VaultList names the file by which a folder is known to be an export. It lists the hashes of the exported files.
const VaultList = ".belay-export.json"

// exportFolder is a folder in which people also write. An export replaces and removes only the files that are still as
// an earlier export wrote them.
type exportFolder struct {
	destination
	console *workspace.Console

	// Hashes by path.
	earlier map[string]string
	current map[string]string
}

func openExportFolder(console *workspace.Console, to destination) (*exportFolder, error) {
	if info, err := os.Stat(to.path); err == nil && !info.IsDir() {
		return nil, fault.Issues{{Path: "path", Message: schema.Quote(to.path) + " is not a folder"}}.Err()
	}

	// Without a list that can be read, no file passes for exported.
	var earlier map[string]string
	if list, err := fsx.ReadFile(filepath.Join(to.path, VaultList), schema.MaxInput); err == nil {
		_ = json.Unmarshal(list, &earlier)
	}
	return &exportFolder{destination: to, console: console, earlier: earlier, current: map[string]string{}}, nil
}

// hashOf returns a file's hash, or "" if there is none. It fails for a file that is not to be touched: one that cannot
// be read, is outside the folder, or is behind a symlink.
func (f *exportFolder) hashOf(path string) (string, bool) {
	name := filepath.Join(f.path, path)
	if !filepath.IsLocal(path) || fsx.Resolve(name) != name {
		return "", false
	}
	hash, err := fsx.SumFile(name)
	return hash, err == nil
}

func (f *exportFolder) write(path, content string) error {
	wanted := fsx.Sum([]byte(content))
	onDisk, ok := f.hashOf(path)
	isEdited := onDisk != "" && onDisk != wanted && onDisk != f.earlier[path]
	if !ok || isEdited {
		f.console.Warn("%s is left alone, since it is not as an export wrote it", path)
		return nil
	}

	if onDisk != wanted && !f.dryRun {
		if err := f.writeFile(filepath.Join(f.path, path), content); err != nil {
			return err
		}
	}
	f.current[path] = wanted
	return nil
}

func (f *exportFolder) writeFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}

	mode := fs.FileMode(0o666)
	if f.withPrivate {
		mode = 0o600
	}
	return os.WriteFile(name, []byte(content), mode)
}

// removeStale removes what an earlier export wrote and this one has not. All else must have been written by now.
func (f *exportFolder) removeStale() error {
	if f.dryRun {
		return nil
	}

	var failures []error // each file is tried
	for path, exported := range f.earlier {
		if f.current[path] != "" {
			continue
		}
		onDisk, ok := f.hashOf(path)
		if !ok || onDisk != exported {
			continue
		}

		if err := os.Remove(filepath.Join(f.path, path)); err != nil {
			failures = append(failures, err)
			continue
		}
		delete(f.earlier, path)
	}
	return errors.Join(failures...)
}

// saveList must also follow an export that failed, or the next one would take its files for edited ones.
func (f *exportFolder) saveList() error {
	if f.dryRun {
		return nil
	}

	hashes := map[string]string{}
	maps.Copy(hashes, f.earlier)
	maps.Copy(hashes, f.current)
	list, err := json.MarshalIndent(hashes, "", " ")
	if err != nil {
		return err
	}
	return fsx.Save(filepath.Join(f.path, VaultList), list)
}
