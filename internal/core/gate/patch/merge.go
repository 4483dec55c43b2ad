package patch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Merge joins two sets of changes to base. It is clean only if they do not meet. Git decides that, since people already
// know its rule.
func Merge(ctx context.Context, base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp("", "belay-merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)

	versions := map[string][]byte{"base": base, "ours": ours, "theirs": theirs}
	for name, data := range versions {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, false, err
		}
	}

	merged, err = git.Run(ctx, dir, "merge-file", "--stdout", "--quiet", "ours", "base", "theirs")
	if reportsConflicts(err) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return merged, true, nil
}

// reportsConflicts reads the exit status of git merge-file, which is the number of conflicts.
func reportsConflicts(err error) bool {
	const mostConflicts = 127 // a higher status is a failure

	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() > 0 && exit.ExitCode() <= mostConflicts
}
