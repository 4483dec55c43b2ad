package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Draft is a commit in the making, with an index of its own. It touches neither the worktree, its index nor a ref.
type Draft struct {
	repo   Repo
	parent string // "" for a first commit
	folder string // temporary
	root   string // of the copy in which hooks run
}

// NewDraft begins a commit with its parent's files. The caller closes it.
func (r Repo) NewDraft(ctx context.Context, parent string) (*Draft, error) {
	folder, err := os.MkdirTemp("", "belay-commit-")
	if err != nil {
		return nil, err
	}
	root := filepath.Join(fsx.Resolve(folder), filepath.Base(r.Root))
	d := &Draft{repo: r, parent: parent, folder: folder, root: root}

	err = os.MkdirAll(d.gitFile(), 0o700)
	if err == nil && parent != "" {
		_, err = d.run(ctx, nil, "read-tree", parent)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close removes the draft's files.
func (d *Draft) Close() {
	_ = fsx.RemoveScratch(d.folder) // what stays is among the system's temporary files
}

func (d *Draft) gitFile(name ...string) string {
	return filepath.Join(d.root, ".git", filepath.Join(name...))
}

// run runs git in the real worktree, where the user's filters work, on the draft's index.
func (d *Draft) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	env := []string{
		"GIT_INDEX_FILE=" + d.gitFile("index"),
		settingsVariable("'core.splitIndex=false' 'core.sparseCheckout=false' 'core.fsmonitor=false' " + noHooks),
	}
	return d.repo.feed(ctx, env, input, args...)
}

const noHooks = "'core.hooksPath=" + os.DevNull + "'"

// feed is Run with input and more variables.
func (r Repo) feed(ctx context.Context, env []string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := command(ctx, r.Root, args...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, markFullDisk(fault.New(fault.IO, "git %s: %v: %s", args[0], err, bytes.TrimSpace(stderr.Bytes())))
}

// Add takes files from the worktree, as `git add` does.
func (d *Draft) Add(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	input := []byte(strings.Join(paths, "\x00") + "\x00")
	_, err := d.run(ctx, input, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// Put sets some entries. One without a mode is removed.
func (d *Draft) Put(ctx context.Context, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	input, err := d.repo.indexInfo(ctx, entries)
	if err != nil {
		return err
	}
	_, err = d.run(ctx, input, "update-index", "-z", "--index-info")
	return err
}

// indexInfo spells entries as update-index reads them.
func (r Repo) indexInfo(ctx context.Context, entries []Entry) ([]byte, error) {
	anyID, err := r.EmptyTree(ctx) // a removal needs an id of the right length
	if err != nil {
		return nil, err
	}

	var input []byte
	for _, e := range entries {
		if e.Mode == "" {
			e.Mode, e.ID = "0", anyID
		}
		input = fmt.Appendf(input, "%s %s\t%s\x00", e.Mode, e.ID, e.Path)
	}
	return input, nil
}

// Tree returns the tree of the draft's files.
func (d *Draft) Tree(ctx context.Context) (string, error) {
	out, err := d.run(ctx, nil, "write-tree")
	return strings.TrimSpace(string(out)), err
}

// EmptyTree returns the id of the tree without files.
func (r Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.runLine(ctx, "hash-object", "-t", "tree", "--stdin")
}

// Store adds a blob of exactly these bytes, and returns its id.
func (r Repo) Store(ctx context.Context, data []byte) (string, error) {
	out, err := r.feed(ctx, nil, data, "hash-object", "-w", "--no-filters", "--stdin")
	return strings.TrimSpace(string(out)), err
}

// StoreFiltered is Store for a new version of a committed file, as a checkout has it. It passes the user's filters.
func (r Repo) StoreFiltered(ctx context.Context, committed Entry, data []byte) (string, error) {
	keepsCRLF, err := r.keepsCRLF(ctx, committed, data)
	if err != nil {
		return "", err
	}
	if keepsCRLF {
		return r.Store(ctx, data)
	}
	out, err := r.feed(ctx, nil, data, "hash-object", "-w", "--path="+committed.Path, "--stdin")
	return strings.TrimSpace(string(out)), err
}

// keepsCRLF recognises a file that was committed with CRLF. `git add` leaves its line endings alone, but hash-object
// would convert them all.
func (r Repo) keepsCRLF(ctx context.Context, committed Entry, data []byte) (bool, error) {
	crlf := []byte("\r\n")
	if committed.ID == "" || !bytes.Contains(data, crlf) {
		return false, nil
	}
	stored, err := Run(ctx, r.Root, "cat-file", "blob", committed.ID)
	if err != nil || !bytes.Contains(stored, crlf) {
		return false, err
	}
	checkedOut, err := r.CheckedOut(ctx, committed.Path, committed.ID)
	return bytes.Equal(stored, checkedOut), err
}

// WithTrailers adds trailers to a commit's message, for those who did its work and for its tasks.
func (r Repo) WithTrailers(ctx context.Context, message string, authors, tasks []string) (string, error) {
	args := []string{"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent"}
	for _, author := range authors {
		args = append(args, "--trailer", authorTrailer(author))
	}
	for _, task := range tasks {
		args = append(args, "--trailer", "Belay-Task: "+task)
	}
	out, err := r.feed(ctx, nil, []byte(strings.TrimSpace(message)+"\n"), args...)
	return string(out), err
}

// CleanMessage tidies a message as `git commit -m` does.
func (r Repo) CleanMessage(ctx context.Context, message string) (string, error) {
	cleanup, err := r.runLine(ctx, "config", "--default=whitespace", "commit.cleanup")
	if err != nil || cleanup == "verbatim" {
		return message, err
	}

	args := []string{"stripspace"}
	if cleanup == "strip" {
		args = append(args, "--strip-comments")
	}
	out, err := r.feed(ctx, nil, []byte(message), args...)
	return string(out), err
}
