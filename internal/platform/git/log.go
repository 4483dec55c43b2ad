package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The functions here that return no error serve hints. What git cannot say, as before a first commit, is not found.

// Commit is one entry of the history.
type Commit struct {
	ID, Subject string
	Paths       []string
}

// Commits returns the latest commits, or those that changed some paths, each with all its files. After a failure, as in
// a partial clone, it still returns those that git had given.
func (r Repo) Commits(ctx context.Context, limit int, paths ...string) ([]Commit, error) {
	args := []string{
		"log", fmt.Sprint("-", limit), "--format=%x01%h %s", "-z", "--name-only", "--full-diff",
		"--no-merges", "--no-renames", "--no-show-signature", "--ignore-missing", "HEAD", "--",
	}
	fields, err := r.runFields(ctx, append(args, paths...)...)

	var commits []Commit
	for _, field := range fields {
		heading, startsCommit := strings.CutPrefix(field, "\x01")
		switch {
		case startsCommit:
			id, subject, _ := strings.Cut(heading, " ")
			commits = append(commits, Commit{ID: id, Subject: subject})
		case len(commits) > 0:
			current := &commits[len(commits)-1]
			current.Paths = append(current.Paths, strings.TrimPrefix(field, "\n"))
		}
	}
	return commits, err
}

// Message is what a commit says.
type Message struct {
	ID, Text string
	At       time.Time
}

// Messages returns those of the latest commits, newest first, back to a ref if one is given.
func (r Repo) Messages(ctx context.Context, since string, limit int) ([]Message, error) {
	args := []string{
		"log", fmt.Sprint("-", limit), "-z", "--format=%H %ct %B", "--no-show-signature", "--ignore-missing", "HEAD",
	}
	if since != "" {
		commit, err := r.Commit(ctx, since)
		if err != nil {
			return nil, err
		}
		args = append(args, "^"+commit)
	}

	fields, err := r.runFields(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}

	var messages []Message
	for _, field := range fields {
		columns := strings.SplitN(field, " ", 3)
		if len(columns) < 3 {
			continue
		}
		seconds, _ := strconv.ParseInt(columns[1], 10, 64) // git wrote it
		messages = append(messages, Message{ID: columns[0], At: time.Unix(seconds, 0), Text: columns[2]})
	}
	return messages, nil
}

// History lists what the latest commits did to a path.
func (r Repo) History(ctx context.Context, path string, commits int) ([]Difference, error) {
	fields, err := r.runFields(ctx,
		"log", fmt.Sprint("-", commits), "--format=", "-z", "--raw", "--no-abbrev",
		"--no-renames", "--no-show-signature", "HEAD", "--", path)
	return parseRawDiff(fields), err // a partial clone may give the latest commits before it fails
}

// LastCommitted returns when a commit or its ancestors last changed a path, to the second, or the zero time.
func (r Repo) LastCommitted(ctx context.Context, commit, path string) time.Time {
	out, _ := r.runLine(ctx, "log", "-1", "--format=%ct", "--no-show-signature", commit, "--", path)
	seconds, err := strconv.ParseInt(out, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// HeadAt returns the last commit on HEAD's own line that was made by a time, or "".
func (r Repo) HeadAt(ctx context.Context, at time.Time) string {
	before := "--min-age=" + strconv.FormatInt(at.Unix(), 10)
	commit, _ := r.runLine(ctx, "rev-list", "-1", "--first-parent", before, "HEAD", "--") // it fails if HEAD is unborn
	return commit
}

// Renames returns the pairs of old and new paths that were committed in the last year, oldest first. If a commit is
// known, it leaves out the renames that this already has.
func (r Repo) Renames(ctx context.Context, known string) [][2]string {
	args := []string{
		"log", "--reverse", "--format=", "--no-show-signature", "--since=1 year ago", "--ignore-missing", "HEAD",
	}
	if known != "" {
		args = append(args, "^"+known)
	}
	return r.renames(ctx, args...)
}

// StagedRenames returns the pairs of old and new paths that are not committed yet.
func (r Repo) StagedRenames(ctx context.Context) [][2]string {
	return r.renames(ctx, "diff", "--cached")
}

func (r Repo) renames(ctx context.Context, args ...string) [][2]string {
	args = append(args, "-z", "--name-status", "--find-renames", "--diff-filter=R", "--")
	fields, _ := r.runFields(ctx, args...)

	var pairs [][2]string
	for rename := range slices.Chunk(fields, 3) { // a score, the old path, the new path
		if len(rename) == 3 {
			pairs = append(pairs, [2]string{rename[1], rename[2]})
		}
	}
	return pairs
}

// LastAuthor returns the latest commit that changed a path, and its author's name. Both are empty if git knows none.
func (r Repo) LastAuthor(ctx context.Context, path string) (commit, name string) {
	line, _ := r.runLine(ctx, "log", "-1", "--format=%H %an", "--no-show-signature", "HEAD", "--", path)
	commit, name, _ = strings.Cut(line, " ")
	return commit, name
}

// HasJumped reports whether HEAD's last move was a checkout or a reset, which bring no new commits in.
func (r Repo) HasJumped(ctx context.Context) bool {
	reason, _ := r.runLine(ctx, "log", "-1", "--walk-reflogs", "--format=%gs", "--no-show-signature", "HEAD", "--")
	return strings.HasPrefix(reason, "checkout: ") || strings.HasPrefix(reason, "reset: ")
}
