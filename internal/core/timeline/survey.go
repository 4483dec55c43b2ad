package timeline

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/watcher"
)

// part is one of the repositories in a worktree: its own, a submodule, or a nested one.
type part struct {
	Head     string   `cbor:"1,keyasint,omitempty"`
	Branch   string   `cbor:"2,keyasint,omitempty"`
	Mark     git.Mark `cbor:"3,keyasint,omitempty"`
	Stashes  []string `cbor:"4,keyasint,omitempty"`
	Incoming []string `cbor:"8,keyasint,omitempty"` // the commits of a merge under way

	Refs string            `cbor:"9,keyasint,omitempty"`  // a stamp of them
	Tips map[string]string `cbor:"10,keyasint,omitempty"` // by branch

	// Of a nested repository.
	Unpushed *unpushed `cbor:"11,keyasint,omitempty"`
	Maker    *Author   `cbor:"12,keyasint,omitempty"` // if a command made it

	// What git's status passes over is listed again only when the index changes.
	Index      stamp              `cbor:"5,keyasint"`
	Submodules []string           `cbor:"6,keyasint,omitempty"`
	Hidden     map[string]Version `cbor:"7,keyasint,omitempty"`
}

// partLook is a part during a look.
type partLook struct {
	folder   string
	repo     git.Repo
	was, now part
	isGone   bool

	visited []string // the commits that HEAD has been at since the last look, and that something still leads to
	dropped []string // and those that nothing does

	authored     map[string]bool // the files of the commits that were made here meanwhile
	hasCommitted bool            // any was made, wherever HEAD is now
}

func (p *partLook) hasMoved() bool { return p.was.Head != p.now.Head || p.was.Mark != p.now.Mark }

// sighting is a file that a look must examine, with what git says of it.
type sighting struct {
	File
	part    *partLook
	oldBase Version // in HEAD at the last look
	isClean bool    // git has it as it is
}

// survey asks git which files have uncommitted work, in every part of the worktree.
func (l *look) survey(ctx context.Context) error {
	queue := []string{""}
	for folder := range l.tree.Parts {
		queue = append(queue, folder)
	}

	for _, f := range l.files {
		queue = append(queue, f.Part)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if l.parts[queue[0]] != nil {
			continue
		}
		inner, err := l.surveyPart(ctx, queue[0])
		if err != nil {
			return err
		}
		queue = append(queue, inner...)
	}

	for _, folder := range slices.Sorted(maps.Keys(l.parts)) {
		if err := l.addUnlisted(ctx, l.parts[folder]); err != nil {
			return err
		}
		if err := l.followHead(ctx, l.parts[folder]); err != nil {
			return err
		}
	}
	return nil
}

