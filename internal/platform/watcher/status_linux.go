package watcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	// mostPaths bounds what git is asked about, since it holds each entry of the index against each path.
	mostPaths = 32

	// trustedFor bounds how late a write is found of which the kernel tells nobody: one through a mapping that is
	// still open, or through a new hard link that no look finds in a watched folder.
	trustedFor = time.Minute
)

// saved is git's last answer, and what it rests on.
type saved struct {
	Status  git.Status
	At      position
	WholeAt time.Duration // the uptime at which git was last asked about everything
	Sources []string
	Stamp   string // of the sources
}

// Status is git's status of a worktree, if a watcher answers for it. Its callers must keep each other out.
func Status(ctx context.Context, repo git.Repo, submodules []string) (status git.Status, isWatched bool, err error) {
	return look{repo: repo, submodules: submodules, wait: answerWait}.status(ctx)
}

// Forget drops git's last answer, so that the next Status asks about everything. It reports whether that is gone.
func Forget(repo git.Repo) bool {
	err := os.Remove(filepath.Join(meetingPlace(repo), savedName))
	return err == nil || fsx.Missing(err)
}

// look is one call of Status.
type look struct {
	repo       git.Repo
	submodules []string
	wait       time.Duration
	mounts     []string
}

func (l look) status(ctx context.Context) (status git.Status, isWatched bool, err error) {
	dir := meetingPlace(l.repo)
	if !Exists(l.repo) {
		return git.Status{}, false, nil
	}

	last := load(dir)
	changes, err := ask(dir, last.At, l.wait)
	if err != nil {
		return git.Status{}, false, nil
	}
	root, err := identityOf(l.repo.Root)
	if err != nil || root != changes.Root {
		return git.Status{}, false, nil
	}
	l.mounts, err = mountsIn(l.repo.Root)
	if err != nil {
		return git.Status{}, false, nil
	}

	last.At = changes.Now
	stamp, _ := l.stampOf(last.Sources)
	if stamp == last.Stamp && fsx.Uptime()-last.WholeAt < trustedFor {
		if status, isSure := l.update(ctx, dir, last, changes); isSure {
			return status, true, nil
		}
	}
	status, err = l.askAboutAll(ctx, dir, changes.Now)
	return status, true, err
}

