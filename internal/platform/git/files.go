package git

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Files lists the paths at or under a path that git tracks or does not ignore. A tracked one may have been deleted.
func (r Repo) Files(ctx context.Context, under string) ([]string, error) {
	paths, err := r.runFields(ctx, r.ignoring(listFilesArgs(under)...)...)
	if err != nil {
		return nil, err
	}

	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// RemovedSince lists the files that a commit has and the index lacks. Without a commit it lists none.
func (r Repo) RemovedSince(ctx context.Context, commit string) ([]string, error) {
	if commit == "" {
		return nil, nil
	}
	return r.runFields(
		ctx,
		"diff-index",
		"--cached",
		"-z",
		"--name-only",
		"--no-renames",
		"--diff-filter=D",
		commit,
		"--",
	)
}

// Matching lists the files that git tracks or does not ignore, and whose paths end in the given one.
func (r Repo) Matching(ctx context.Context, ending string) ([]string, error) {
	cmd := command(ctx, r.Root, listFilesArgs("*/"+ending)...)
	cmd.Env = append(cmd.Env, allowPatterns)
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}

	paths := splitAtNUL(string(out))
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func listFilesArgs(pathspec string) []string {
	return []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pathspec}
}

// Untracked lists the files that git does not track, either those that it ignores or the others. A folder of ignored
// files, and a nested repository, end in a slash.
func (r Repo) Untracked(ctx context.Context, ignored bool) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if ignored {
		args = append(args, "--ignored", "--directory")
	}
	return r.runFields(ctx, args...)
}

// Ignored returns those of some paths that git ignores and does not track.
func (r Repo) Ignored(ctx context.Context, paths []string) []string {
	ignored, _ := r.checkIgnore(ctx, paths) // it fails if there are none
	return ignored
}

// MayIgnore is Ignored for a caller that must not miss a file. It also returns the paths of which git cannot tell.
func (r Repo) MayIgnore(ctx context.Context, paths []string) map[string]bool {
	if len(paths) == 0 {
		return nil
	}
	ignored := map[string]bool{}
	for _, path := range r.ignoredOrRefused(ctx, slices.Sorted(slices.Values(paths))) {
		ignored[path] = true
	}
	return ignored
}

// ignoredOrRefused narrows a failure down to folders, since git gives up at the first path that is beyond a symlink.
func (r Repo) ignoredOrRefused(ctx context.Context, sorted []string) []string {
	found, err := r.checkIgnore(ctx, sorted)
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if err == nil || hasExited && exit.ExitCode() == 1 { // there are none
		return found
	}

	isElsewhere := func(other string) bool { return filepath.Dir(other) != filepath.Dir(sorted[0]) }
	if !hasExited || !slices.ContainsFunc(sorted, isElsewhere) {
		return sorted
	}
	half := len(sorted) / 2
	return slices.Concat(r.ignoredOrRefused(ctx, sorted[:half]), r.ignoredOrRefused(ctx, sorted[half:]))
}

func (r Repo) checkIgnore(ctx context.Context, paths []string) ([]string, error) {
	// check-ignore refuses literal pathspecs. With this before it, no path is read as magic, such as ":!name".
	const here = "./"

	cmd := command(ctx, r.Root, "check-ignore", "-z", "--stdin")
	cmd.Env = append(cmd.Env, allowPatterns)
	cmd.Stdin = strings.NewReader(here + strings.Join(paths, "\x00"+here))
	out, err := cmd.Output()

	return splitAtNUL(strings.ReplaceAll("\x00"+string(out), "\x00"+here, "\x00")), err
}

// IgnoreRule returns the pattern by which git ignores a path that it does not track, or "". A folder ends in a slash.
func (r Repo) IgnoreRule(ctx context.Context, path string) string {
	const pattern = 2 // the fields are the rule's file, its line, its pattern and the path

	cmd := command(ctx, r.Root, "check-ignore", "-z", "--verbose", "--stdin")
	cmd.Env = append(cmd.Env, allowPatterns)
	cmd.Stdin = strings.NewReader("./" + path)
	out, _ := cmd.Output() // it fails if there is none

	fields := splitAtNUL(string(out))
	if len(fields) <= pattern || strings.HasPrefix(fields[pattern], "!") {
		return ""
	}
	return fields[pattern]
}

// Tracks reports whether git's index has a path.
func (r Repo) Tracks(ctx context.Context, path string) bool {
	_, err := Run(ctx, r.Root, "ls-files", "--error-unmatch", "--", path)
	return err == nil
}

// Mentioning lists the files that hold any of some words.
func (r Repo) Mentioning(ctx context.Context, words ...string) ([]string, error) {
	args := []string{"grep", "-z", "-l", "-I", "-w", "-F", "--untracked"}
	for _, word := range words {
		args = append(args, "-e", word)
	}
	files, err := r.runFields(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // there are none
		return nil, nil
	}
	return files, err
}
