package timeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// cache holds the versions that this process has just had in hand.
type cache struct {
	data map[string][]byte
	size int
	kept map[string]bool // which of them are known to have a copy
}

func (c *cache) add(sum string, data []byte) {
	const most = 64 << 20
	if c.data == nil {
		c.data, c.kept = map[string][]byte{}, map[string]bool{}
	}
	if _, has := c.data[sum]; !has && c.size+len(data) <= most {
		c.data[sum] = data
		c.size += len(data)
	}
}

// Keep makes durable copies of versions, and keeps the store within its budget.
func (t Timeline) Keep(ctx context.Context, versions ...blob.Blob) error {
	return t.keep(ctx, versions, nil)
}

// keep also counts as a use of the versions that these replace, which must last as long as their step.
func (t Timeline) keep(ctx context.Context, versions []blob.Blob, replaced []string) error {
	var (
		fresh []blob.Blob
		aging []string
	)
	for _, v := range versions {
		t.cache.add(v.Sum, v.Data)
		if v.Sum != "" && !t.cache.kept[v.Sum] {
			fresh = append(fresh, v)
		}
	}

	for _, sum := range replaced {
		if !t.cache.kept[sum] {
			aging = append(aging, sum)
		}
	}

	used, err := t.copies.Put(ctx, fresh, aging...)
	if err != nil {
		return err
	}

	for _, v := range fresh {
		t.cache.kept[v.Sum] = true
	}
	if used <= t.budget() {
		return nil
	}
	return t.makeRoom(ctx, append(replaced, t.cache.keptSums()...))
}

func (c *cache) keptSums() (sums []string) {
	for sum := range c.kept {
		sums = append(sums, sum)
	}
	return sums
}

// Copy returns the bytes that have a hash, or blob.ErrLost.
func (t Timeline) Copy(ctx context.Context, sum string) ([]byte, error) {
	if data, has := t.cache.data[sum]; has {
		return data, nil
	}
	return t.copies.Get(ctx, sum)
}

// Bytes returns a version of one of a step's files as the worktree had it, or blob.ErrLost.
func (t Timeline) Bytes(ctx context.Context, f Change, v Version) ([]byte, error) {
	switch {
	case !v.Exists():
		return nil, nil
	case v.Git == "" && v.IsLarge():
		return nil, fmt.Errorf("it was larger than %d MiB, so its copy %w", MaxBytes>>20, errNotMade)
	case v.Git == "" && v.Unkept:
		data, err := t.Copy(ctx, v.Sum) // a later look may have made one
		if errors.Is(err, blob.ErrLost) {
			err = fmt.Errorf("there was no room, so its copy %w", errNotMade)
		}
		return data, err
	case v.Git == "":
		return t.Copy(ctx, v.Sum)
	}

	if data, err := t.Copy(ctx, v.Sum); v.Sum != "" && err == nil {
		return data, nil
	}
	repo := t.partRepo(f.Part)
	var (
		data []byte
		err  error
	)
	if v.Mode == git.Symlink {
		data, err = git.Run(ctx, repo.Root, "cat-file", "blob", v.Git)
	} else {
		data, err = repo.CheckedOut(ctx, inPart(f.Part, f.Path), v.Git)
	}
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("git's object %.12s %w", v.Git, blob.ErrLost)
	}
	return data, err
}

// errNotMade is blob.ErrLost for a version that never had a copy.
var errNotMade error = notMade{}

type notMade struct{}

func (notMade) Error() string { return "was not kept" }

func (notMade) Unwrap() error { return blob.ErrLost }

// partRepo returns the repository that has a part's objects.
func (t Timeline) partRepo(part string) git.Repo {
	if part == "" {
		return t.repo
	}
	repo, err := git.Find(t.repo.Path(part))
	if err != nil { // it is gone, and its objects will not be found
		return t.repo
	}
	return repo
}

// inPart turns a path from the worktree's root into one from a part's.
func inPart(part, path string) string { return strings.TrimPrefix(path, folderOf(part)) }

func folderOf(part string) string {
	if part == "" {
		return ""
	}
	return part + "/"
}

// content is a version with its lines.
type content struct {
	Version
	lines []string

	isWhole  bool // it has one line that stands for all of it
	isBinary bool
	isUnread bool // its bytes cannot be had
}

func contentOf(v Version, data []byte) content {
	c := content{Version: v}
	if !v.Exists() {
		return c
	}
	if c.Sum == "" {
		c.Sum = fsx.Sum(data)
		c.Size = int64(len(data))
	}
	c.isBinary = lines.IsBinary(data)
	c.isWhole = c.isBinary || len(data) == 0 || v.Mode == git.Symlink
	if c.isWhole {
		c.lines = []string{"\x00" + c.Sum}
	} else {
		c.lines = lines.Split(data)
	}
	return c
}

func unread(v Version) content {
	return content{Version: v, lines: []string{"\x00" + v.Sum + v.Git}, isWhole: true, isUnread: true}
}

// loader reads many versions, through one git process for each part.
type loader struct {
	Timeline
	objects map[string]*git.Objects
}

func (t Timeline) newLoader() *loader {
	return &loader{Timeline: t, objects: map[string]*git.Objects{}}
}

func (l *loader) close() {
	for _, objects := range l.objects {
		objects.Close()
	}
}

// load returns a version's lines. One whose bytes are gone is no error, but unread.
func (l *loader) load(ctx context.Context, part string, v Version) (content, error) {
	if !v.Exists() {
		return content{}, nil
	}
	if data, has := l.cache.data[v.Sum]; has {
		return contentOf(v, data), nil
	}
	if v.Git != "" {
		if data, found := l.fromGit(ctx, part, v.Git); found {
			return contentOf(v, data), nil
		}
	}
	if v.Sum == "" || v.IsLarge() {
		return unread(v), ctx.Err()
	}

	data, err := l.copies.Get(ctx, v.Sum)
	if errors.Is(err, blob.ErrLost) {
		return unread(v), nil
	}
	return contentOf(v, data), err
}

func (l *loader) fromGit(ctx context.Context, part, name string) (data []byte, found bool) {
	if strings.Contains(name, "\n") {
		return nil, false
	}
	if l.objects[part] == nil {
		l.objects[part] = l.partRepo(part).Objects(ctx)
	}
	data, err := l.objects[part].Read(name, MaxBytes)
	return data, err == nil
}