// Exists reports whether a process watches a worktree. It goes by the lock, so that no look waits for one that has died.
func Exists(repo git.Repo) bool {
	fd, err := unix.Open(filepath.Join(meetingPlace(repo), lockName), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return errors.Is(unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func (l look) askAboutAll(ctx context.Context, dir string, at position) (git.Status, error) {
	began := fsx.Now()
	next := saved{At: at, WholeAt: fsx.Uptime()}
	sources, sourcesErr := l.repo.StatusSources(ctx)
	status, err := l.repo.Status(ctx, false)
	if err != nil {
		return git.Status{}, err
	}

	stamp, changed := l.stampOf(sources)
	isSettled := changed.Before(began) && status.Branch == l.repo.Branch()
	if sourcesErr == nil && isSettled {
		next.Status, next.Sources, next.Stamp = status, sources, stamp
	}
	next.save(dir)
	return status, nil
}

// stampOf stands for all that a status depends on, beside the worktree. It also returns when that last changed.
func (l look) stampOf(sources []string) (stamp string, changed time.Time) {
	state := fmt.Appendf(nil, "%q %q", git.StatusVariables(), l.mounts)
	for _, name := range sources {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}

		at := fsx.Changed(info)
		state = fmt.Appendln(state, name, info.Size(), at.UnixNano(), fsx.Inode(info))
		if at.Nanosecond() == 0 { // the file system counts whole seconds
			at = at.Add(2 * time.Second)
		}
		if at.After(changed) {
			changed = at
		}
	}
	return fsx.Sum(state), changed
}

// update asks git about the paths that may have changed, and takes the rest from its last answer.
func (l look) update(ctx context.Context, dir string, last saved, changes answer) (status git.Status, isSure bool) {
	paths, areOnlyWritten := l.doubtful(last.Status, changes)
	asked := paths.outermost()
	if len(asked) == 0 {
		return last.Status, true
	}
	if len(asked) > mostPaths || paths["."] {
		return git.Status{}, false
	}

	statusOf := l.repo.StatusOf
	if areOnlyWritten {
		statusOf = l.repo.TrackedStatusOf
	}
	if !areOnlyWritten || !l.stayUnstaged(ctx, last.Status, asked) {
		news, err := statusOf(ctx, asked)
		if err != nil || news.Head != last.Status.Head {
			return git.Status{}, false
		}
		last.Status = merge(last.Status, news, paths)
	}

	if stamp, _ := l.stampOf(last.Sources); stamp != last.Stamp {
		return git.Status{}, false
	}
	last.save(dir)
	return last.Status, true
}

// stayUnstaged reports whether some files differed from the index and still do, as when work on them goes on. Their
// status is then the same.
func (l look) stayUnstaged(ctx context.Context, last git.Status, paths []string) bool {
	before := pathSet{}
	for _, change := range last.Changes {
		before[change.Path] = change.Unstaged
	}
	if !before.hasAll(paths) {
		return false
	}

	now, err := l.repo.Unstaged(ctx, paths)
	return err == nil && setOf(now).hasAll(paths)
}

// doubtful picks the paths whose status may have changed. If areOnlyWritten, none is untracked or ignored.
func (l look) doubtful(last git.Status, changes answer) (paths pathSet, areOnlyWritten bool) {
	// Git does not look into these.
	intact := slices.DeleteFunc(slices.Clone(last.Nested), func(folder string) bool { return !l.isRepository(folder) })
	closed := setOf(foldersAmong(last.Ignored), intact, l.submodules)

	paths = pathSet{}
	for _, name := range slices.Concat(changes.Unseen, l.mounts) {
		if !closed.covers(name) {
			paths[reach(name)] = true
		}
	}
	for _, name := range changes.Replaced {
		if !closed.hasAbove(name) {
			paths[name] = true
		}
	}
	areOnlyWritten = len(paths) == 0

	// A write leaves a file untracked, or ignored.
	notTracked := setOf(last.Ignored)
	for _, change := range last.Changes {
		if change.Untracked {
			notTracked[change.Path] = true
		}
	}
	for _, name := range changes.Written {
		switch {
		case closed.hasAbove(name):
		case reach(name) != name:
			paths[reach(name)], areOnlyWritten = true, false
		case !notTracked[name]:
			paths[name] = true
		}
	}
	return paths, areOnlyWritten
}

// isRepository reports whether a folder still has what git knows a repository by.
func (l look) isRepository(folder string) bool {
	inner, err := git.Find(l.repo.Path(folder))
	return err == nil && inner.Root == l.repo.Path(folder) &&
		fsx.Exists(filepath.Join(inner.CommonDir, "objects")) && fsx.Exists(filepath.Join(inner.CommonDir, "refs"))
}

// merge takes what lies in some paths from the news, and the rest from the last status.
func merge(last, news git.Status, paths pathSet) git.Status {
	ofChange := func(c git.Change) string { return c.Path }
	ofName := func(name string) string { return strings.TrimSuffix(name, "/") }
	last.Changes = mergeList(last.Changes, news.Changes, paths, ofChange)
	last.Nested = mergeList(last.Nested, news.Nested, paths, ofName)
	last.Ignored = mergeList(last.Ignored, news.Ignored, paths, ofName)
	return last
}

func mergeList[T any](last, news []T, paths pathSet, pathOf func(T) string) []T {
	last = slices.DeleteFunc(last, func(entry T) bool { return paths.covers(pathOf(entry)) })
	news = slices.DeleteFunc(news, func(entry T) bool { return !paths.covers(pathOf(entry)) })
	return append(last, news...)
}

// load returns nothing that is trusted if the file is missing, or was cut short.
func load(dir string) saved {
	file, err := os.Open(filepath.Join(dir, savedName))
	if err != nil {
		return saved{}
	}
	defer file.Close()

	var s saved
	if err := decode(file, &s); err != nil {
		return saved{}
	}
	return s
}

// save needs no sync, since no watcher outlives a crash. If it fails, the next look asks git about more.
func (s saved) save(dir string) {
	data, err := cbor.Marshal(s)
	if err != nil {
		return
	}
	name := filepath.Join(dir, savedName)
	_ = os.Remove(name) // ext4 flushes a file that is overwritten
	_ = os.WriteFile(name, data, 0o600)
}
