package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Git's modes.
const (
	Regular    = "100644"
	Executable = "100755"
	Symlink    = "120000"
	Submodule  = "160000"
)

// Entry is a path in one of git's trees. Without a Mode, the tree lacks the path.
type Entry struct {
	Path, Mode, ID string
	Untracked      bool // the index lacks it too
}

func entry(path, mode, id string) Entry {
	if strings.Trim(mode, ":0") == "" {
		return Entry{Path: path}
	}
	return Entry{Path: path, Mode: strings.TrimPrefix(mode, ":"), ID: id}
}

func (r Repo) fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := Run(ctx, r.Root, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// ByPath sorts entries, and keeps the first for each path.
func ByPath(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Path == b.Path })
}

// Files lists the paths at or under a path that git tracks or does not ignore.
// A tracked one may have been deleted.
func (r Repo) Files(ctx context.Context, under string) ([]string, error) {
	paths, err := r.fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", under)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Ignored returns those of some paths that git ignores and does not track.
func (r Repo) Ignored(ctx context.Context, paths []string) []string {
	cmd := command(ctx, r.Root, "check-ignore", "-z", "--stdin")
	cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_LITERAL_PATHSPECS=0"), strings.NewReader("./"+strings.Join(paths, "\x00./"))
	out, _ := cmd.Output() // it fails if there are none
	return strings.FieldsFunc(strings.ReplaceAll("\x00"+string(out), "\x00./", "\x00"), func(r rune) bool { return r == 0 })
}

// Tracks reports whether git's index has a path.
func (r Repo) Tracks(ctx context.Context, path string) bool {
	_, err := Run(ctx, r.Root, "ls-files", "--error-unmatch", "--", path)
	return err == nil
}

// Tree lists the entries of a commit that are at or under some paths.
func (r Repo) Tree(ctx context.Context, commit string, under ...string) (entries []Entry, err error) {
	lines, err := r.fields(ctx, append([]string{"ls-tree", "-r", "-z", commit, "--"}, under...)...)
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		f := strings.Fields(about)
		entries = append(entries, entry(path, f[0], f[2]))
	}
	return entries, err
}

// Difference is a path in two trees.
type Difference struct{ From, To Entry }

// Diff lists the paths that differ between two commits.
func (r Repo) Diff(ctx context.Context, from, to string) ([]Difference, error) {
	return r.differences(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
}

// History lists what the latest commits did to a path.
func (r Repo) History(ctx context.Context, path string, commits int) ([]Difference, error) {
	return r.differences(ctx, "log", fmt.Sprint("-", commits), "--format=", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "HEAD", "--", path)
}

func (r Repo) differences(ctx context.Context, args ...string) (found []Difference, err error) {
	lines, err := r.fields(ctx, args...)
	for i := 0; i+1 < len(lines); i += 2 {
		if f := strings.Fields(lines[i]); len(f) > 3 {
			found = append(found, Difference{entry(lines[i+1], f[0], f[2]), entry(lines[i+1], f[1], f[3])})
		}
	}
	return found, err
}

// Commit returns the id of the commit that a name means.
func (r Repo) Commit(ctx context.Context, name string) (string, error) {
	out, err := Run(ctx, r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil && !fault.Is(err, fault.IO) {
		err = fault.New(fault.NotFound, "git has no commit %q", text.Clip(name, 120)).WithHint("Name a branch or commit that this clone has. In CI, fetch the whole history.")
	}
	return strings.TrimSpace(string(out)), err
}

// Fork returns the latest commit that two commits share.
func (r Repo) Fork(ctx context.Context, a, b string) (string, error) {
	out, err := Run(ctx, r.Root, "merge-base", a, b)
	if err != nil {
		err = fault.New(fault.NotFound, "the commits %.12s and %.12s share no history here", a, b).WithHint("A shallow clone lacks it: `git fetch --unshallow`.")
	}
	return strings.TrimSpace(string(out)), err
}

// Objects reads many objects through one git process, which starts on first use.
type Objects struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Objects returns a reader, which the caller closes.
func (r Repo) Objects(ctx context.Context) *Objects {
	return &Objects{cmd: command(ctx, r.Root, "cat-file", "--batch")}
}

// Read returns an object's bytes. Its name must be one line.
func (o *Objects) Read(name string, limit int) (data []byte, err error) {
	if o.in == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(o.in, name); err != nil {
		return nil, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var (
		id, kind string
		size     int
	)
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, fault.New(fault.NotFound, "git has no object %s", name)
	}
	if size > limit {
		_, _ = o.out.Discard(size + 1) // the next read reports a failure
		return nil, fault.New(fault.Invalid, "git's object %.12s is larger than the limit of %s", id, text.Size(limit))
	}
	data = make([]byte, size+1) // a line break follows
	_, err = io.ReadFull(o.out, data)
	return data[:size], err
}

func (o *Objects) start() error {
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if o.in, err = o.cmd.StdinPipe(); err != nil {
		return err
	}
	o.out = bufio.NewReader(out)
	return o.cmd.Start()
}

// Close ends the process.
func (o *Objects) Close() {
	if o.in != nil {
		_, _ = o.in.Close(), o.cmd.Wait() // every read has reported its own failure
	}
}
