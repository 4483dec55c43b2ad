package exchange

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// VaultList names the file by which a folder is known to be an export.
const VaultList = ".belay-export.json"

// vault is a folder that people also write in. It replaces and removes only
// files that are still as an earlier export wrote them.
type vault struct {
	c        *action.Call
	dir      string
	mode     os.FileMode
	was, now map[string]string // hashes by path
}

func openVault(ctx context.Context, ws *workspace.Workspace, dir string, private bool) (*vault, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fault.Issues{{Path: "path", Message: schema.Quote(dir) + " is not a folder"}}.Err()
	}
	v := &vault{c: action.Shim(ctx, ws), dir: dir, mode: 0o666, was: map[string]string{}, now: map[string]string{}}
	if private {
		v.mode = 0o600
	}
	if list, err := os.ReadFile(filepath.Join(dir, VaultList)); err == nil {
		_ = json.Unmarshal(list, &v.was) // without it, no file passes for ours
	}
	return v, nil
}

// look returns a file's name and hash, unless a symlink leads to it.
func (v *vault) look(path string) (name, sum string, ok bool) {
	name = filepath.Join(v.dir, path)
	sum, err := fsx.SumFile(name)
	return name, sum, err == nil && filepath.IsLocal(path) && fsx.Resolve(name) == name
}

func (v *vault) put(path, content string) error {
	name, has, ok := v.look(path)
	sum := fsx.Sum([]byte(content))
	if !ok || has != "" && has != sum && has != v.was[path] {
		v.c.Warn("%s is left alone, since it is not as an export wrote it", path)
		return nil
	}
	if v.now[path] = sum; has == sum || v.c.DryRun {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), v.mode))
}

// close removes the notes of records that are gone, if all the others have been written.
func (v *vault) close(whole bool) (err error) {
	if v.c.DryRun {
		return nil
	}
	for path, sum := range v.was {
		if name, has, ok := v.look(path); whole && ok && v.now[path] == "" && has == sum {
			err = errors.Join(err, os.Remove(name))
			delete(v.was, path)
		}
	}
	if v.was == nil {
		v.was = map[string]string{}
	}
	maps.Copy(v.was, v.now)
	list, _ := json.MarshalIndent(v.was, "", " ") // text always encodes
	return errors.Join(err, fsx.Save(filepath.Join(v.dir, VaultList), list))
}
