package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Branch returns the branch that is checked out, or "" for none.
func (r Repo) Branch() string {
	const inReftable = ".invalid" // what HEAD's file names if the refs are in a table

	data, _ := os.ReadFile(r.Own("HEAD")) // Find has seen it
	name, isBranch := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/heads/")
	if !isBranch {
		return ""
	}
	if name == inReftable {
		name, _ = r.runLine(context.Background(), "branch", "--show-current")
	}
	return name
}

// WorkingBranch is Branch, but for the time of a rebase, which detaches HEAD, it is the branch that is being rebased.
func (r Repo) WorkingBranch() string {
	if branch := r.Branch(); branch != "" {
		return branch
	}
	for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name"} {
		data, _ := os.ReadFile(r.Own(file)) // usually there is no rebase
		if name, isBranch := strings.CutPrefix(strings.TrimSpace(string(data)), "refs/heads/"); isBranch {
			return name
		}
	}
	return ""
}

// Branches lists the branches whose names start with a folder.
func (r Repo) Branches(ctx context.Context, folder string) ([]string, error) {
	out, err := r.runUnhooked(ctx, nil, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"+folder)
	return strings.Fields(out), err
}

// BranchTips returns the commit of each branch.
func (r Repo) BranchTips(ctx context.Context) (tips map[string]string, err error) {
	out, err := Run(ctx, r.Root, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	for line := range strings.Lines(string(out)) {
		if tips == nil {
			tips = map[string]string{}
		}
		commit, branch, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[branch] = commit
	}
	return tips, err
}

// DeleteBranch deletes a branch if it still is at a commit.
func (r Repo) DeleteBranch(ctx context.Context, branch, at string) error {
	_, err := r.runUnhooked(ctx, nil, "update-ref", "-d", "refs/heads/"+branch, at)
	return err
}

// MoveBranch points a branch at a commit if it still is at another. It touches no worktree.
func (r Repo) MoveBranch(ctx context.Context, branch, from, to string) error {
	_, err := r.runUnhooked(ctx, nil, "update-ref", "refs/heads/"+branch, to, from)
	return err
}

// SetRef points a ref at a commit or, for "", deletes it.
func (r Repo) SetRef(ctx context.Context, ref, commit string) error {
	args := []string{"update-ref", ref, commit}
	if commit == "" {
		args = []string{"update-ref", "-d", ref}
	}
	_, err := r.runUnhooked(ctx, nil, args...)
	return err
}

// Commit returns the id of the commit that a name means.
func (r Repo) Commit(ctx context.Context, name string) (string, error) {
	id, err := r.runLine(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if fault.Is(err, fault.IO) { // git did not run, which says nothing of the name
		return "", err
	}
	if err != nil {
		return "", fault.New(fault.NotFound, "git has no commit %q", text.Clip(name, 120)).
			WithHint("Name a branch or commit that this clone has. In CI, fetch the whole history.")
	}
	return id, nil
}

// Fork returns the latest commit that two commits share.
func (r Repo) Fork(ctx context.Context, a, b string) (string, error) {
	id, err := r.runLine(ctx, "merge-base", a, b)
	if err != nil {
		return "", fault.New(fault.NotFound, "the commits %.12s and %.12s share no history here", a, b).
			WithHint("A shallow clone lacks it: `git fetch --unshallow`.")
	}
	return id, nil
}

// Contains reports whether a commit has another among its ancestors, or is it.
func (r Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	const notAnAncestor = 1

	_, err := r.runUnhooked(ctx, nil, "merge-base", "--is-ancestor", ancestor, commit)
	if exitStatus(err) == notAnAncestor {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, nil
}

// Beyond lists the commits that one has and others lack.
func (r Repo) Beyond(ctx context.Context, commit string, others ...string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", commit, "--not"}, others, []string{"--"})
	out, err := r.runUnhooked(ctx, nil, args...)
	return strings.Fields(out), err
}

// Unreachable returns those of some commits that no branch, tag, remote or worktree leads to.
func (r Repo) Unreachable(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}

	args := append([]string{"rev-list", "--ignore-missing"}, commits...)
	args = append(args, "--not", "--exclude=refs/belay/*", "--exclude=refs/stash", "--all")
	unreachable, err := r.runWords(ctx, args...) // with their ancestors
	if err != nil {
		return nil, err
	}

	isReachable := func(commit string) bool { return !slices.Contains(unreachable, commit) }
	return slices.DeleteFunc(slices.Clone(commits), isReachable), nil
}
