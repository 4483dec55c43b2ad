package git

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// RefsStamp changes whenever a ref in some folders, such as "heads", does. Taking it starts no process.
func (r Repo) RefsStamp(folders ...string) string {
	state, _ := os.ReadFile(filepath.Join(r.CommonDir, "reftable", "tables.list")) // most repositories have none
	if info, err := os.Stat(filepath.Join(r.CommonDir, "packed-refs")); err == nil {
		state = fmt.Append(state, info.Size(), info.ModTime().UnixNano(), fsx.Inode(info))
	}

	add := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			target, _ := os.ReadFile(name) // one that has just gone is a change too
			state = append(append(state, name...), target...)
		}
		return nil
	}
	for _, folder := range folders {
		_ = filepath.WalkDir(filepath.Join(r.CommonDir, "refs", folder), add) // add returns no error
	}
	return fsx.Sum(state)[:16]
}

// Revision is a commit with what it changes.
type Revision struct {
	ID        string
	Parents   []string
	Subject   string
	Signature string // its author and the time of its writing, which an amend and a rebase keep
	Committed time.Time
	Changes   []Difference // none for a merge
}

// Revisions returns the latest of the commits that some names lead to, children first. A name may begin with "^" to
// leave out what it leads to. Names that git does not know are passed over.
func (r Repo) Revisions(ctx context.Context, most int, names ...string) ([]Revision, error) {
	return r.revisions(ctx, names, fmt.Sprint("-", most))
}

// RevisionsOf returns just some commits, as far as git has them.
func (r Repo) RevisionsOf(ctx context.Context, commits []string) ([]Revision, error) {
	return r.revisions(ctx, commits, "--no-walk=unsorted")
}

func (r Repo) revisions(ctx context.Context, names []string, option string) ([]Revision, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := r.runWithInput(ctx, []byte(strings.Join(names, "\n")+"\n"),
		"log", "--ignore-missing", option, "--format=%x01%H%n%P%n%ct%n%at %ae%n%s", "-z", "--raw", "--root",
		"--no-abbrev", "--no-renames", "--no-show-signature", "--no-relative", "--stdin", "--")
	return parseRevisions(splitAtNUL(string(out))), err
}

func parseRevisions(fields []string) (all []Revision) {
	for i := 0; i < len(fields); i++ {
		heading, startsCommit := strings.CutPrefix(fields[i], "\x01")
		rows := strings.SplitN(heading, "\n", 5)
		switch {
		case startsCommit && len(rows) == 5:
			seconds, _ := strconv.ParseInt(rows[2], 10, 64) // git wrote it
			all = append(all, Revision{
				ID: rows[0], Parents: strings.Fields(rows[1]), Committed: time.Unix(seconds, 0),
				Signature: rows[3], Subject: rows[4],
			})
		case len(all) > 0 && i+1 < len(fields):
			last := &all[len(all)-1]
			last.Changes = append(last.Changes, parseRawDiff(fields[i:i+2])...)
			i++
		}
	}
	return all
}

// Orphans returns the latest of the commits that one leads to, and no branch, tag, remote or worktree does.
func (r Repo) Orphans(ctx context.Context, commit string, most int) ([]string, error) {
	return r.runWords(ctx, "rev-list", "--ignore-missing", fmt.Sprint("-", most), commit,
		"--not", "--exclude=refs/belay/*", "--exclude=refs/stash", "--all", "--")
}

// Has reports whether git has all of some commits.
func (r Repo) Has(ctx context.Context, commits []string) bool {
	_, err := Run(ctx, r.Root, slices.Concat([]string{"rev-list", "--no-walk", "--quiet"}, commits, []string{"--"})...)
	return err == nil
}

// Holds reports whether a branch, a tag, a remote or a worktree leads to each of some commits.
func (r Repo) Holds(ctx context.Context, commits []string) bool {
	if !r.Has(ctx, commits) {
		return false
	}
	unreachable, err := r.Unreachable(ctx, commits)
	return err == nil && len(unreachable) == 0
}

func (r Repo) runWithInput(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := command(ctx, r.Root, args...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	if err != nil {
		return nil, markFullDisk(fmt.Errorf("git %s: %w: %s", subcommand(args), err, bytes.TrimSpace(stderr.Bytes())))
	}
	return out, nil
}
