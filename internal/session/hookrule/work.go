package hookrule

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	effects []effect
	command shell.Plan // the whole of it
	runs    bool       // it may write files here that it does not name
	further bool       // than where the agent stands
	home    string     // the root of the worktree where it stands
	alsoIn  []string   // the roots of the call's other worktrees
}

// IsFurther reports whether the worktree is another than the one where the agent stands.
func (w Work) IsFurther() bool { return w.further }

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

// movesAway returns where the command moves folders and files to, by their paths in the worktree.
func (w Work) movesAway() map[string]string {
	targets := map[string]string{}
	for _, e := range w.effects {
		if e.Op == shell.MoveAway && e.Target != "" {
			targets[e.Path] = e.Target
		}
	}
	return targets
}

// Split says what an event's tool does in each worktree that it reaches, in the order in which to handle them.
// One of them is where the agent stands. Paths in no repository are left out.
func Split(e harness.Event) []Work {
	e.Dir = fsx.Resolve(e.Dir)
	effects, command := effectsOf(e)

	s := splitter{places: map[string]place{}}
	s.addHome(e, command)
	s.addPrograms(command)
	s.addEffects(effects, e.Moment)

	roots := make([]string, len(s.works))
	for i, w := range s.works {
		roots[i] = w.root
	}
	for i := range s.works {
		s.works[i].command = command
		s.works[i].alsoIn = roots
		s.works[i].home = s.home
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

// splitter sorts what a tool does by worktree.
type splitter struct {
	home   string // the root of the worktree where the agent stands, if there is one
	works  []Work
	places map[string]place // by folder
}

// addHome makes the first work, which is where the agent stands.
func (s *splitter) addHome(e harness.Event, command shell.Plan) {
	at := s.placeOf(e.Dir)
	work := Work{
		Dir:  e.Dir,
		root: at.root,
		runs: command.Opaque() || command.MovesGit() || e.Tool.Kind == harness.Unread,
	}
	if at.part != "" {
		work.Dir = at.root
	}

	s.home = at.root
	s.works = []Work{work}
}

// addPrograms finds the worktrees in which a command's programs run.
func (s *splitter) addPrograms(command shell.Plan) {
	for _, dir := range command.Dirs() {
		s.runAt(fsx.Resolve(dir))
	}
	if s.home == "" && command.Opaque() { // it runs in no repository, and may name files in one
		for _, name := range command.Mentions() {
			s.runAt(name)
		}
	}
}

func (s *splitter) runAt(name string) {
	if at := s.placeOf(name); at.root != "" {
		s.workAt(at.root).runs = true
	}
}

func (s *splitter) addEffects(effects []effect, moment harness.Moment) {
	var fresh []string // worktrees that the command makes, and in which nothing can be lost
	for _, e := range effects {
		switch {
		case e.Op == shell.AddWorktree && moment == harness.BeforeTool:
			fresh = append(fresh, e.Path)
		case e.Op == shell.AddWorktree:
			made := s.placeOf(fsx.Resolve(e.Path))
			s.workAt(cmp.Or(made.root, s.home)).runs = true
		case !slices.ContainsFunc(fresh, func(dir string) bool { return fsx.Inside(dir, e.Path) }):
			s.add(e)
		}
	}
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

// add gives an effect to the worktree that has its path.
func (s *splitter) add(e effect) {
	name := fsx.Resolve(e.Path)
	if e.removes() { // it takes the link, not its target
		name = filepath.Join(fsx.Resolve(filepath.Dir(e.Path)), filepath.Base(e.Path))
	}
	at := s.placeOf(name)
	s.addRemovals(e, name, cmp.Or(at.root, s.home))
	if at.root == "" || e.Op == shell.RemoveWorktree {
		return
	}

	e.Path = relative(at.root, name)
	e.part = at.part
	work := s.workAt(at.root)
	if slices.Contains(strings.Split(e.Path, "/"), ".git") { // what that does to the files is anyone's guess
		work.runs = work.runs || e.Op != shell.Read
		return
	}
	work.effects = append(work.effects, e)
}

// addRemovals finds the worktrees that git is told to remove, or that go with a folder.
func (s *splitter) addRemovals(e effect, name, root string) {
	if root == "" {
		return
	}
	switch {
	case e.Op == shell.RemoveWorktree:
		s.removeNamed(e, name, root)
	case e.Op == shell.Discard && e.Forced, e.Op == shell.Delete && isFolder(name):
		s.removeInside(e, name, root)
	}
}

// removeNamed follows a `git worktree remove` that runs in dir.
func (s *splitter) removeNamed(e effect, dir, root string) {
	named := fsx.Resolve(fsx.Absolute(dir, e.Source))
	for _, other := range s.placeOf(root).repo.Siblings() {
		if other.Root != named && !strings.HasSuffix(other.Root, "/"+e.Source) {
			continue
		}
		if e.Forced {
			s.deleteWorktree(other.Root)
		} else { // git refuses to lose anything but ignored files
			s.workAt(other.Root).runs = true
		}
	}
}

// removeInside follows the deletion, or git's cleaning, of a folder that may hold worktrees.
func (s *splitter) removeInside(e effect, folder, root string) {
	repo := s.placeOf(root).repo
	sparesIgnored := e.Op == shell.Discard && !e.Ignored
	for _, other := range repo.Siblings() {
		if other.Root == folder || !fsx.Inside(folder, other.Root) {
			continue
		}
		if sparesIgnored && len(repo.Ignored(context.Background(), []string{relative(root, other.Root)})) > 0 {
			continue
		}
		s.deleteWorktree(other.Root)
	}
}

func (s *splitter) deleteWorktree(root string) {
	work := s.workAt(root)
	work.effects = append(work.effects, newEffect(shell.Delete, "."))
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

// relative returns the slash-separated path of a name from a folder. Both are absolute.
func relative(root, name string) string {
	rel, _ := filepath.Rel(root, name) // it fails only across Windows' drives, and then nothing is inside
	return filepath.ToSlash(rel)
}
