package git

import (
	"context"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// IsMerging reports whether the tree holds other commits' work that is not committed yet.
func (r Repo) IsMerging() bool {
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(r.Own(name)) {
			return true
		}
	}
	return false
}

// Incoming returns the commits that a merge, a rebase or a cherry-pick under way is bringing in.
func (r Repo) Incoming() []string {
	var commits []string
	for _, name := range []string{"MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"} {
		data, _ := os.ReadFile(r.Own(name)) // usually there is none
		commits = append(commits, strings.Fields(string(data))...)
	}
	return commits
}

// Merge merges two commits without a worktree. The files that conflict have markers in the tree.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	const ( // git's exit statuses
		conflicted    = 1
		unknownOption = 129
	)

	out, err := r.runUnhooked(ctx, nil,
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	status := exitStatus(err)
	if status == unknownOption {
		return "", nil, fault.New(fault.IO, "merging lanes needs git 2.38 or later").WithHint("Upgrade git.")
	}
	if err != nil && status != conflicted {
		return "", nil, err
	}

	fields := splitAtNUL(out)
	if len(fields) == 0 { // git also exits with 1 if a name is no commit
		return "", nil, err
	}
	if status == conflicted && len(fields) == 1 { // of no one file, such as a folder that was renamed two ways
		return fields[0], []string{"."}, nil
	}
	return fields[0], fields[1:], nil
}

// Advance moves the worktree and its branch on to a descendant of HEAD. Git refuses if that would touch a file with
// changes of its own.
func (r Repo) Advance(ctx context.Context, commit string) error {
	_, err := r.runUnhooked(ctx, []string{r.withoutMergeOptions()},
		"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit)
	return err
}

// StartMerge merges a commit into a clean worktree, and leaves conflicts there to be settled.
func (r Repo) StartMerge(ctx context.Context, author, commit string) (conflicted bool, err error) {
	env := append(r.asUser(ctx, author), r.withoutMergeOptions())
	_, err = r.runUnhooked(
		ctx,
		env,
		"merge",
		"--quiet",
		"--no-edit",
		"--cleanup=whitespace",
		"--ff",
		"--no-autostash",
		"--no-verify-signatures",
		commit,
	)
	if err != nil && r.IsMerging() {
		return true, nil
	}
	return false, err
}
