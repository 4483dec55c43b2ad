package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Snapshot returns a commit of the worktree as it is, untracked files included: HEAD, or a child of it that nothing
// refers to. It touches no ref and no index.
func (r Repo) Snapshot(ctx context.Context, author, message string) (string, error) {
	head, err := r.Commit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	dirty, err := r.Dirty(ctx)
	if err != nil {
		return "", err
	}
	if len(dirty) == 0 {
		return head, nil
	}

	tree, err := r.treeOfWorktree(ctx)
	if err != nil {
		return "", err
	}
	return r.CommitTree(ctx, tree, author, message, head)
}

func (r Repo) treeOfWorktree(ctx context.Context) (string, error) {
	var tree string
	err := r.withScratchIndex(func(env []string) error {
		err := r.addAll(ctx, env)
		if err != nil {
			return err
		}
		tree, err = r.runUnhooked(ctx, env, "write-tree")
		return err
	})
	return tree, err
}

// CommitAll commits whatever is not committed yet as the user, and returns HEAD. A trailer names the work's author.
func (r Repo) CommitAll(ctx context.Context, author, message string) (string, error) {
	if err := r.refuseNestedRepositories(ctx); err != nil {
		return "", err
	}
	if err := r.addAll(ctx, nil); err != nil {
		return "", err
	}

	if r.hasStagedChanges(ctx) || r.IsMerging() {
		_, err := r.runUnhooked(ctx, r.asUser(ctx, author),
			"commit", "--quiet", "--cleanup=whitespace", "--message", message, "--trailer", authorTrailer(author))
		if err != nil {
			return "", err
		}
	}
	return r.Commit(ctx, "HEAD")
}

func (r Repo) refuseNestedRepositories(ctx context.Context) error {
	untracked, err := r.Untracked(ctx, false)
	if err != nil {
		return err
	}

	for _, path := range untracked {
		if strings.HasSuffix(path, "/") {
			return fault.New(fault.Refused, "%s is a repository of its own, so its files cannot be committed; "+
				"move its .git away, or make it a submodule", path)
		}
	}
	return nil
}

func (r Repo) hasStagedChanges(ctx context.Context) bool {
	_, err := r.runUnhooked(ctx, nil, "diff", "--cached", "--quiet")
	return err != nil
}

// CommitTree makes a commit of Belay's own, which nothing refers to yet.
func (r Repo) CommitTree(ctx context.Context, tree, author, message string, parents ...string) (string, error) {
	return r.runUnhooked(ctx, authoredBy(author), commitTreeArgs("--no-gpg-sign", tree, message, parents)...)
}

// CommitTreeAsUser is CommitTree for a commit that can reach the user's branch.
func (r Repo) CommitTreeAsUser(ctx context.Context, tree, author, message string, parents ...string) (string, error) {
	sign, err := r.signOption(ctx)
	if err != nil {
		return "", err
	}
	return r.runUnhooked(ctx, r.asUser(ctx, author), commitTreeArgs(sign, tree, message, parents)...)
}

func commitTreeArgs(sign, tree, message string, parents []string) []string {
	args := []string{"commit-tree", sign, "-m", message}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return append(args, tree)
}

// AddFile puts a file into the commit that Build is making.
type AddFile = func(path string, data []byte) error

// Build makes a commit of a parent's files, if it has one, and those that fill adds. It touches no ref and no index.
func (r Repo) Build(ctx context.Context, parent, message string, fill func(AddFile) error) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, r.Root, "fast-import", "--quiet", "--done", "--date-format=now")
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}

	stream := bufio.NewWriter(pipe)
	fillErr := writeImport(stream, parent, message, fill)
	gitErr := errors.Join(stream.Flush(), pipe.Close(), cmd.Wait()) // git is ended and awaited in any case

	// Git's failure comes before fill's, which may be only the broken pipe that it caused.
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case gitErr != nil:
		return "", markFullDisk(fault.New(fault.IO, "git fast-import: %v: %s", gitErr, bytes.TrimSpace(stderr.Bytes())))
	case fillErr != nil:
		return "", fillErr
	}
	return strings.TrimSpace(stdout.String()), nil
}

// writeImport has git fast-import make one commit and print its id. It returns only fill's error, since flushing the
// stream reports a failed write. The stream is complete even after that error, or else git would leave a crash report.
func writeImport(stream *bufio.Writer, parent, message string, fill func(AddFile) error) error {
	const scratchRef = "refs/belay/building" // never written, since it is reset before the end

	fmt.Fprintf(stream, "commit %s\nmark :1\ncommitter Belay <belay@localhost> now\n", scratchRef)
	fmt.Fprintf(stream, "data %d\n%s\n", len(message), message)
	if parent != "" {
		fmt.Fprintf(stream, "from %s\n", parent)
	}

	err := fill(func(path string, data []byte) error {
		fmt.Fprintf(stream, "M %s inline %s\ndata %d\n", Regular, path, len(data))
		_, err := stream.Write(data)
		return err
	})

	_, _ = io.WriteString(stream, "\nget-mark :1\nreset "+scratchRef+"\ndone\n")
	return err
}
