package timeline

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/watcher"
)

// worktree is what the last look at all of a worktree found, beside its files.
type worktree struct {
	Name  string          `cbor:"1,keyasint"`
	Root  string          `cbor:"2,keyasint"`
	Parts map[string]part `cbor:"3,keyasint,omitempty"` // by folder; the worktree's own repository is ""

	Behind   bool `cbor:"6,keyasint,omitempty"` // it ran out of time, and left some files
	LastStep Seq  `cbor:"7,keyasint,omitempty"`

	Branch     string `cbor:"9,keyasint,omitempty"` // that work goes to, also during a rebase
	SwitchedBy string `cbor:"8,keyasint,omitempty"` // who last switched its branch
}

// Recorder is the one that looks at a worktree now. Its lock protects correctness: no other look, and no other
// decision, comes between what it sees and what it allows. What it notes is stored by Commit.
type Recorder struct {
	Timeline
	arrived time.Duration
	unlock  func()
	noLock  error // why it may not look

	tree      worktree
	looked    moment
	others    []worktree
	calls     []*Call // in this worktree
	elsewhere []Call
	stashes   []Stash

	skipsWatcher bool
	status       *git.Status // see LookForStatus

	files    map[string]File // by path
	hasState bool
	hasAll   bool // of the files
	isRecent bool // it has looked at all of the worktree
	isGone   bool // the worktree has been removed

	batch     kv.Batch
	isUnsaved bool // the batch holds what a look has found
	hasFailed bool // to store a batch
	begun     []*Call
	afterward []func() error // what may be written once the batch is
}

// Record waits for its turn at the worktree. If it gets none in time, the Recorder still
// knows the last look and takes calls, but its own looks fail. The caller closes it.
func (t Timeline) Record(ctx context.Context, wait time.Duration) (*Recorder, error) {
	r := &Recorder{Timeline: t, arrived: fsx.Uptime(), files: map[string]File{}}
	r.unlock, r.noLock = t.lock(ctx, wait)
	if err := r.loadCalls(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (t Timeline) lock(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(statedir.Of(t.repo).Timeline().String(), 0o700); err != nil {
		return nil, err
	}
	return fsx.Await(ctx, t.lockFile(), fsx.Exclusive, wait)
}

func (r *Recorder) loadCalls() error {
	all, err := r.Calls(anyCall)
	for _, c := range all {
		if c.Worktree == r.repo.Worktree {
			r.calls = append(r.calls, &c)
		} else {
			r.elsewhere = append(r.elsewhere, c)
		}
	}
	return err
}

// loadState reads what the last look left, the first time that it is called.
func (r *Recorder) loadState(tx *kv.Tx) error {
	if r.hasState {
		return nil
	}

	all, err := worktrees.All(tx, "")
	if err != nil {
		return err
	}

	for _, w := range all {
		if w.Name == r.repo.Worktree {
			r.tree, r.looked = w, r.lastLook()
		} else {
			r.others = append(r.others, w)
		}
	}

	r.stashes, err = stashes.All(tx, "")
	r.hasState = err == nil
	return err
}

// Close gives the turn up.
func (r *Recorder) Close() {
	if r.unlock != nil {
		r.unlock()
		r.unlock = nil
	}
}

// Blind returns a Recorder for a timeline that cannot be read. It knows nothing, and its looks fail.
func (t Timeline) Blind(cause error) *Recorder {
	return &Recorder{Timeline: t, noLock: cause, files: map[string]File{}, hasAll: true}
}

// IsCurrent reports whether a look has brought all of the worktree up to date, and that is stored.
func (r *Recorder) IsCurrent() bool { return r.isRecent && !r.tree.Behind && !r.hasFailed }

// SkipWatcher has looks ask git about everything. The kernel keeps some writes from a watcher, and they would be lost to
// a call that destroys them.
func (r *Recorder) SkipWatcher() { r.skipsWatcher = watcher.Exists(r.repo) }

// LookForStatus is Look without the watcher. It returns all that git has said about the worktree's own repository, or
// nil if it was not asked. A seal takes that for the whole list of dirty files.
func (r *Recorder) LookForStatus(ctx context.Context) (*git.Status, error) {
	r.SkipWatcher()
	err := r.Look(ctx)
	return r.status, err
}

// Commit stores what the Recorder has noted. A call ends only once its steps are stored, so that a later look still
// knows whose they are.
func (r *Recorder) Commit(ctx context.Context) error {
	err := r.db.Commit(ctx, &r.batch)
	afterward := r.afterward
	r.isUnsaved, r.afterward = false, nil
	r.hasFailed = r.hasFailed || err != nil
	if !r.hasFailed {
		for _, write := range afterward {
			err = errors.Join(err, write())
		}
	}
	for _, c := range r.begun {
		err = errors.Join(err, r.saveCall(c))
	}
	r.begun = nil
	return err
}

// Save is Commit if a look has found anything. Until then, queries do not know of it.
func (r *Recorder) Save(ctx context.Context) error {
	if !r.isUnsaved {
		return nil
	}
	return r.Commit(ctx)
}

func (r *Recorder) loadFiles(ctx context.Context, paths []string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return r.files[path].Path != "" })
	if r.hasAll || r.hasState && len(paths) == 0 {
		return nil
	}

	return r.db.View(ctx, func(tx *kv.Tx) error {
		if err := r.loadState(tx); err != nil {
			return err
		}
		for _, path := range paths {
			f, found, err := files.Get(tx, r.key(path))
			if err != nil {
				return err
			}
			if found {
				r.files[path] = f
			}
		}
		return nil
	})
}

