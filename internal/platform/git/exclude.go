package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// excludesName is a linked worktree's own list of ignored paths, in its part of git's folder.
const excludesName = "belay-exclude"

// NamedBy lists the untracked files that a file in the syntax of .gitignore names. A nested repository is listed as its
// folder, with a slash.
func (r Repo) NamedBy(ctx context.Context, patterns string) ([]string, error) {
	return r.runFields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patterns)
}

// KeepIgnoring has Belay take some paths of a linked worktree as ignored, even if they go from its .gitignore. Git has
// no such list for one worktree, so this one stands in for the user's own, and begins with that.
func (r Repo) KeepIgnoring(ctx context.Context, paths []string) error {
	users, _ := os.ReadFile(r.usersExcludes(ctx)) // most have none

	// A pattern cannot hold a line break.
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	lines := []string{string(users)}
	for _, path := range paths {
		lines = append(lines, "/"+escape.Replace(path))
	}
	return fsx.Save(r.Own(excludesName), []byte(strings.Join(lines, "\n")+"\n"))
}

func (r Repo) usersExcludes(ctx context.Context) string {
	if name, err := r.runLine(ctx, "config", "--type=path", "core.excludesFile"); err == nil {
		return fsx.Absolute(r.Root, name)
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", "ignore")
	}
	home, _ := os.UserHomeDir() // then there is no such file
	return filepath.Join(home, ".config", "git", "ignore")
}

// ignoring returns a command's arguments, after the setting that has it obey KeepIgnoring.
func (r Repo) ignoring(args ...string) []string {
	if r.Worktree == MainWorktree || !exists(r.Own(excludesName)) {
		return args
	}
	return slices.Concat([]string{"-c", "core.excludesFile=" + r.Own(excludesName)}, args)
}
