package patch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Merge joins two sets of changes to base. It is clean only if they do not
// meet. Git decides that, since people already know its rule.
func Merge(ctx context.Context, base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp("", "belay-merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	for name, data := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, false, err
		}
	}
	merged, err = git.Run(ctx, dir, "merge-file", "--stdout", "--quiet", "ours", "base", "theirs")
	const mostConflicts = 127 // a higher status is a failure
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 && exit.ExitCode() <= mostConflicts {
		return nil, false, nil
	}
	return merged, err == nil, err
}
