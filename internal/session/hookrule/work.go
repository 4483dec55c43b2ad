package hookrule

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// maxFiles bounds the files of one tool call whose bytes are looked at.
const maxFiles = 2000

// Work is what a tool call does in one worktree.
type Work struct {
	Dir     string
	root    string
	touches []touch
	command shell.Plan // the whole of it
	runs    bool       // it may write files here that it does not name
	further bool       // than where the agent stands
	alsoIn  []string   // the roots of the call's other worktrees
}

// IsFurther reports whether the worktree is another than the one where the agent stands.
func (w Work) IsFurther() bool { return w.further }

// touch is one effect. Inside a Work, its Path starts at the worktree's root.
type touch struct {
	shell.Effect
	part         string // the folder of the submodule or nested repository that has the path
	edit         *harness.Replacement
	hunks        []patch.Hunk
	isFolderCopy bool
}

// writesFile reports whether the touch writes, moves or deletes the path that it names.
func (t touch) writesFile() bool {
	return !t.isFolderCopy && slices.Contains([]shell.Op{shell.Edit, shell.Replace, shell.Delete, shell.MoveAway}, t.Op)
}

// isPatch recognises a shell command that only stands in for an edit tool.
func (w Work) isPatch() bool {
	isOther := func(e shell.Effect) bool { return e.Op != shell.Patch && e.Op != shell.Read }
	return !w.command.MovesGit() && !slices.ContainsFunc(w.command.Effects, isOther)
}

// mentionsIn returns the paths in a worktree that the command's programs name.
func (w Work) mentionsIn(root string) (paths []string) {
	for _, name := range w.command.Mentions() {
		if fsx.Inside(root, name) {
			paths = append(paths, relative(root, name))
		}
	}
	return paths
}

// Split says what an event's tool does in each worktree that it reaches, in the order in which to handle them.
// One of them is where the agent stands. Paths in no repository are left out.
func Split(e harness.Event) []Work {
	e.Dir = fsx.Resolve(e.Dir)
	touches, command := touchesOf(e)
	s := splitter{places: map[string]place{}}
	home := s.placeOf(e.Dir)
	s.works = []Work{{Dir: e.Dir, root: home.root, runs: command.Opaque() || command.MovesGit() || e.Tool.Kind == harness.Unread}}
	if home.part != "" {
		s.works[0].Dir = home.root
	}

	for _, dir := range command.Dirs() {
		if at := s.placeOf(fsx.Resolve(dir)); at.root != "" {
			s.workAt(at.root).runs = true
		}
	}
	if home.root == "" && command.Opaque() { // it runs in no repository, and may name files in one
		for _, name := range command.Mentions() {
			if at := s.placeOf(name); at.root != "" {
				s.workAt(at.root).runs = true
			}
		}
	}
	var fresh []string // worktrees that the command makes, and in which nothing can be lost
	for _, t := range touches {
		switch {
		case t.Op == shell.AddWorktree && e.Moment == harness.BeforeTool:
			fresh = append(fresh, t.Path)
		case t.Op == shell.AddWorktree:
			s.workAt(cmp.Or(s.placeOf(fsx.Resolve(t.Path)).root, home.root)).runs = true
		case !slices.ContainsFunc(fresh, func(dir string) bool { return fsx.Inside(dir, t.Path) }):
			s.add(t, home.root)
		}
	}

	roots := make([]string, len(s.works))
	for i, w := range s.works {
		roots[i] = w.root
	}
	for i := range s.works {
		s.works[i].command, s.works[i].alsoIn = command, roots
	}
	if e.Moment == harness.AfterTool { // the agent's own worktree then has all the news
		slices.Reverse(s.works)
	}
	return s.works
}

// place is where a folder lies. A submodule or a nested repository is a part of the worktree around it.
type place struct {
	repo       git.Repo // the innermost
	root, part string
}

type splitter struct {
	works  []Work
	places map[string]place // by folder
}

func (s *splitter) placeOf(name string) place {
	dir := nearestFolder(name)
	if at, known := s.places[dir]; known {
		return at
	}
	repo, _ := git.Find(dir) // or else it has no root
	at := place{repo: repo, root: repo.Root}
	if repo.Root != "" && repo.Root != filepath.Dir(repo.Root) && timeline.IsPart(repo) {
		if outer := s.placeOf(filepath.Dir(repo.Root)); outer.root != "" {
			at.root, at.part = outer.root, relative(outer.root, repo.Root)
		}
	}
	s.places[dir] = at
	return at
}

func (s *splitter) workAt(root string) *Work {
	i := slices.IndexFunc(s.works, func(w Work) bool { return w.root == root })
	if i < 0 {
		i = len(s.works)
		s.works = append(s.works, Work{Dir: root, root: root, further: true})
	}
	return &s.works[i]
}

func (s *splitter) add(t touch, homeRoot string) {
	name := fsx.Resolve(t.Path)
	if t.Op == shell.Delete || t.Op == shell.MoveAway { // these take the link, not its target
		name = filepath.Join(fsx.Resolve(filepath.Dir(t.Path)), filepath.Base(t.Path))
	}
	at := s.placeOf(name)
	s.addRemovals(t, name, cmp.Or(at.root, homeRoot))
	t.Path, t.part = relative(at.root, name), at.part
	if at.root == "" || t.Op == shell.RemoveWorktree {
		return
	}
	if slices.Contains(strings.Split(t.Path, "/"), ".git") { // what that does to the files is anyone's guess
		s.workAt(at.root).runs = s.workAt(at.root).runs || t.Op != shell.Read
		return
	}
	work := s.workAt(at.root)
	work.touches = append(work.touches, t)
}

// addRemovals finds the worktrees that go with a folder, or that git is told to remove.
func (s *splitter) addRemovals(t touch, name, root string) {
	isRemoval := t.Op == shell.RemoveWorktree || t.Op == shell.Discard && t.Forced || t.Op == shell.Delete && isFolder(name)
	if !isRemoval || root == "" {
		return
	}
	for _, other := range s.placeOf(root).repo.Siblings() {
		isNamed := other.Root == fsx.Resolve(fsx.Absolute(name, t.Source)) || strings.HasSuffix(other.Root, "/"+t.Source)
		switch {
		case t.Op == shell.RemoveWorktree && !isNamed:
		case t.Op == shell.RemoveWorktree && !t.Forced: // git refuses to lose anything but ignored files
			s.workAt(other.Root).runs = true
		case t.Op != shell.RemoveWorktree && (other.Root == name || !fsx.Inside(name, other.Root)):
		case t.Op == shell.Discard && !t.Ignored && len(s.placeOf(root).repo.Ignored(context.Background(), []string{relative(root, other.Root)})) > 0:
		default:
			work := s.workAt(other.Root)
			work.touches = append(work.touches, touch{Effect: shell.Effect{Op: shell.Delete, Path: "."}})
		}
	}
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// nearestFolder returns a name if it is a folder's, and else the nearest one above it.
func nearestFolder(name string) string {
	for !isFolder(name) && name != filepath.Dir(name) {
		name = filepath.Dir(name)
	}
	return name
}
