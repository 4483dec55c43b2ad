package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// givenRef is the commit at which Belay has put a submodule. It is among the remotes', since it came from elsewhere and
// so is no work that only this checkout has.
const givenRef = "refs/remotes/belay/given"

// module is a submodule as the index and .gitmodules have it.
type module struct {
	name, path, commit string
}

// CheckOutSubmodules puts a linked worktree's submodules, and theirs, at the commits that it records. It takes them from
// the other worktrees where it can, and else from their remotes. One that somebody has moved stays where it is. After a
// failure it goes on with the others.
func (r Repo) CheckOutSubmodules(ctx context.Context) error {
	if !exists(r.Path(".gitmodules")) {
		return nil
	}

	stores := []store{{gitDir: r.CommonDir}}
	for _, sibling := range r.Siblings() {
		if sibling != r {
			stores = append(stores, store{gitDir: sibling.Own(""), root: sibling.Root})
		}
	}
	return r.checkOutModules(ctx, stores)
}

// store is another checkout of a repository, which may have its submodules.
type store struct {
	gitDir string
	root   string // "" if it has no files
}

// storesOf returns the repositories that some stores have of a submodule.
func storesOf(m module, parents []store) []store {
	var stores []store
	for _, parent := range parents {
		found := store{gitDir: filepath.Join(parent.gitDir, "modules", m.name)}
		if parent.root != "" {
			if checkedOut, ok := worktreeAt(filepath.Join(parent.root, m.path)); ok {
				found = store{gitDir: checkedOut.Own(""), root: checkedOut.Root}
			}
		}
		if exists(filepath.Join(found.gitDir, "HEAD")) {
			stores = append(stores, found)
		}
	}
	return stores
}

// ask runs git in the store. The worktree that its settings name may be gone.
func (s store) ask(ctx context.Context, args ...string) (string, error) {
	return Repo{Root: s.gitDir}.runLine(ctx, slices.Concat([]string{"--git-dir=.", "--work-tree=."}, args)...)
}

func storeWith(ctx context.Context, commit string, stores []store) (_ store, found bool) {
	for _, s := range stores {
		if _, err := s.ask(ctx, "cat-file", "-e", commit+"^{commit}"); err == nil {
			return s, true
		}
	}
	return store{}, false
}

func (r Repo) checkOutModules(ctx context.Context, parents []store) error {
	modules, err := r.modules(ctx)
	if err != nil {
		return err
	}

	var failures []error
	for _, m := range modules {
		stores := storesOf(m, parents)
		err := r.checkOutModule(ctx, m, stores)
		if submodule, isCheckedOut := r.Submodule(m.path); isCheckedOut && err == nil {
			err = submodule.checkOutModules(ctx, stores)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", m.path, err))
		}
	}
	return errors.Join(failures...)
}

// modules leaves out those that are in conflict, or outside a sparse checkout.
func (r Repo) modules(ctx context.Context) ([]module, error) {
	if !exists(r.Path(".gitmodules")) {
		return nil, nil
	}

	const paths = `^submodule\..*\.path$`
	settings, _ := r.runFields(ctx, "config", "-z", "--file=.gitmodules", "--get-regexp", paths) // or there are none
	names := map[string]string{}
	for _, setting := range settings {
		key, path, _ := strings.Cut(setting, "\n")
		names[path] = strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
	}

	lines, err := r.runFields(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	var modules []module
	for _, line := range lines {
		rest, isModule := strings.CutPrefix(line, "H "+Submodule+" ")
		commit, path, isSettled := strings.Cut(rest, " 0\t")
		if isModule && isSettled && filepath.IsLocal(names[path]) {
			modules = append(modules, module{name: names[path], path: path, commit: commit})
		}
	}
	return modules, nil
}

func (r Repo) checkOutModule(ctx context.Context, m module, stores []store) error {
	gitDir := filepath.Join(r.Own("modules"), m.name)
	if err := r.undoHalfClone(m, gitDir); err != nil {
		return err
	}

	if submodule, isCheckedOut := r.Submodule(m.path); isCheckedOut {
		if !submodule.lagsBehind(ctx, m.commit) {
			return nil
		}
		return submodule.follow(ctx, m.commit, stores)
	}

	inFolder, err := os.ReadDir(r.Path(m.path))
	if err != nil || len(inFolder) > 0 || exists(gitDir) {
		return nil // somebody has removed it, or put files in its place
	}
	source, found := storeWith(ctx, m.commit, stores)
	if !found {
		return r.cloneFromRemote(ctx, m)
	}
	return r.cloneFrom(ctx, source, m, gitDir)
}

// cloningMark is there while a submodule is being cloned, so nobody has worked in it yet.
func cloningMark(gitDir string) string { return gitDir + ".belay-cloning" }

func (r Repo) undoHalfClone(m module, gitDir string) error {
	if !exists(cloningMark(gitDir)) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(gitDir), os.RemoveAll(r.Path(m.path))); err != nil {
		return err
	}
	if err := os.Mkdir(r.Path(m.path), 0o777); err != nil {
		return err
	}
	return os.Remove(cloningMark(gitDir))
}

