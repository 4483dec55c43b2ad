package timeline

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// look is one comparison of a worktree, or of some of its files, with what the timeline knows.
// It copies first and records second, so that a step never names a version that a crash could lose.
type look struct {
	*Recorder
	isWhole      bool
	began        time.Time // by the clock that stamps files
	beganExactly time.Time // the same moment by the exact clock, which no earlier write's stamp is ahead of
	disk         *tree.Tree
	loader       *loader
	local        localRules

	parts     map[string]*partLook
	sightings map[string]*sighting
	checkout  []Change // the files that came along with HEAD

	diffs        []*diff
	pending      []*diff // whose versions wait to be copied
	pendingBytes int64
	copyErr      error
	isBehind     bool
	hasSwitched  bool

	steps      []*Step
	openings   []Change
	openedAt   Seq
	found      []Loss
	changed    []changedLines
	progressed []*Call           // that have made one of their writes
	claims     map[string]*Stash // by commit
	made       map[string]Commit // the commits that it has found, by id
	alike      map[string]string // their ids, by likeness
	sources    map[Seq]Step      // the steps whose lines may come back
}

// diff is a file that has changed, or whose base has.
type diff struct {
	*sighting
	was     File // as it was recorded
	isKnown bool // or else was is what git had
	copies  []blob.Blob

	before, after       ownedText
	base, wasBase       content
	opened              content
	staged, wasStaged   content
	isChanged, isMerged bool // in the worktree; in HEAD

	stored    ownership
	committed []owned
	losses    []Loss // that are open
	sight     Sight  // of the change's author

	cause
	trace      *lines.Trace
	isCosmetic bool // a formatter made the change
	bringsBack bool // work that an earlier step took out
}

// Look compares all of the worktree with the last look, and records what differs.
// It fails with fault.DiskFull if it recorded a file that it could not copy.
func (r *Recorder) Look(ctx context.Context) error {
	if err := r.loadAllFiles(ctx); err != nil {
		return err
	}
	if r.noLock != nil {
		return r.noLock
	}
	// One look serves all who were waiting when it began, unless they cannot rely on a watcher as it may have.
	isShared := r.looked.uptime >= r.arrived && r.looked.uptime <= fsx.Uptime() && !r.tree.Behind && !r.skipsWatcher
	if r.isRecent || isShared && !slices.ContainsFunc(r.Uncommitted(), File.needsLook) {
		r.isRecent = true
		return nil
	}
	if failpoint.Hit("look") != nil { // the tests show that they notice a timeline which records nothing
		return nil
	}

	began := fsx.Uptime()
	l := r.newLook(true)
	defer l.loader.close()
	l.local = r.localRules()
	if err := l.survey(ctx); err != nil {
		return err
	}
	if err := l.examineAll(ctx); err != nil {
		return err
	}
	if err := l.record(ctx, began); err != nil {
		return err
	}
	r.isRecent = true
	return errors.Join(l.shortfall(), r.sweepRemoved(ctx))
}

func (f File) needsLook() bool { return !f.Compared || f.LacksCopy() }

// LookAt is Look for some files, and starts no process. Where only git can explain what it finds, it looks at all.
func (r *Recorder) LookAt(ctx context.Context, paths []string) error {
	if err := r.loadFiles(ctx, paths); err != nil {
		return err
	}
	if r.noLock != nil {
		return r.noLock
	}
	if failpoint.Hit("look") != nil {
		return nil
	}

	l := r.newLook(false)
	defer l.loader.close()
	for _, path := range paths {
		f, isKnown := r.files[path]
		if !isKnown {
			f = File{Path: path, Part: r.PartOf(path)}
		}
		l.sightings[path] = &sighting{File: f}
	}
	if err := l.examineAll(ctx); err != nil {
		return err
	}
	if l.needsGit(ctx) {
		if err := r.Look(ctx); err != nil {
			return err
		}
		if !slices.ContainsFunc(l.diffs, func(d *diff) bool { return !d.isKnown }) {
			return nil
		}
		return r.open(ctx, paths)
	}
	if err := l.record(ctx, 0); err != nil {
		return err
	}
	return l.shortfall()
}

