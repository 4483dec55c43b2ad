package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// These serve hints, so what git cannot say, as before a first commit, is simply not found.

// Commit is one entry of the history.
type Commit struct {
	ID, Subject string
	Paths       []string
}

// Commits returns the latest commits, or those that changed some paths, each with all its files.
func (r Repo) Commits(ctx context.Context, most int, paths ...string) (commits []Commit) {
	args := []string{"log", fmt.Sprint("-", most), "--format=%x01%h %s", "-z", "--name-only", "--full-diff", "--no-merges", "--no-renames", "--no-show-signature", "HEAD", "--"}
	fields, _ := r.fields(ctx, append(args, paths...)...)
	for _, field := range fields {
		if head, isHead := strings.CutPrefix(field, "\x01"); isHead {
			id, subject, _ := strings.Cut(head, " ")
			commits = append(commits, Commit{ID: id, Subject: subject})
		} else if last := len(commits) - 1; last >= 0 {
			commits[last].Paths = append(commits[last].Paths, strings.TrimPrefix(field, "\n"))
		}
	}
	return commits
}

// Mentioning lists the files that hold a word.
func (r Repo) Mentioning(ctx context.Context, word string) []string {
	files, _ := r.fields(ctx, "grep", "-z", "-l", "-I", "-w", "-F", "--untracked", "-e", word)
	return files
}

// Renames returns the pairs of old and new paths that were committed in the last year and are not in a commit, which may be "", oldest first.
func (r Repo) Renames(ctx context.Context, known string) [][2]string {
	args := []string{"log", "--reverse", "--format=", "--no-show-signature", "--since=1 year ago", "--ignore-missing", "HEAD"}
	if known != "" {
		args = append(args, "^"+known)
	}
	return r.renames(ctx, args...)
}

// StagedRenames returns those that are not committed yet.
func (r Repo) StagedRenames(ctx context.Context) [][2]string {
	return r.renames(ctx, "diff", "--cached")
}

func (r Repo) renames(ctx context.Context, args ...string) (pairs [][2]string) {
	fields, _ := r.fields(ctx, append(args, "-z", "--name-status", "--find-renames", "--diff-filter=R", "--")...)
	for rename := range slices.Chunk(fields, 3) {
		if len(rename) == 3 {
			pairs = append(pairs, [2]string{rename[1], rename[2]})
		}
	}
	return pairs
}

// Stamp changes whenever HEAD moves or the index is written. Taking it starts no process.
func (r Repo) Stamp() string {
	info, err := os.Stat(r.Own("index"))
	if err != nil {
		return fmt.Sprint(r.Mark())
	}
	return fmt.Sprint(r.Mark(), info.Size(), info.ModTime().UnixNano())
}
