package guard

import (
	"context"
	"path"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Tree is what guards judge: all of a commit, whatever a sparse checkout leaves out, and some files on top of it.
type Tree struct {
	Commit string // "" before the first

	// Parts gives the commits of submodules and nested repositories, by folder. A submodule that it does not name is
	// at the commit that is recorded for it.
	Parts map[string]string

	Files  map[string]tree.File // by path; the zero File takes one away
	OnDisk []string             // files that are too large to hold, and so are taken from the worktree
}

// source is where one of a copy's files comes from. Only one of its last three fields is set.
type source struct {
	id string // the same id means the same content

	file   *tree.File
	disk   string // the name of a file in the worktree
	commit *checkout
}

// checkout is a commit, and the folder in which the tree has it.
type checkout struct {
	repo           git.Repo
	commit, folder string
}

// layout is all that a copy should hold.
type layout struct {
	files      map[string]source // by path; the zero source says that there must be none
	submodules []string          // which are folders even if they are empty
}

func (t Tree) layout(ctx context.Context, repo git.Repo) (layout, error) {
	l := layout{files: map[string]source{}}
	if err := l.addCommit(ctx, &checkout{repo: repo, commit: t.Commit}, t.Parts); err != nil {
		return layout{}, err
	}
	for folder, commit := range t.Parts {
		if err := l.addPart(ctx, repo, folder, &checkout{commit: commit, folder: folder}, t.Parts); err != nil {
			return layout{}, err
		}
	}

	for _, file := range t.OnDisk {
		delete(l.files, file)
		if err := l.addFromDisk(ctx, repo, file); err != nil {
			return layout{}, err
		}
	}
	for name, file := range t.Files {
		switch {
		case !file.Exists():
			l.files[name] = source{}
		case file.Mode != git.Submodule:
			l.files[name] = source{id: file.Mode + file.SHA256, file: &file}
			l.makeWay(name)
		}
	}
	return l, nil
}

// makeWay drops a committed file that stands where another needs a folder, as when only its deletion was left out.
func (l *layout) makeWay(file string) {
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if l.files[folder].commit != nil {
			delete(l.files, folder)
		}
	}
}

func (l *layout) addCommit(ctx context.Context, c *checkout, parts map[string]string) error {
	if c.commit == "" {
		return nil
	}
	entries, err := c.repo.Tree(ctx, c.commit)
	if err != nil {
		return err
	}

	attributes := attributesID(entries)
	for _, entry := range entries {
		name := path.Join(c.folder, entry.Path)
		if entry.Mode != git.Submodule {
			l.files[name] = source{id: entry.Mode + entry.ID + attributes, commit: c}
			continue
		}

		l.submodules = append(l.submodules, name)
		if _, isNamed := parts[name]; isNamed {
			continue
		}
		if err := l.addPart(ctx, c.repo, entry.Path, &checkout{commit: entry.ID, folder: name}, parts); err != nil {
			return err
		}
	}
	return nil
}

// addPart adds the repository in a folder of another. One that is not checked out, or lacks the commit, stays empty.
func (l *layout) addPart(ctx context.Context, in git.Repo, folder string, c *checkout, parts map[string]string) error {
	part, isThere := in.Submodule(folder)
	if !isThere || c.commit == "" || !part.Has(ctx, []string{c.commit}) {
		return nil
	}
	c.repo = part
	return l.addCommit(ctx, c, parts)
}

// attributesID sums up the files that tell git how to write the others out.
func attributesID(entries []git.Entry) string {
	var ids []byte
	for _, entry := range entries {
		if path.Base(entry.Path) == ".gitattributes" {
			ids = append(ids, entry.Path+entry.ID...)
		}
	}
	return fsx.Sum(ids)[:12]
}
