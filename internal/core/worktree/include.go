package worktree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// includeFile names the ignored files that each worktree gets, in the syntax of .gitignore.
const includeFile = ".worktreeinclude"

// fewFiles is the most that an ignored folder may have for each to be looked after by itself. More are taken for
// installed packages.
const fewFiles = 100

// copyIncluded copies the included files from the main worktree, once. It overwrites nothing.
func (g *given) copyIncluded(ctx context.Context, ws *workspace.Workspace) error {
	source, hasMain := ws.Repo.Sibling(git.MainWorktree)
	if !hasMain {
		source = ws.Repo
	}
	if g.IsCopied || source == g.repo || !fsx.Exists(source.Path(includeFile)) {
		return nil
	}

	for _, file := range g.Copying { // any of them may have been cut short
		if err := os.Remove(g.repo.Path(file)); err != nil && !fsx.Missing(err) {
			return err
		}
	}
	included, err := listIncluded(ctx, source)
	if err != nil {
		return err
	}
	if err := g.beginCopying(ctx, included); err != nil {
		return err
	}

	c := copier{from: source, to: g.repo, hasFolder: map[string]bool{".": true}}
	for _, file := range g.Copying {
		if err := c.copy(ctx, file); err != nil {
			return err
		}
	}
	if err := failpoint.Hit("include"); err != nil {
		return err
	}

	if err := g.removeUnignored(ctx, ws); err != nil {
		return err
	}
	return g.endCopying(ctx, included)
}

// listIncluded returns the files that are both named and ignored, by the ignored path that they are at or below.
func listIncluded(ctx context.Context, source git.Repo) (map[string][]string, error) {
	named, err := source.NamedBy(ctx, includeFile)
	if err != nil {
		return nil, err
	}
	status, err := source.Status(ctx, false)
	if err != nil {
		return nil, err
	}
	isIgnored := map[string]bool{}
	for _, ignored := range status.Ignored {
		isIgnored[path.Clean(ignored)] = true
	}

	included := map[string][]string{}
	for _, name := range named {
		top := path.Clean(name)
		for top != "." && !isIgnored[top] {
			top = path.Dir(top)
		}
		isBelays := strings.HasPrefix(name, Folder+"/") || strings.HasPrefix(name, Exchange+"/")
		if top == "." || isBelays {
			continue
		}

		files, err := filesAt(source, name)
		if err != nil {
			return nil, err
		}
		included[top] = append(included[top], files...)
	}
	return included, nil
}

// filesAt returns a file, or those of a nested repository, such as a dependency that was cloned. A linked worktree has
// none to give.
func filesAt(source git.Repo, name string) ([]string, error) {
	if !strings.HasSuffix(name, "/") {
		return []string{name}, nil
	}

	var files []string
	err := fs.WalkDir(os.DirFS(source.Root), path.Clean(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.IsDir() {
			files = append(files, file)
			return nil
		}
		if link := source.Path(file + "/.git"); exists(link) && !fsx.IsFolder(link) {
			return fs.SkipDir
		}
		return nil
	})
	return files, err
}

// beginCopying notes the files whose place is free, before any is written.
func (g *given) beginCopying(ctx context.Context, included map[string][]string) error {
	g.Copying = nil
	for _, files := range included {
		for _, file := range files {
			if obstacle(g.repo, file) == "." {
				g.Copying = append(g.Copying, file)
			}
		}
	}
	slices.Sort(g.Copying)

	if err := g.keepIgnoring(ctx, included); err != nil {
		return err
	}
	return g.save()
}

// removeUnignored takes back the copies that a commit would take along, since this worktree has other ignore rules.
// Only now can git tell, for a folder may bring its own.
func (g *given) removeUnignored(ctx context.Context, ws *workspace.Workspace) error {
	untracked, err := g.repo.Untracked(ctx, false)
	if err != nil {
		return err
	}
	isUntracked := map[string]bool{}
	for _, name := range untracked {
		isUntracked[path.Clean(name)] = true
	}

	var kept, removed []string
	for _, file := range g.Copying {
		if !isAtOrBelow(file, isUntracked) {
			kept = append(kept, file)
			continue
		}
		if err := os.Remove(g.repo.Path(file)); err != nil && !fsx.Missing(err) {
			return err
		}
		removed = append(removed, file)
	}

	g.Copying = kept
	if len(removed) > 0 {
		ws.Warn("not copied, since the worktree's commit does not ignore them: %s; commit your .gitignore",
			text.Line(text.Some(removed, 5)))
	}
	return nil
}

func (g *given) endCopying(ctx context.Context, included map[string][]string) error {
	for top, files := range included {
		if isCache(g.repo, top) {
			continue
		}
		for _, file := range g.copiedOf(files) {
			g.note(file)
			if len(files) <= fewFiles {
				g.Private = append(g.Private, file)
			}
		}
	}
	if err := g.keepIgnoring(ctx, included); err != nil {
		return err
	}

	g.Copying = nil
	g.IsCopied = true
	return g.save()
}

// keepIgnoring keeps the copies out of Belay's commits, whatever a worker does to .gitignore.
func (g *given) keepIgnoring(ctx context.Context, included map[string][]string) error {
	var paths []string
	for top, files := range included {
		copied := g.copiedOf(files)
		if len(copied) > fewFiles { // git tries each path against each pattern
			copied = []string{top}
		}
		paths = append(paths, copied...)
	}
	return g.repo.KeepIgnoring(ctx, paths)
}

func (g *given) copiedOf(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, isCopied := slices.BinarySearch(g.Copying, file)
		return !isCopied
	})
}

// copier copies files from one worktree to the same paths of another.
type copier struct {
	from, to  git.Repo
	hasFolder map[string]bool
}

// copy passes over a file that has gone meanwhile, and over sockets and their like.
func (c copier) copy(ctx context.Context, file string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := os.Lstat(c.from.Path(file))
	if fsx.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := c.makeFolder(path.Dir(file)); err != nil {
		return err
	}

	switch {
	case info.Mode().IsRegular():
		return fsx.Clone(c.from.Path(file), c.to.Path(file), info)
	case info.Mode()&fs.ModeSymlink != 0:
		return c.copyLink(file)
	default:
		return nil
	}
}

// makeFolder keeps a folder as closed to others as its original.
func (c copier) makeFolder(folder string) error {
	if c.hasFolder[folder] {
		return nil
	}
	if err := c.makeFolder(path.Dir(folder)); err != nil {
		return err
	}

	c.hasFolder[folder] = true
	if exists(c.to.Path(folder)) {
		return nil
	}
	info, err := os.Stat(c.from.Path(folder))
	if err != nil {
		return err
	}
	return os.Mkdir(c.to.Path(folder), info.Mode().Perm()|0o700)
}

// copyLink keeps a link's target. One that climbs out of the worktree would lead elsewhere from the new place, so it is
// made absolute.
func (c copier) copyLink(file string) error {
	target, err := os.Readlink(c.from.Path(file))
	if err != nil {
		return err
	}

	fromRoot := filepath.Join(filepath.FromSlash(path.Dir(file)), target)
	if !filepath.IsAbs(target) && !filepath.IsLocal(fromRoot) {
		target = filepath.Join(c.from.Root, fromRoot)
	}
	return os.Symlink(target, c.to.Path(file))
}