// surveyPart returns the folders of the repositories inside the part.
func (l *look) surveyPart(ctx context.Context, folder string) (inner []string, err error) {
	was, isKnown := l.tree.Parts[folder]
	p := &partLook{folder: folder, repo: l.repo, was: was}
	l.parts[folder] = p
	if folder != "" {
		var isPart bool
		p.repo, isPart = l.partAt(folder)
		if !isPart {
			p.isGone = true
			return nil, nil
		}
	}

	p.now.Mark = p.repo.Mark()
	p.now.Incoming = p.repo.Incoming()
	status, err := l.statusOf(ctx, p)
	if err != nil && folder != "" && ctx.Err() == nil { // a broken repository must not blind the look at the rest
		p.isGone = true
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if folder == "" {
		l.status = &status
	}
	p.now.Head, p.now.Branch = status.Head, status.Branch
	if !isKnown {
		p.was.Head, p.was.Mark = p.now.Head, p.now.Mark
	}
	if err := p.listTips(ctx); err != nil {
		return nil, err
	}

	l.sightListed(p, status)
	for _, name := range slices.Concat(status.Nested, p.now.Submodules, p.repositoriesAmong(status.Ignored)) {
		inner = append(inner, folderOf(folder)+name)
	}
	return inner, nil
}

// statusOf finds what is not committed in a part, and what git passes over there.
func (l *look) statusOf(ctx context.Context, p *partLook) (git.Status, error) {
	if err := p.listUnwatched(ctx); err != nil {
		return git.Status{}, err
	}
	// To pass the watcher by would leave the next look an answer that lacks what this one finds.
	if !l.skipsWatcher || watcher.Forget(p.repo) {
		if status, isWatched, err := watcher.Status(ctx, p.repo, p.now.Submodules); isWatched {
			return status, err
		}
	}
	return p.repo.Status(ctx, l.looked.wasQuick())
}

// repositoriesAmong returns the ignored folders that are repositories of their own.
func (p *partLook) repositoriesAmong(ignored []string) (folders []string) {
	for _, name := range ignored {
		folder, isFolder := strings.CutSuffix(name, "/")
		if !isFolder {
			continue
		}
		if _, err := os.Lstat(p.repo.Path(gitDirOf(folder) + "/HEAD")); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// sightListed adds a part's changed files to the look, with those that git passes over and the local ones.
func (l *look) sightListed(p *partLook, status git.Status) {
	for _, change := range status.Changes {
		s := l.sight(p, change.Path)
		if change.Mode != "" {
			s.Base = versionOf(change.Entry)
		}
		s.Untracked = s.Untracked || change.Untracked
		s.Unstaged = s.Unstaged || change.Unstaged
		if change.Index.Mode != "" {
			s.Staged = versionOf(change.Index)
		}
	}

	for name, base := range p.now.Hidden {
		s := l.sight(p, name)
		s.Base, s.Hidden = base, true
	}

	for _, name := range l.local.among(p, status.Ignored) {
		s := l.sight(p, name)
		s.Ignored, s.Local = true, true
	}
}

// partAt returns the repository in a folder, unless it has a timeline of its own or shares this one's.
func (t Timeline) partAt(folder string) (repo git.Repo, isPart bool) {
	repo, err := git.Find(t.repo.Path(folder))
	return repo, err == nil && repo.Root == t.repo.Path(folder) && IsPart(repo)
}

// IsPart reports whether a repository is recorded with the worktree around it, if there is one.
func IsPart(repo git.Repo) bool { return !store.Home{Dir: statedir.Of(repo).Store()}.IsSetUp() }

// PartOf finds the part that has a path, without asking git.
func (t Timeline) PartOf(file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, err := os.Lstat(t.repo.Path(dir + "/.git")); err == nil {
			return dir
		}
	}
	return ""
}

func (p *partLook) listUnwatched(ctx context.Context) error {
	const mostHidden = 1000
	info, _ := os.Stat(p.repo.Own("index")) // a new repository has none
	p.now.Index = stampOf(info)
	if p.now.Index == p.was.Index {
		p.now.Submodules, p.now.Hidden = p.was.Submodules, p.was.Hidden
		return nil
	}

	submodules, hidden, err := p.repo.Unwatched(ctx)
	if err != nil {
		return err
	}

	p.now.Submodules, p.now.Hidden = submodules, nil
	for _, entry := range hidden {
		if len(p.now.Hidden) == mostHidden {
			break
		}
		if _, err := os.Lstat(p.repo.Path(entry.Path)); err == nil { // a sparse checkout lacks most of them
			if p.now.Hidden == nil {
				p.now.Hidden = map[string]Version{}
			}
			p.now.Hidden[entry.Path] = versionOf(entry)
		}
	}
	return nil
}

// sight returns the sighting of a file in a part, and adds it to the look.
func (l *look) sight(p *partLook, name string) *sighting {
	file := folderOf(p.folder) + name
	if l.sightings[file] == nil {
		s := &sighting{File: File{Path: file, Part: p.folder, Compared: true}, part: p}
		s.InSubmodule = p.folder != "" && fsx.Inside(l.repo.CommonDir, p.repo.CommonDir)
		if path.Dir(file) == manifest.Dir { // it follows from its change's op
			return s
		}
		l.sightings[file] = s
	}
	return l.sightings[file]
}

// addUnlisted finds out what became of the files that had uncommitted work and that git no longer lists.
func (l *look) addUnlisted(ctx context.Context, p *partLook) error {
	var names []string
	for _, f := range l.files {
		if f.Part == p.folder && l.sightings[f.Path] == nil {
			names = append(names, inPart(p.folder, f.Path))
		}
	}

	// An ignored file that an edit tool has written is in no commit, and asking again at each look would start git.
	asked := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		f := l.files[folderOf(p.folder)+name]
		return f.Compared && f.Ignored && p.was.Index == p.now.Index
	})
	inHead, err := p.repo.EntriesAt(ctx, p.now.Head, asked)
	if err != nil {
		return err
	}

	for _, name := range names {
		s := l.sight(p, name)
		was := l.files[s.Path]
		s.Base = versionOf(inHead[name])
		s.isClean = s.Base.Exists()
		s.Ignored = !s.isClean && !p.isGone
		s.Untracked = p.isGone
		s.Local = !s.isClean && (was.Local || l.local.matches(s.Path))
	}
	return nil
}