// open follows a look at all of the worktree. It takes in those of some files that the look passed over.
func (r *Recorder) open(ctx context.Context, paths []string) error {
	return r.LookAt(ctx, slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, isKnown := r.files[path]
		return isKnown
	}))
}

func (r *Recorder) newLook(isWhole bool) *look {
	return &look{
		Recorder:     r,
		isWhole:      isWhole,
		began:        fsx.Now(),
		beganExactly: time.Now(),
		disk:         tree.At(r.repo.Root),
		loader:       r.newLoader(),
		parts:        map[string]*partLook{},
		sightings:    map[string]*sighting{},
		claims:       map[string]*Stash{},
		made:         map[string]Commit{},
		alike:        map[string]string{},
		sources:      map[Seq]Step{},
	}
}

// needsGit reports whether a command, a commit or a stash may be behind something that a look at a few files found.
func (l *look) needsGit(ctx context.Context) bool {
	if l.isRecent {
		return false
	}
	if l.tree.Parts == nil && l.repo.Worktree != git.MainWorktree { // to make it again takes its branch
		return true
	}

	if l.mayBeCommitted() {
		return true
	}

	isRunning := slices.ContainsFunc(l.calls, (*Call).runsCommand)
	for _, d := range l.diffs {
		isWritten := slices.ContainsFunc(l.calls, func(c *Call) bool {
			return c.Kind != Running && c.write(d.Path) != nil
		})
		switch {
		case !d.isKnown && isWritten:
			return true
		case !d.isKnown && isRunning && !fsx.LastChange(l.disk.Name(d.Path)).Before(l.looked.at):
			return true
		case d.isKnown && d.isChanged && l.expecting(d) == nil && (isRunning || l.hasGitMoved(ctx, d.Part)):
			return true
		}
	}
	return false
}

// mayBeCommitted reports whether HEAD has moved under a file with uncommitted work. Which of its lines the commit
// took is plain only until the next edit.
func (l *look) mayBeCommitted() bool {
	own, isKnown := l.tree.Parts[""]
	for path := range l.sightings {
		if isKnown && len(l.files[path].Holders) > 0 {
			return l.repo.Mark() != own.Mark
		}
	}
	return false
}

func (l *look) hasGitMoved(ctx context.Context, folder string) bool {
	repo, was := l.partRepo(folder), l.tree.Parts[folder]
	stashed, err := repo.Stashes(ctx)
	return err != nil || repo.Mark() != was.Mark || !slices.Equal(stashed, was.Stashes)
}

// shortfall says why some file may have no copy.
func (l *look) shortfall() error {
	if l.isBehind {
		const why = "there were too many new files to copy at once; the next look goes on with them"
		return fault.New(fault.Cancelled, why)
	}
	return l.copyErr
}

// record works out the steps, and adds them to the Recorder's batch together with the new state.
func (l *look) record(ctx context.Context, began time.Duration) error {
	if err := l.listStashes(ctx); err != nil {
		return err
	}
	if err := l.recall(ctx); err != nil {
		return err
	}
	if err := l.follow(ctx); err != nil {
		return err
	}
	if err := l.judge(ctx); err != nil {
		return err
	}
	if err := l.followStashes(ctx); err != nil {
		return err
	}
	if err := l.followCommits(ctx); err != nil {
		return err
	}

	l.store(began)
	l.isUnsaved = l.isUnsaved || len(l.diffs)+len(l.steps)+len(l.made) > 0
	return nil
}

// nextSeq gives out a place in the order of steps.
func (l *look) nextSeq() Seq {
	l.tree.LastStep = max(l.tree.LastStep+1, Seq(time.Now().UnixNano()))
	return l.tree.LastStep
}

func (l *look) sortedParts() []*partLook {
	sorted := make([]*partLook, 0, len(l.parts))
	for _, folder := range slices.Sorted(maps.Keys(l.parts)) {
		sorted = append(sorted, l.parts[folder])
	}
	return sorted
}
