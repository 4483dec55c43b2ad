package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Own names one of git's files that each worktree has for itself.
func (r Repo) Own(name string) string {
	if r.Worktree == MainWorktree {
		return filepath.Join(r.CommonDir, name)
	}
	return filepath.Join(r.CommonDir, "worktrees", r.Worktree, name)
}

// IsMerging reports whether the tree holds other commits' work that is not committed yet.
func (r Repo) IsMerging() bool {
	return slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"}, func(name string) bool {
		_, err := os.Lstat(r.Own(name))
		return err == nil
	})
}

// Incoming returns the commits that a merge, a rebase or a cherry-pick under way is bringing in.
func (r Repo) Incoming() (commits []string) {
	for _, name := range []string{"MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"} {
		data, _ := os.ReadFile(r.Own(name)) // usually there is none
		commits = append(commits, strings.Fields(string(data))...)
	}
	return commits
}

// Mark is a place in HEAD's reflog. Taking one starts no process.
type Mark int64

// Mark returns the present place.
func (r Repo) Mark() Mark {
	info, err := os.Stat(r.Own("logs/HEAD"))
	if err != nil {
		return 0
	}
	return Mark(info.Size())
}

// BeforeCommits returns what HEAD was before the plain commits that were made
// here since a mark and since its last other move, such as a pull. It returns
// "" if there are none, or git keeps no reflog.
func (r Repo) BeforeCommits(ctx context.Context, since Mark) (before string, err error) {
	f, err := os.Open(r.Own("logs/HEAD"))
	if err != nil {
		return "", nil
	}
	defer f.Close()
	moves, err := io.ReadAll(io.NewSectionReader(f, int64(since), 1<<30))
	for move := range strings.Lines(string(moves)) {
		from, rest, _ := strings.Cut(move, " ")
		switch _, what, _ := strings.Cut(rest, "\t"); {
		case strings.HasPrefix(rest, from+" "): // such as a new branch
		case !strings.HasPrefix(what, "commit") || strings.HasPrefix(what, "commit (merge)"):
			before = ""
		case before == "":
			before = from
		}
	}
	if before != "" && strings.Trim(before, "0") == "" {
		empty, err := Run(ctx, r.Root, "hash-object", "-t", "tree", "--stdin")
		return strings.TrimSpace(string(empty)), err
	}
	return before, err
}

// LastCommitted returns when a commit or its ancestors last changed a path, to
// the second, or the zero time.
func (r Repo) LastCommitted(ctx context.Context, commit, path string) time.Time {
	out, _ := Run(ctx, r.Root, "log", "-1", "--format=%ct", "--no-show-signature", commit, "--", path) // there may be no commit yet
	if seconds, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64); err == nil {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}
