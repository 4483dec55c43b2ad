package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// quietly runs git for work that is Belay's own: no hook of the user's runs, and nothing asks for a signature.
func (r Repo) quietly(ctx context.Context, env []string, args ...string) (string, error) {
	cmd := command(ctx, r.Root, slices.Concat([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "commit.gpgSign=false", "-c", "maintenance.auto=false"}, args)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(cmd.Env, env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = errors.Join(ctx.Err(), blame(fault.New(fault.IO, "git %s: %s", args[0], bytes.TrimSpace(stderr.Bytes()))), err)
	}
	return strings.TrimSpace(string(out)), err
}

func exitOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// signed names the author of a commit that Belay makes, who may have no address.
func signed(name string) []string {
	name = "GIT_AUTHOR_NAME=" + strings.NewReplacer("<", "", ">", "").Replace(name)
	return []string{name, "GIT_AUTHOR_EMAIL=belay@localhost", "GIT_COMMITTER_NAME=Belay", "GIT_COMMITTER_EMAIL=belay@localhost"}
}

// Branch returns the branch that is checked out, or "" for none.
func (r Repo) Branch() string {
	data, _ := os.ReadFile(r.Own("HEAD")) // Find has seen it
	name, isBranch := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/heads/")
	if name == ".invalid" { // the refs are in a table
		out, _ := Run(context.Background(), r.Root, "branch", "--show-current")
		return strings.TrimSpace(string(out))
	} else if !isBranch {
		return ""
	}
	return name
}

// Branches lists those whose names start with a folder.
func (r Repo) Branches(ctx context.Context, folder string) ([]string, error) {
	out, err := r.quietly(ctx, nil, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"+folder)
	return strings.Fields(out), err
}

// AddWorktree checks out a branch, which it makes at a commit if one is given. With no branch, it checks out the commit.
func (r Repo) AddWorktree(ctx context.Context, dir, branch, commit string) (Repo, error) {
	args := []string{"--no-track", "-b", branch, "--", dir, commit}
	if branch == "" {
		args = []string{"--detach", "--", dir, commit}
	} else if commit == "" {
		args = []string{"--force", "--", dir, branch} // git may remember a folder that is gone
	}
	if _, err := r.quietly(ctx, nil, append([]string{"worktree", "add", "--quiet"}, args...)...); err != nil {
		return Repo{}, err
	}
	return Find(dir)
}

// RemoveWorktree deletes a worktree's folder. Unless forced, git refuses one with changes or untracked files.
func (r Repo) RemoveWorktree(ctx context.Context, dir string, force bool) error {
	args := []string{"worktree", "remove", "--", dir}
	if force {
		args = slices.Insert(args, 2, "--force")
	}
	_, err := r.quietly(ctx, nil, args...)
	return err
}

// DeleteBranch deletes a branch if it still is at a commit.
func (r Repo) DeleteBranch(ctx context.Context, branch, at string) error {
	_, err := r.quietly(ctx, nil, "update-ref", "-d", "refs/heads/"+branch, at)
	return err
}

// Beyond lists the commits that one has and others lack.
func (r Repo) Beyond(ctx context.Context, commit string, others ...string) ([]string, error) {
	out, err := r.quietly(ctx, nil, slices.Concat([]string{"rev-list", commit, "--not"}, others, []string{"--"})...)
	return strings.Fields(out), err
}

// Untracked lists the files that git does not track, either those that it ignores or the others. A folder of ignored files, and a nested repository, end in a slash.
func (r Repo) Untracked(ctx context.Context, ignored bool) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if ignored {
		args = append(args, "--ignored", "--directory")
	}
	return r.fields(ctx, args...)
}

// Contains reports whether a commit has another among its ancestors, or is it.
func (r Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	_, err := r.quietly(ctx, nil, "merge-base", "--is-ancestor", ancestor, commit)
	if exitOf(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// withIndex runs fn with a scratch index that starts as a copy of the worktree's.
func (r Repo) withIndex(fn func(env []string) error) error {
	dir, err := os.MkdirTemp("", "belay-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if info, err := os.Stat(r.Own("index")); err == nil {
		data, err := os.ReadFile(r.Own("index"))
		// Git trusts the times of files that are older than the index.
		if err := errors.Join(err, os.WriteFile(index, data, 0o600), os.Chtimes(index, info.ModTime(), info.ModTime())); err != nil {
			return err
		}
	}
	return fn([]string{"GIT_INDEX_FILE=" + index})
}

// Snapshot returns a commit of the worktree as it is, untracked files included: HEAD, or a child of it
// that nothing refers to. It touches no ref and no index.
func (r Repo) Snapshot(ctx context.Context, author, message string) (commit string, err error) {
	if commit, err = r.Commit(ctx, "HEAD"); err != nil {
		return "", err
	}
	if dirty, err := r.Dirty(ctx); len(dirty) == 0 || err != nil {
		return commit, err
	}
	err = r.withIndex(func(env []string) error {
		if _, err := r.quietly(ctx, env, "add", "--all"); err != nil {
			return err
		}
		tree, err := r.quietly(ctx, env, "write-tree")
		if err == nil {
			commit, err = r.CommitTree(ctx, tree, author, message, commit)
		}
		return err
	})
	return commit, err
}

// CommitAll commits whatever is not committed yet, and returns HEAD.
func (r Repo) CommitAll(ctx context.Context, author, message string) (string, error) {
	untracked, err := r.Untracked(ctx, false)
	if err != nil {
		return "", err
	} else if i := slices.IndexFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") }); i >= 0 {
		return "", fault.New(fault.Refused, "%s is a repository of its own, so its files cannot be committed; move its .git away, or make it a submodule", untracked[i])
	}
	if _, err := r.quietly(ctx, nil, "add", "--all"); err != nil {
		return "", err
	}
	if _, err := r.quietly(ctx, nil, "diff", "--cached", "--quiet"); err != nil || r.IsMerging() {
		if _, err := r.quietly(ctx, signed(author), "commit", "--quiet", "--cleanup=whitespace", "--message", message); err != nil {
			return "", err
		}
	}
	return r.Commit(ctx, "HEAD")
}

// CommitTree makes a commit that nothing refers to yet.
func (r Repo) CommitTree(ctx context.Context, tree, author, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.quietly(ctx, signed(author), append(args, tree)...)
}

// Merge merges two commits without a worktree. The files that conflict have markers in the tree.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.quietly(ctx, nil, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
	switch exit := exitOf(err); {
	case exit == 129:
		return "", nil, fault.New(fault.IO, "merging lanes needs git 2.38 or later").WithHint("Upgrade git.")
	case exit == 1 && len(fields) == 1: // such as a folder that was renamed two ways
		return fields[0], []string{"."}, nil
	case err != nil && exit != 1, len(fields) == 0:
		return "", nil, err
	}
	return fields[0], fields[1:], nil
}

// Advance moves the worktree and its branch on to a descendant of HEAD. Git refuses if that would touch a file with changes of its own.
func (r Repo) Advance(ctx context.Context, commit string) error {
	options := "branch." + r.Branch() + ".mergeOptions"
	_, err := r.quietly(ctx, []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=" + options, "GIT_CONFIG_VALUE_0="},
		"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit)
	return err
}

// Reset makes the worktree and its branch exactly a commit. It throws away every other file that git does not ignore.
func (r Repo) Reset(ctx context.Context, commit string) error {
	_, err := r.quietly(ctx, nil, "reset", "--quiet", "--hard", commit)
	if err == nil {
		_, err = r.quietly(ctx, nil, "clean", "--quiet", "--force", "-d")
	}
	return err
}

// StartMerge merges a commit into a clean worktree, and leaves conflicts there to be settled.
func (r Repo) StartMerge(ctx context.Context, author, commit string) (conflicted bool, err error) {
	_, err = r.quietly(ctx, signed(author), "merge", "--quiet", "--no-edit", "--ff", "--no-autostash", "--no-verify-signatures", commit)
	if err != nil && r.IsMerging() {
		return true, nil
	}
	return false, err
}

// Export writes a commit's files into a folder.
func (r Repo) Export(ctx context.Context, commit, dir string) error {
	return r.withIndex(func(env []string) error {
		_, err := r.quietly(ctx, env, "-c", "core.sparseCheckout=false", "read-tree", commit)
		if err == nil {
			_, err = r.quietly(ctx, env, "checkout-index", "--all", "--force", "--prefix="+dir+string(filepath.Separator))
		}
		return err
	})
}

// Message is what a commit says.
type Message struct {
	ID, Text string
	At       time.Time
}

// Messages returns those of the latest commits, newest first, back to a ref if one is given.
func (r Repo) Messages(ctx context.Context, since string, most int) (messages []Message, err error) {
	args := []string{"log", fmt.Sprint("-", most), "-z", "--format=%H %ct %B", "--no-show-signature", "--ignore-missing", "HEAD"}
	if since != "" {
		if since, err = r.Commit(ctx, since); err != nil {
			return nil, err
		}
		args = append(args, "^"+since)
	}
	fields, err := r.fields(ctx, append(args, "--")...)
	for _, field := range fields {
		if f := strings.SplitN(field, " ", 3); len(f) == 3 {
			seconds, _ := strconv.ParseInt(f[1], 10, 64) // git wrote it
			messages = append(messages, Message{f[0], f[2], time.Unix(seconds, 0)})
		}
	}
	return messages, err
}
