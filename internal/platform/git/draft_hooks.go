package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Hooks read files, stash, reformat and `git add`. So they run in a copy that holds exactly the draft's files: a
// repository of its own, with the same settings, objects, branch and tags, and an empty stash.

// The hooks of a commit, in their order.
const (
	preCommit      = "pre-commit"
	prepareMessage = "prepare-commit-msg"
	checkMessage   = "commit-msg"
	postCommit     = "post-commit"
)

// HookError is a hook that did not succeed.
type HookError struct {
	Hook    string
	Outcome proc.Outcome
	Diff    string // what it changed in the copy, and did not add
}

func (e *HookError) Error() string {
	if e.Outcome.TimedOut {
		return fmt.Sprintf("the git hook %s ran out of time", e.Hook)
	}
	return fmt.Sprintf("the git hook %s ended with exit %d", e.Hook, e.Outcome.Exit)
}

// Hooks are the user's hooks for one draft. Without any, there is no copy and they do nothing.
type Hooks struct {
	draft  *Draft
	names  []string // of those that there are
	folder string   // as the copy has it
	env    []string
}

// Hooks finds the user's hooks, and makes the copy if there are any. needs are the ignored folders that it shares with
// the worktree, beside the usual ones of dependencies.
func (d *Draft) Hooks(ctx context.Context, needs []string) (*Hooks, error) {
	folder, err := d.repo.runLine(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	folder = fsx.Absolute(d.repo.Root, folder)

	h := &Hooks{draft: d}
	for _, name := range []string{preCommit, prepareMessage, checkMessage, postCommit} {
		if isProgram(filepath.Join(folder, name)) {
			h.names = append(h.names, name)
		}
	}
	if len(h.names) == 0 {
		return h, nil
	}

	if err := d.makeRepository(ctx); err != nil {
		return nil, err
	}
	if err := d.checkOut(ctx); err != nil {
		return nil, err
	}
	if err := d.bringIgnored(ctx, needs); err != nil {
		return nil, err
	}
	if err := h.install(folder); err != nil {
		return nil, err
	}
	if err := d.excludeUntracked(ctx); err != nil {
		return nil, err
	}
	return h, h.setEnvironment(ctx)
}

func isProgram(name string) bool {
	const isWindows = filepath.Separator == '\\' // where no file has the bit
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && (isWindows || info.Mode()&0o111 != 0)
}

// copy returns the repository in which hooks run.
func (d *Draft) copy() Repo {
	return Repo{Root: d.root, CommonDir: d.gitFile(), Worktree: MainWorktree}
}

func (d *Draft) makeRepository(ctx context.Context) error {
	format, err := d.repo.runLine(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	refs, err := Run(ctx, d.repo.Root, "for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return err
	}

	// The objects are the real repository's, and with these few refs many would seem to be garbage.
	const settings = "[include]\npath = %q\n" +
		"[core]\nrepositoryFormatVersion = 1\nbare = false\nsparseCheckout = false\nsplitIndex = false\n" +
		"fsmonitor = false\n[extensions]\npreciousObjects = true\nobjectFormat = %s\n" +
		"[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	files := map[string]string{
		"config":       fmt.Sprintf(settings, filepath.Join(d.repo.CommonDir, "config"), format),
		"packed-refs":  string(refs),
		"HEAD":         d.parent + "\n",
		"info/exclude": "",
	}
	if branch := d.repo.Branch(); branch != "" {
		files["HEAD"] = "ref: refs/heads/" + branch + "\n"
		if d.parent != "" { // the branch may have moved on already
			files["refs/heads/"+branch] = d.parent + "\n"
		}
	}

	if err := os.Mkdir(d.gitFile("refs"), 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(d.gitFile(name)), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(d.gitFile(name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return d.shareObjects()
}

// shareObjects links the objects, and what filters keep beside them.
func (d *Draft) shareObjects() error {
	for _, name := range []string{"objects", "shallow", "info/attributes", "lfs", "git-crypt", "annex"} {
		shared := filepath.Join(d.repo.CommonDir, name)
		if !exists(shared) {
			continue
		}
		if err := os.Symlink(shared, d.gitFile(name)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) checkOut(ctx context.Context) error {
	if _, err := d.run(ctx, nil, "checkout-index", "--all", "--prefix="+d.root+"/"); err != nil {
		return err
	}
	if _, err := d.copy().runUnhooked(ctx, nil, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	if !exists(d.copy().Path(".gitmodules")) {
		return nil
	}

	tree, err := d.Tree(ctx)
	if err != nil {
		return err
	}
	entries, err := d.repo.Tree(ctx, tree, ".")
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Mode != Submodule {
			continue
		}
		if err := d.checkOutSubmodule(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// checkOutSubmodule writes a submodule's files, if the worktree has its commit.
func (d *Draft) checkOutSubmodule(ctx context.Context, e Entry) error {
	submodule, isCheckedOut := d.repo.Submodule(e.Path)
	if !isCheckedOut || !submodule.Has(ctx, []string{e.ID}) {
		return nil
	}
	paths, err := submodule.runFields(ctx, "ls-tree", "-r", "-z", "--name-only", e.ID)
	if err != nil {
		return err
	}
	return submodule.Export(ctx, e.ID, d.copy().Path(e.Path), paths)
}

// install gives the copy the hooks of a folder at the same place, since many find the worktree by their own path.
func (h *Hooks) install(folder string) error {
	d := h.draft
	var err error
	switch {
	case fsx.Inside(d.repo.CommonDir, folder):
		h.folder = d.gitFile(strings.TrimPrefix(folder, d.repo.CommonDir))
		err = copyMissing(fsx.Resolve(folder), h.folder)
	case fsx.Inside(d.repo.Root, folder) && folder != d.repo.Root:
		h.folder = filepath.Join(d.root, strings.TrimPrefix(folder, d.repo.Root))
		from, to := folder, h.folder
		if filepath.Base(folder) == "_" { // husky's stubs, which run the scripts above them
			from, to = filepath.Dir(from), filepath.Dir(to)
		}
		err = copyMissing(fsx.Resolve(from), to)
	default:
		h.folder = folder
	}
	if err != nil {
		return err
	}
	for _, name := range h.names {
		if err := h.relink(name, fsx.Resolve(filepath.Join(folder, name))); err != nil {
			return err
		}
	}

	// None may be passed over, as one would whose link leads nowhere from the copy.
	if slices.ContainsFunc(h.names, func(name string) bool { return !isProgram(filepath.Join(h.folder, name)) }) {
		h.folder = folder
	}
	return nil
}

// relink points a hook that links to a script in the worktree at the copy's script.
func (h *Hooks) relink(name, script string) error {
	d := h.draft
	isInWorktree := fsx.Inside(d.repo.Root, script) && !fsx.Inside(d.repo.CommonDir, script)
	if !isInWorktree || !fsx.Inside(d.root, fsx.Resolve(h.folder)) {
		return nil
	}

	inCopy := filepath.Join(d.root, strings.TrimPrefix(script, d.repo.Root))
	if err := copyMissing(script, inCopy); err != nil {
		return err
	}
	link := filepath.Join(h.folder, name)
	if fsx.Resolve(link) == fsx.Resolve(inCopy) {
		return nil
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(inCopy, link)
}

// copyMissing copies the files at or under a name that the target lacks.
func copyMissing(from, to string) error {
	return filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		target := to + strings.TrimPrefix(name, from)
		if err != nil || entry.IsDir() || exists(target) {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return copyFile(name, target)
	})
}

func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}

	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case info.Mode().IsRegular():
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(to, data, info.Mode().Perm())
	}
	return nil
}

// bringIgnored links the folders of dependencies, and copies small ignored files such as settings. A build's output
// stays behind, so that a hook's build cannot overwrite it.
func (d *Draft) bringIgnored(ctx context.Context, needs []string) error {
	const largest = 1 << 20
	dependencies := []string{"node_modules", ".venv", "venv", ".tox", "vendor", ".bundle", ".yarn", ".direnv", "Pods"}

	ignored, err := d.repo.Untracked(ctx, true)
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(needs, ignored) {
		name = strings.TrimSuffix(name, "/")
		from, to := d.repo.Path(name), d.copy().Path(name)
		info, err := os.Lstat(from)
		if err != nil || exists(to) || !d.hasRealFolder(filepath.Dir(to)) {
			continue
		}

		switch {
		case slices.Contains(dependencies, path.Base(name)), slices.Contains(needs, name):
			err = os.Symlink(from, to)
		case !info.IsDir() && info.Size() <= largest:
			err = copyFile(from, to)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// hasRealFolder reports whether the copy has a folder, and no link leads to it.
func (d *Draft) hasRealFolder(name string) bool {
	return fsx.IsFolder(name) && fsx.Resolve(name) == name
}

// excludeUntracked keeps a hook's `git add -A` from taking what was only brought along.
func (d *Draft) excludeUntracked(ctx context.Context) error {
	untracked, err := d.copy().runFields(ctx, "ls-files", "-z", "--others")
	if err != nil {
		return err
	}

	rules, _ := os.ReadFile(filepath.Join(d.repo.CommonDir, "info", "exclude")) // there may be none
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, name := range untracked {
		rules = append(rules, "\n/"+literal.Replace(strings.TrimSuffix(name, "/"))...)
	}
	return os.WriteFile(d.gitFile("info", "exclude"), append(rules, '\n'), 0o600)
}

// setEnvironment gives hooks the variables that `git commit` would.
func (h *Hooks) setEnvironment(ctx context.Context) error {
	d := h.draft
	programs, err := d.repo.runLine(ctx, "--exec-path")
	if err != nil {
		return err
	}
	h.env = append(Unbound(os.Environ()),
		"PWD="+d.root,
		"PATH="+programs+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"GIT_EXEC_PATH="+programs,
		"GIT_INDEX_FILE="+d.gitFile("index"),
		"GIT_EDITOR=:",
	)

	// Settings that depend on the repository's place do not reach the copy.
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		identity, err := d.repo.runLine(ctx, "var", role+"_IDENT")
		if err != nil { // git does not know the user
			continue
		}
		name, rest, _ := strings.Cut(identity, " <")
		email, _, _ := strings.Cut(rest, ">")
		h.env = append(h.env, role+"_NAME="+name, role+"_EMAIL="+email)
	}
	return nil
}

// BeforeCommit runs the hooks that may change or refuse the draft, and returns its message as they leave it.
func (h *Hooks) BeforeCommit(ctx context.Context, message string) (string, error) {
	if err := h.run(ctx, nil, preCommit); err != nil {
		return "", err
	}

	file := h.draft.gitFile("COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message), 0o600); err != nil {
		return "", err
	}
	if err := h.run(ctx, nil, prepareMessage, file, "message"); err != nil {
		return "", err
	}
	if err := h.run(ctx, nil, checkMessage, file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return string(edited), err
}

// AfterCommit runs the hook that follows a commit. It has the copy's files, but the real refs, which it may push.
func (h *Hooks) AfterCommit(ctx context.Context) error {
	return h.run(ctx, []string{"GIT_DIR=" + h.draft.repo.Own(""), "GIT_WORK_TREE=" + h.draft.root}, postCommit)
}

func (h *Hooks) run(ctx context.Context, env []string, name string, args ...string) error {
	if !slices.Contains(h.names, name) {
		return nil
	}

	// As under git, a script needs no #! line.
	hook := proc.Command{
		Args:    append([]string{"sh", "-c", `"$0" "$@"`, filepath.Join(h.folder, name)}, args...),
		Dir:     h.draft.root,
		Env:     slices.Concat(h.env, env),
		Timeout: 30 * time.Minute,
		Keep:    8 << 10,
	}
	outcome, err := hook.Run(ctx)
	if err != nil || outcome.Exit == 0 && !outcome.TimedOut {
		return err
	}

	diff, _ := Run(ctx, h.draft.root, "diff-files", "--patch") // the failure matters more
	return &HookError{Hook: name, Outcome: outcome, Diff: string(diff)}
}
