package watcher

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	writeEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB
	nameEvents  = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

	mostNoted = 10_000 // past so many paths, the watcher notes only that everything has changed
)

var errTooLarge = errors.New("the worktree takes too many watches, or has too many hard links")

// watchBudget leaves most of the user's watches to their editors and to other worktrees.
func watchBudget() int {
	data, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // with no limit known, nothing is watched
	limit, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	return limit / 8
}

// tree is what a watcher knows of a worktree.
type tree struct {
	repo    git.Repo
	root    identity
	inotify int
	budget  int

	folders map[int32]string // by watch
	unseen  pathSet          // folders that are ignored, unreadable, mounted, or another repository's
	linked  pathSet          // files with several names
	stale   pathSet          // folders whose watches are to be made anew

	now               position
	written, replaced map[string]int // the number of answers that were given before a path's last event
}

func newTree(repo git.Repo, inotify, budget int, root identity, start position) *tree {
	return &tree{
		repo: repo, root: root, inotify: inotify, budget: budget, now: start,
		folders: map[int32]string{}, unseen: pathSet{}, linked: pathSet{}, stale: pathSet{".": true},
		written: map[string]int{}, replaced: map[string]int{},
	}
}

// note takes in one event.
func (t *tree) note(watch int32, mask uint32, name string) {
	folder, isWatched := t.folders[watch]
	file := path.Join(folder, name)
	switch {
	case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0:
		t.stale["."] = true
	case !isWatched:
	case mask&unix.IN_IGNORED != 0:
		delete(t.folders, watch)
		t.stale[folder] = true
	case mask&unix.IN_ISDIR != 0, reach(file) != file:
		t.stale[reach(file)] = true
	case mask&nameEvents != 0:
		t.replaced[file] = t.now.Answers
	default:
		t.written[file] = t.now.Answers
	}

	if len(t.stale) > mostNoted {
		t.stale = pathSet{".": true}
	}
	if len(t.written)+len(t.replaced) > mostNoted {
		t.findLinks()
		t.written, t.replaced = map[string]int{}, map[string]int{".": t.now.Answers}
	}
}

// changesSince answers a look.
func (t *tree) changesSince(since position) answer {
	t.findLinks()
	t.now.Answers++

	a := answer{Now: t.now, Root: t.root}
	if since.Watcher != t.now.Watcher {
		a.Replaced = []string{"."}
		return a
	}
	a.Written = slices.AppendSeq(notedSince(t.written, since.Answers), maps.Keys(t.linked))
	a.Replaced = slices.AppendSeq(notedSince(t.replaced, since.Answers), maps.Keys(t.stale))
	a.Unseen = slices.Collect(maps.Keys(t.unseen))
	return a
}

func notedSince(noted map[string]int, answers int) (paths []string) {
	for name, at := range noted {
		if at >= answers {
			paths = append(paths, name)
		}
	}
	return paths
}

// findLinks checks the names that have come since the last answer. Only a walk finds a new link's other name.
func (t *tree) findLinks() {
	for _, file := range notedSince(t.replaced, t.now.Answers) {
		if !isLinked(t.repo.Path(file)) {
			delete(t.linked, file)
		} else if !t.linked[file] {
			t.stale["."] = true
		}
	}
}

// watchNew renews the watches of the stale folders. Each then counts as changed, since some of its events were missed.
func (t *tree) watchNew(ctx context.Context) error {
	if len(t.stale) == 0 {
		return nil
	}
	stale := t.stale.outermost()
	t.forget(t.stale)
	t.stale = pathSet{}

	leftOut, err := t.leftOutOf(ctx, stale)
	if err != nil {
		return err
	}
	links := len(t.linked)
	for _, folder := range stale {
		t.replaced[folder] = t.now.Answers
		if err := t.watch(folder, leftOut); err != nil {
			return err
		}
	}

	if len(t.linked) > links && stale[0] != "." { // their other names may be anywhere
		t.stale["."] = true
	}
	return nil
}

func (t *tree) forget(folders pathSet) {
	for watch, folder := range t.folders {
		if folders.covers(folder) {
			t.unwatch(watch)
		}
	}

	isCovered := func(name string, _ bool) bool { return folders.covers(name) }
	maps.DeleteFunc(t.unseen, isCovered)
	maps.DeleteFunc(t.linked, isCovered)
}

func (t *tree) unwatch(watch int32) {
	_, _ = unix.InotifyRmWatch(t.inotify, uint32(watch)) // it may have gone with its folder
	delete(t.folders, watch)
}

// leftOutOf finds what is not to be watched in some folders. A mistake costs only time, since each answer names them.
func (t *tree) leftOutOf(ctx context.Context, folders []string) (pathSet, error) {
	mounts, err := mountsIn(t.repo.Root)
	if err != nil {
		return nil, err
	}

	folders = slices.DeleteFunc(slices.Clone(folders), func(name string) bool { return !fsx.Exists(t.repo.Path(name)) })
	if len(folders) == 0 {
		return setOf(mounts), nil
	}
	if len(folders) > mostPaths {
		folders = []string{"."}
	}
	status, err := t.repo.StatusOf(ctx, folders)
	return setOf(mounts, foldersAmong(status.Ignored)), err
}

// watch watches a folder and those in it. It lists each after that, so that no new entry is missed.
func (t *tree) watch(folder string, leftOut pathSet) error {
	if len(t.folders) >= t.budget || len(t.linked) > mostPaths {
		return errTooLarge
	}
	name := t.repo.Path(folder)
	if !fsx.Exists(name) {
		return nil
	}
	if leftOut.covers(folder) {
		t.unseen[folder] = true
		return nil
	}

	const events = writeEvents | nameEvents | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK
	watch, err := unix.InotifyAddWatch(t.inotify, name, events)
	var entries []fs.DirEntry
	if err == nil {
		t.folders[int32(watch)] = folder
		entries, err = os.ReadDir(name)
	}
	if fsx.Missing(err) { // the folder above has an event for that
		return nil
	}

	isRepository := folder != "." && fsx.Exists(name+"/.git")
	if isRepository || errors.Is(err, fs.ErrPermission) {
		t.unwatch(int32(watch))
		t.unseen[folder] = true
		return nil
	}
	if err != nil {
		return err
	}
	return t.watchEntries(folder, entries, leftOut)
}

func (t *tree) watchEntries(folder string, entries []fs.DirEntry, leftOut pathSet) error {
	for _, entry := range entries {
		inner := path.Join(folder, entry.Name())
		switch {
		case inner == ".git":
		case entry.IsDir():
			if err := t.watch(inner, leftOut); err != nil {
				return err
			}
		case isLinked(t.repo.Path(inner)):
			t.linked[inner] = true
		}
	}
	return nil
}
