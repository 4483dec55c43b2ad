package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// ErrHeadMoved means that HEAD is no longer where a move was to start.
var ErrHeadMoved = errors.New("HEAD has moved")

// HeadMove is a move of HEAD, or of its branch, for which git holds the locks.
type HeadMove struct {
	input  io.WriteCloser
	output *bufio.Reader
	stderr bytes.Buffer
	wait   func() error
}

// PrepareMove locks HEAD at a commit, which is "" before the first. Nobody else can commit or switch until the caller
// has closed the move, or has died.
func (r Repo) PrepareMove(ctx context.Context, from, to, reason string) (*HeadMove, error) {
	// To kill git would leave its locks behind.
	cmd := command(context.WithoutCancel(ctx), r.Root,
		"-c", "core.filesRefLockTimeout=3000", "update-ref", "-m", reason, "--stdin")
	m := &HeadMove{wait: cmd.Wait}
	cmd.Stderr = &m.stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	m.output = bufio.NewReader(output)
	m.input, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	err = m.ask(fmt.Sprintf("start\nupdate HEAD %s %s\nprepare\n", to, orZeros(from, to)), "prepare: ok\n")
	if err == nil {
		return m, nil
	}
	if head, _ := r.Commit(ctx, "HEAD"); head != from { // there may be none
		return nil, ErrHeadMoved
	}
	return nil, err
}

func orZeros(id, like string) string {
	if id == "" {
		return strings.Repeat("0", len(like))
	}
	return id
}

// ask sends commands, and waits for an answer. Git ends if it cannot give that.
func (m *HeadMove) ask(commands, answer string) error {
	_, err := io.WriteString(m.input, commands)
	for line := ""; err == nil && line != answer; {
		line, err = m.output.ReadString('\n')
	}
	if err == nil {
		return nil
	}
	m.Close()
	return markFullDisk(fault.New(fault.Conflict, "git could not move HEAD: %s", bytes.TrimSpace(m.stderr.Bytes())))
}

// Commit makes the move.
func (m *HeadMove) Commit() error { return m.ask("commit\n", "commit: ok\n") }

// Close gives the locks up, and with them a move that was not made.
func (m *HeadMove) Close() {
	_ = m.input.Close()
	_ = m.wait() // ask has reported any failure
}

// ownLock is the content of an index.lock that is Belay's.
const ownLock = "belay commit\n"

// LockedIndex is the worktree's index while no git can write it. Its holders must keep each other out by other means.
type LockedIndex struct{ repo Repo }

// LockIndex takes git's own lock on the index, and waits so long for another git to give it up.
func (r Repo) LockIndex(ctx context.Context, wait time.Duration) (LockedIndex, error) {
	name := r.Own("index.lock")
	for keepWaiting := fsx.For(wait); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, _ = file.WriteString(ownLock) // it only helps after a crash
			_ = file.Close()
			return LockedIndex{r}, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return LockedIndex{}, err
		}
		if !keepWaiting() {
			return LockedIndex{}, fault.New(fault.Locked, "another git has held %s for %s", name, wait).
				WithHint("Nothing was committed. Try again once it has ended. If no git is running, tell the user.")
		}
	}
	return LockedIndex{}, ctx.Err()
}

// HeldIndex returns the lock on the index if it is one that Belay took, whose holder may have died.
func (r Repo) HeldIndex() (index LockedIndex, isHeld bool) {
	info, err := os.Stat(r.Own("index.lock"))
	if err != nil || info.Size() != int64(len(ownLock)) {
		return LockedIndex{}, false
	}
	content, _ := os.ReadFile(r.Own("index.lock")) // it may just have gone
	return LockedIndex{r}, string(content) == ownLock
}

func (x LockedIndex) next() string { return x.repo.Own("index.belay") }

// Unlock gives the lock up.
func (x LockedIndex) Unlock() {
	for _, name := range []string{x.next(), x.next() + ".lock", x.repo.Own("index.lock")} {
		_ = os.Remove(name) // git says so if the lock stays
	}
}

// Put sets some entries, all or none. One without a mode is removed.
func (x LockedIndex) Put(ctx context.Context, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	input, err := x.repo.indexInfo(ctx, entries)
	if err != nil {
		return err
	}
	if err := copyIndex(x.repo.Own("index"), x.next()); err != nil {
		return err
	}

	// New entries lack their files' times, so until a refresh git's plumbing takes them for changed.
	env := []string{"GIT_INDEX_FILE=" + x.next(), settingsVariable(noHooks)}
	if _, err := x.repo.feed(ctx, env, input, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	if _, err := x.repo.feed(ctx, env, nil, "update-index", "-q", "--unmerged", "--refresh"); err != nil {
		return err
	}
	return os.Rename(x.next(), x.repo.Own("index"))
}

// Staged lists the paths in which the index differs from a commit or a tree. One with a conflict has no entry there.
func (r Repo) Staged(ctx context.Context, from string) ([]Difference, error) {
	fields, err := r.runFields(ctx,
		"diff-index", "--cached", "-z", "--raw", "--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index",
		from, "--")
	return parseRawDiff(fields), err
}

// IsUnsettled reports whether a merge, a rebase, a pick or a revert is under way, or some file has a conflict.
func (r Repo) IsUnsettled(ctx context.Context) (bool, error) {
	if r.IsMerging() || exists(r.Own("REVERT_HEAD")) {
		return true, nil
	}
	conflicts, err := r.runFields(ctx, "ls-files", "-z", "--unmerged")
	return len(conflicts) > 0, err
}
