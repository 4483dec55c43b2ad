package watch

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/team"
)

// Hooks fail open, and a program can write any file. Drift is a write that got
// past a lease in such a way. Both parties hear of it at their next call and at finish.

const (
	atNextCall = "next"
	atFinish   = "finish"
)

// Drift returns what the caller has not yet been told or, as it finishes, all since it
// last did. It never fails the call.
func Drift(c *action.Call, finishing bool) (said []string) {
	occasion := atNextCall
	if finishing {
		occasion = atFinish
	}
	w := &watcher{c: c, tree: tree.At(c.Repo.Root)}
	var suspected bool
	_ = w.view(func() error { // most calls have nothing to write
		breaches, err := w.breaches(occasion)
		suspects, _ := w.suspects()
		suspected = len(breaches)+len(suspects) > 0
		return err
	})
	if suspected {
		_ = w.update(func() (err error) { // it is told next time instead
			said, err = w.drift(occasion)
			return err
		})
	}
	return said
}

type breach struct {
	history.Write
	num            int64
	path, worktree string
}

// breaches returns the writes against the caller's leases, or by it against others', that it has not been told of.
func (w *watcher) breaches(occasion string) (all []breach, err error) {
	const most = 20
	var (
		b       breach
		refused bool
		me      = w.c.Caller.ID
	)
	err = w.tx.Each(`SELECT num, worktree, path, agent, name, became, refused FROM writes WHERE lessee <> '' AND ? IN (lessee, agent)
		AND NOT EXISTS (SELECT 1 FROM told WHERE told.agent = ? AND what = ? || num) ORDER BY num DESC LIMIT 200`,
		[]any{me, me, occasion + " drift "}, []any{&b.num, &b.worktree, &b.path, &b.Agent, &b.Name, &b.After, &refused}, func() error {
			if len(all) < most && (!refused || w.wasMade(b)) {
				all = append(all, b)
			}
			return nil
		})
	return all, err
}

// wasMade reports whether a file has become what a refused write asked for, and no other write explains that.
func (w *watcher) wasMade(b breach) bool {
	if now, ok := w.observe(b.path); !ok || now.SHA256 != b.After || b.worktree != w.c.Here() {
		return false
	}
	last, err := w.past.Last(b.path)
	return err == nil && (last.After != b.After || last.At.IsZero())
}

func (w *watcher) drift(occasion string) (said []string, err error) {
	// A refused write that was made after all explains its file, so it comes before the search for others.
	if said, err = w.report(occasion); err != nil {
		return nil, err
	}
	if found, err := w.findUnexplained(); err != nil || !found {
		return said, err
	}
	more, err := w.report(occasion)
	return append(said, more...), err
}

func (w *watcher) report(occasion string) (said []string, err error) {
	breaches, err := w.breaches(occasion)
	for _, b := range breaches {
		line := fmt.Sprintf("drift: %s, which you lease, was changed outside the gate and its hooks; read it again", b.path)
		if b.Agent == w.c.Caller.ID {
			line = fmt.Sprintf("drift: your call changed %s, which another agent leases; leave it now, and tell its holder with mail.send", b.path)
		} else if b.Agent != "" {
			line = fmt.Sprintf("drift: %s, which you lease, was changed during a call of %s; read it again", b.path, b.Name)
		}
		if !slices.Contains(said, line) {
			said = append(said, line)
		}
		_, toldErr := w.isNews(occasion, "drift", fmt.Sprint(b.num))
		err = cmp.Or(err, toldErr, w.tx.Exec("UPDATE writes SET refused = FALSE WHERE num = ?", b.num))
	}
	return said, err
}

// suspects returns the caller's leased files that changed without a write that accounts
// for it. Only an agent with hooks can tell, and only while none of its own tools is running.
func (w *watcher) suspects() (changed []tree.Step, err error) {
	if !w.c.Caller.Hooked {
		return nil, nil
	}
	leases, err := team.Held(w.c, w.tx)
	if len(leases) == 0 {
		return nil, err
	}
	family, err := team.Family(w.c, w.tx)
	if err != nil {
		return nil, err
	}
	among, args := store.In(family)
	if busy, err := store.One[bool](w.tx, "SELECT TRUE FROM calls WHERE agent IN "+among+" AND at > ?", append(args, w.tx.Now.Add(-longestCall).UnixMicro())...); busy || err != nil {
		return nil, err
	}
	for _, path := range w.changedUnder(leases) {
		last, lastErr := w.past.Last(path)
		seen, seenErr := w.past.Seen(path)
		now, ok := w.observe(path)
		cleared, err := store.One[bool](w.tx, "SELECT TRUE FROM told WHERE agent = ? AND what = ?", w.c.Caller.ID, "looked "+path+" "+now.SHA256)
		if err := cmp.Or(lastErr, seenErr, err); err != nil {
			return nil, err
		}
		if ok && !cleared && now.SHA256 != seen && (last.At.IsZero() || now.SHA256 != last.After) {
			s := tree.Step{Path: path, After: now}
			s.Before.SHA256 = cmp.Or(last.After, seen)
			changed = append(changed, s)
		}
	}
	return changed, nil
}

// changedUnder lists the files that have changed since they were leased, as far as a short walk finds them.
func (w *watcher) changedUnder(leases []team.Lease) (paths []string) {
	room := 1000
	for _, l := range leases {
		taken := l.TakenAt()
		if w.c.Store.Server != "" { // whose clock is not the one that stamps files
			taken = taken.Add(time.Since(w.tx.Now))
		}
		_ = filepath.Walk(w.tree.Name(glob.Stem(l.Path)), func(name string, info fs.FileInfo, err error) error { // it passes over what it cannot read
			path := filepath.ToSlash(strings.TrimPrefix(name, w.c.Repo.Root+string(filepath.Separator)))
			switch room--; {
			case room < 0:
				return filepath.SkipAll
			case err == nil && info.IsDir() && (info.Name() == ".git" || info.Name() == "node_modules"):
				return filepath.SkipDir
			case (err != nil || !info.IsDir()) && glob.Covers(l.Path, path) && fsx.LastChange(name).After(taken):
				paths = append(paths, path)
			}
			return nil
		})
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// findUnexplained notes the suspects that git or a formatter does not account for either.
func (w *watcher) findUnexplained() (found bool, err error) {
	suspects, err := w.suspects()
	if len(suspects) == 0 {
		return false, err
	}
	dirty, err := w.status()
	for _, s := range suspects {
		if err == nil {
			_, err = w.isNews("looked", s.Path, s.After.SHA256)
		}
		if err != nil || !slices.ContainsFunc(dirty, func(e git.Entry) bool { return e.Path == s.Path }) {
			continue
		}
		if s.Before.SHA256 != "" {
			if before, has, _ := w.past.Version(s.Path, s.Before.SHA256); has && sameButForFormat(s.Path, before.Data, s.After.Data) {
				continue
			}
		}
		w.keep(s.After)
		found, err = true, w.past.Note(s.Path, history.Write{Before: s.Before.SHA256, After: s.After.SHA256}, w.c.Caller.ID)
	}
	return found, err
}