func (r *Recorder) loadAllFiles(ctx context.Context) error {
	if r.hasAll {
		return nil
	}
	err := r.db.View(ctx, func(tx *kv.Tx) error {
		if err := r.loadState(tx); err != nil {
			return err
		}
		return files.Each(tx, r.key(), func(_ string, f File) error {
			if _, isNewer := r.files[f.Path]; !isNewer {
				r.files[f.Path] = f
			}
			return nil
		})
	})
	r.hasAll = err == nil
	return err
}

// File returns a file that the Recorder has looked at, unless git has all of it.
func (r *Recorder) File(path string) (f File, found bool) {
	f, found = r.files[path]
	return f, found
}

// Uncommitted lists the files with uncommitted work, by path. It is whole after Look.
func (r *Recorder) Uncommitted() []File {
	return slices.SortedFunc(maps.Values(r.files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// Begin notes that a call is under way.
func (r *Recorder) Begin(c Call) {
	c.Worktree = r.repo.Worktree
	c.Began = fsx.Uptime()
	c.At = fsx.Now()
	c.sort()

	r.calls = append(slices.DeleteFunc(r.calls, c.is), &c)
	r.begun = append(r.begun, &c)
}

// Begin is the Recorder's, for a call that only reads, and so needs no look.
func (t Timeline) Begin(ctx context.Context, c Call) error {
	r := &Recorder{Timeline: t}
	r.Begin(c)
	return r.Commit(ctx)
}

// LookAfter finds what some calls have done: at all of the worktree after a command, and at its files after an edit.
func (r *Recorder) LookAfter(ctx context.Context, ended ...*Call) error {
	var (
		paths []string
		wiped []overtaken
	)
	for _, c := range ended {
		if c.Kind == Running && !c.Refused {
			return r.Look(ctx)
		}
		found, err := r.findOvertaken(ctx, c)
		if err != nil {
			return err
		}
		paths = append(paths, c.paths()...)
		wiped = append(wiped, found...)
	}

	if len(paths) == 0 {
		return nil
	}
	if err := r.LookAt(ctx, paths); err != nil {
		return err
	}
	r.recordOvertaken(wiped)
	return nil
}

// UnderWay returns the worktree's calls, the oldest first.
func (r *Recorder) UnderWay() []*Call { return slices.Clone(r.calls) }

// Ending says that a call's tool has run, so that the next look finds all that it did. The call need not have begun.
func (r *Recorder) Ending(c *Call, failed bool) {
	if !slices.Contains(r.calls, c) {
		c.Worktree, c.Began = r.repo.Worktree, fsx.Uptime()
		c.sort()
		r.calls = append(r.calls, c)
	}

	c.ending = true
	c.failed = failed
	c.Refused = false
}

// End notes that a call is over.
func (r *Recorder) End(c *Call) {
	r.calls = slices.DeleteFunc(r.calls, func(other *Call) bool { return other == c })
	r.afterward = append(r.afterward, func() error { return r.removeCall(c) })
	if c.runsCommand() && r.noLock == nil {
		r.noteBeside(c)
	}
	for _, subject := range c.Warned { // the same command is a new one from now on
		told.Unset(&r.batch, kv.Key(c.Agent.ID, subject))
	}
}

// Detach notes that a call's command runs on in the background.
func (r *Recorder) Detach(c *Call, job string) {
	c.Background = true
	c.Job = job
	c.ending = false
	r.update(c)
}

func (r *Recorder) update(c *Call) {
	r.afterward = append(r.afterward, func() error {
		if !slices.Contains(r.calls, c) { // it has ended since
			return nil
		}
		return r.replaceCall(c)
	})
}

// turnWait is how long a command of Belay's own waits for another's look.
const turnWait = 30 * time.Second

// With runs fn on a Recorder, and commits what it noted.
func (t Timeline) With(ctx context.Context, fn func(*Recorder) error) error {
	return t.Within(ctx, turnWait, fn)
}

// Within is With for a caller that waits only so long for its turn.
func (t Timeline) Within(ctx context.Context, wait time.Duration, fn func(*Recorder) error) error {
	r, err := t.Record(ctx, wait)
	if err != nil {
		return err
	}
	defer r.Close()
	err = fn(r)
	return errors.Join(err, r.Commit(ctx))
}

// Look brings the timeline up to date with the worktree.
func (t Timeline) Look(ctx context.Context) error {
	return t.With(ctx, func(r *Recorder) error { return r.Look(ctx) })
}

// Refresh is Look for one who asks only about losses. With none open and no command under way, no look could find any.
func (t Timeline) Refresh(ctx context.Context) error {
	running, err := t.Calls(func(c Call) bool { return c.Worktree == t.repo.Worktree && c.runsCommand() })
	if err != nil {
		return err
	}
	hasLosses, err := read(ctx, t, func(tx *kv.Tx) (bool, error) { return len(losses.Keys(tx, t.key())) > 0, nil })
	if err != nil || len(running) == 0 && !hasLosses {
		return err
	}
	return t.Look(ctx)
}
