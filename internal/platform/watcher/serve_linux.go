package watcher

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	leastFiles = 5000             // among fewer, git alone is about as quick
	retryAfter = time.Minute      // a failure, or finding the worktree small or not set up
	idleAfter  = 15 * time.Minute // with no look for so long, the watches are given back
)

var errDisplaced = errors.New("the watcher's folder has gone")

// Run watches the worktree at dir until ctx ends, if it is large, and once no other process does.
func Run(ctx context.Context, dir string) {
	for ctx.Err() == nil {
		err := serveIfLarge(ctx, dir)
		if errors.Is(err, os.ErrDeadlineExceeded) { // it was idle, and a new one holds nothing until it is asked
			continue
		}

		select { // whatever went wrong, looks ask git meanwhile
		case <-ctx.Done():
		case <-time.After(retryAfter):
		}
	}
}

func serveIfLarge(ctx context.Context, dir string) error {
	repo, err := git.Find(dir)
	if err != nil || repo.IndexSize() < leastFiles {
		return err
	}
	return serve(ctx, repo, watchBudget())
}

// serve waits for its turn, and then answers looks until something fails.
func serve(ctx context.Context, repo git.Repo, budget int) error {
	ignoresCase := fsx.Exists(repo.Path(".GIT")) // an event may then spell a name otherwise than git
	if !isLocal(repo.Root) || ignoresCase {
		return errors.ErrUnsupported
	}

	dir := meetingPlace(repo)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) { // it fails before init
		return err
	}
	unlock, err := fsx.Await(ctx, filepath.Join(dir, lockName), fsx.Exclusive, 24*time.Hour)
	if err != nil {
		return err
	}
	defer unlock()

	s, err := newServer(repo, budget)
	if err != nil {
		return err
	}
	defer s.queue.Close()
	return s.run(ctx)
}

// server reads inotify's queue itself, since fsnotify does not report that a written file was closed, which is the
// only sign of a write through mmap.
type server struct {
	*tree
	queue   *os.File
	meeting int32 // the watch on the folder of cookies
}

func newServer(repo git.Repo, budget int) (*server, error) {
	root, err := identityOf(repo.Root)
	if err != nil {
		return nil, err
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	queue := os.NewFile(uintptr(fd), "inotify")

	meeting, err := unix.InotifyAddWatch(fd, meetingPlace(repo), unix.IN_MOVED_TO|unix.IN_DELETE)
	if err != nil {
		return nil, errors.Join(err, queue.Close())
	}
	start := position{Watcher: rand.Text()}
	return &server{tree: newTree(repo, fd, budget, root, start), queue: queue, meeting: int32(meeting)}, nil
}

func (s *server) run(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = s.queue.SetReadDeadline(time.Now()) })() // it may be closed by then

	buffer := make([]byte, 64<<10)
	for asked := time.Now(); ; {
		if err := s.queue.SetReadDeadline(asked.Add(idleAfter)); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := s.queue.Read(buffer)
		if err != nil {
			return err
		}

		before := s.now
		if err := s.handle(ctx, buffer[:n]); err != nil {
			return err
		}
		if s.now != before {
			asked = time.Now()
		}
		time.Sleep(time.Millisecond) // the kernel merges a file's writes meanwhile
	}
}

// handle takes events apart, as inotify(7) describes them.
func (s *server) handle(ctx context.Context, events []byte) error {
	for len(events) > 0 {
		watch := int32(binary.NativeEndian.Uint32(events))
		mask := binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00")
		events = events[end:]

		switch {
		case watch != s.meeting:
			s.note(watch, mask, name)
		case name == lockName, mask&unix.IN_IGNORED != 0:
			return errDisplaced
		case mask&unix.IN_MOVED_TO != 0:
			if err := s.answerCookie(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// answerCookie also brings the watches up to date, so a folder that comes and goes between two looks costs nothing.
func (s *server) answerCookie(ctx context.Context, name string) error {
	since, isCookie := parseCookie(name)
	if !isCookie {
		return nil
	}

	if !s.stale["."] { // no look should wait for a walk of everything
		if err := s.watchNew(ctx); err != nil {
			return err
		}
	}
	cookie := filepath.Join(meetingPlace(s.repo), name)
	_ = reply(cookie, s.changesSince(since)) // the look then asks git
	_ = os.Remove(cookie)                    // the look may have been killed
	return s.watchNew(ctx)
}