// cloneFrom links the source's objects where it can, so the clone is quick and outlasts the source.
func (r Repo) cloneFrom(ctx context.Context, source store, m module, gitDir string) error {
	if err := os.MkdirAll(filepath.Dir(gitDir), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(cloningMark(gitDir), nil, 0o666); err != nil {
		return err
	}

	if err := r.cloneAndCheckOut(ctx, source, m, gitDir); err != nil {
		return errors.Join(err, r.undoHalfClone(m, gitDir))
	}
	return os.Remove(cloningMark(gitDir))
}

func (r Repo) cloneAndCheckOut(ctx context.Context, source store, m module, gitDir string) error {
	_, err := r.runUnhooked(ctx, nil, "-c", "protocol.file.allow=always", "clone", "--quiet", "--no-checkout",
		"--origin=origin", "--separate-git-dir="+gitDir, "--", source.gitDir, r.Path(m.path))
	if err != nil {
		return err
	}

	// A push must go where the source's would, and never into the source.
	submodule := Repo{Root: r.Path(m.path)}
	change := []string{"config", "--unset", "remote.origin.url"}
	if address, err := source.ask(ctx, "config", "remote.origin.url"); err == nil {
		change = []string{"config", "--", "remote.origin.url", address}
	}
	if _, err := submodule.runUnhooked(ctx, nil, change...); err != nil {
		return err
	}
	return submodule.follow(ctx, m.commit, []store{source})
}

// cloneFromRemote leaves the settings alone, which all worktrees share.
func (r Repo) cloneFromRemote(ctx context.Context, m module) error {
	err := r.download(ctx, "-c", "submodule.active=.", "submodule", "--quiet", "update", "--", m.path)
	if err != nil {
		return err
	}

	submodule, isCheckedOut := r.Submodule(m.path)
	if !isCheckedOut { // its settings say not to
		return nil
	}
	return submodule.SetRef(ctx, givenRef, m.commit)
}

// download runs a command that may reach a remote, and never prompts.
func (r Repo) download(ctx context.Context, args ...string) error {
	unhooked := []string{"-c", "core.hooksPath=" + os.DevNull}
	outcome, err := r.runOverNetwork(ctx, "origin", slices.Concat(unhooked, args)...)
	if err != nil || outcome.Exit == 0 {
		return err
	}
	return fmt.Errorf("git %s: %s", subcommand(args), withoutPassword(outcome.Output))
}

// follow puts a submodule at a commit. Git refuses if that would overwrite an edit.
func (r Repo) follow(ctx context.Context, commit string, stores []store) error {
	if !r.Has(ctx, []string{commit}) {
		fetch := []string{"fetch", "--quiet", "--no-recurse-submodules", "origin", commit}
		if source, found := storeWith(ctx, commit, stores); found {
			fetch = []string{
				"-c",
				"protocol.file.allow=always",
				"fetch",
				"--quiet",
				"--no-recurse-submodules",
				source.gitDir,
				commit,
			}
		}
		if err := r.download(ctx, fetch...); err != nil {
			return err
		}
	}

	_, err := r.runUnhooked(ctx, nil, "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
	if err != nil {
		return err
	}
	return r.SetRef(ctx, givenRef, commit)
}

// lagsBehind reports whether a submodule is still where Belay has put it, while its parent records another commit, as
// after a merge.
func (r Repo) lagsBehind(ctx context.Context, recorded string) bool {
	commits, err := r.runWords(ctx, "rev-parse", "HEAD", givenRef, "--")
	return err == nil && commits[0] == commits[1] && commits[0] != recorded
}

// addAll stages the whole worktree. A submodule that only lags behind is no change: staging it would undo another's.
func (r Repo) addAll(ctx context.Context, env []string) error {
	var modules []module
	if r.Worktree != MainWorktree && r.HasClonedSubmodules() {
		var err error
		modules, err = r.modules(ctx)
		if err != nil {
			return err
		}
	}

	if _, err := r.runUnhooked(ctx, env, r.ignoring("add", "--all")...); err != nil {
		return err
	}

	for _, m := range modules {
		submodule, isCheckedOut := r.Submodule(m.path)
		if !isCheckedOut || !submodule.lagsBehind(ctx, m.commit) {
			continue
		}
		if _, err := r.runUnhooked(ctx, env, "update-index", "--cacheinfo", Submodule, m.commit, m.path); err != nil {
			return err
		}
	}
	return nil
}