// followHead gives each sighting its base at the last look, and adds the files that came along with HEAD.
func (l *look) followHead(ctx context.Context, p *partLook) error {
	for _, s := range l.sightings {
		if s.part == p {
			s.oldBase = s.Base
		}
	}
	if p.isGone || !p.hasMoved() {
		return nil
	}
	if err := p.retrace(ctx); err != nil {
		return err
	}
	differences, err := p.differences(ctx)
	if err != nil {
		return err
	}
	p.hasCommitted = len(p.repo.Makings(p.was.Mark)) > 0
	p.authored, err = p.listAuthored(ctx)
	if err != nil {
		return err
	}

	for _, d := range differences {
		s := l.sightings[folderOf(p.folder)+d.To.Path]
		if s == nil && p.authored[d.To.Path] {
			s = l.sight(p, d.To.Path)
			s.Base, s.isClean = versionOf(d.To), true
		}
		switch {
		case s != nil:
			s.oldBase = versionOf(d.From)
		case d.From.Mode != git.Submodule && d.To.Mode != git.Submodule:
			l.checkout = append(l.checkout, Change{
				Path: folderOf(p.folder) + d.To.Path, Part: p.folder, Checkout: true,
				Before: versionOf(d.From), After: versionOf(d.To),
			})
		}
	}
	return nil
}

// retrace sorts the commits that HEAD has been at by whether anything still leads to them.
func (p *partLook) retrace(ctx context.Context) (err error) {
	const most = 50
	been := p.repo.Visited(p.was.Mark)
	been = append(been[max(len(been)-most, 0):], p.was.Head)
	been = slices.DeleteFunc(been, func(commit string) bool { return commit == "" || commit == p.now.Head })
	slices.Sort(been)
	been = slices.Compact(been)

	p.dropped, err = p.repo.Unreachable(ctx, been)
	if err != nil {
		return err
	}
	p.visited = slices.DeleteFunc(been, func(commit string) bool { return slices.Contains(p.dropped, commit) })
	if p.now.Head != "" {
		p.visited = slices.Insert(p.visited, 0, p.now.Head)
	}
	return nil
}

func (p *partLook) differences(ctx context.Context) (differences []git.Difference, err error) {
	switch {
	case p.was.Head == p.now.Head:
		return nil, nil
	case p.was.Head != "" && p.now.Head != "":
		differences, _ = p.repo.Diff(ctx, p.was.Head, p.now.Head) // the old commit may have been collected
		return differences, ctx.Err()
	case p.now.Head == "":
		return nil, nil
	}
	entries, err := p.repo.Tree(ctx, p.now.Head, ".")
	for _, e := range entries {
		differences = append(differences, git.Difference{From: git.Entry{Path: e.Path}, To: e})
	}
	return differences, err
}

// listAuthored returns the files of the commits that were made here since the last look. They were written here too.
func (p *partLook) listAuthored(ctx context.Context) (map[string]bool, error) {
	const most = 2000
	from, err := p.repo.BeforeCommits(ctx, p.was.Mark)
	if err != nil || from == "" || p.now.Head == "" {
		return nil, err
	}
	differences, _ := p.repo.Diff(ctx, from, p.now.Head) // the old commit may have been collected
	paths := map[string]bool{}
	for _, d := range differences[:min(len(differences), most)] {
		paths[d.To.Path] = d.To.Mode != git.Submodule && !strings.HasPrefix(d.To.Path, manifest.Dir+"/")
	}
	return paths, ctx.Err()
}
