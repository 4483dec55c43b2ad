package watch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/manifest"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/team"
)

// checkDiscards refuses to let git throw away another agent's uncommitted work.
func (w *watcher) checkDiscards([]*step) error {
	discards := slices.DeleteFunc(slices.Clone(w.work.touches), func(t touch) bool { return t.Op != shell.Discard })
	if len(discards) == 0 {
		return nil
	}
	dirty, dirtyErr := w.status()
	family, familyErr := team.Family(w.c, w.tx)
	present, err := team.Present(w.c, w.tx)
	if err := cmp.Or(dirtyErr, familyErr, err); err != nil {
		return err
	}
	var (
		issues fault.Issues
		until  time.Time // the last of those at work counts as gone
		files  []string
	)
	for _, entry := range dirty {
		if manifest.IsOwn(entry.Path) || !slices.ContainsFunc(discards, func(t touch) bool { return t.discards(entry) }) {
			continue
		}
		files = append(files, entry.Path)
		other, err := w.otherAuthor(entry, family)
		if err != nil {
			return err
		}
		objects := false
		for _, a := range present { // a harness may end without a word
			if gone := a.SeenAt.Add(w.c.Config.Lease.TTL); a.ID == other.Agent && !a.Person && gone.After(w.tx.Now) {
				if objects = true; gone.After(until) {
					until = gone
				}
			}
		}
		if other.Name != "" && !objects { // nobody is left to ask, so one warning must do
			if objects, err = w.isNews("discard", entry.Path, other.After); err != nil {
				return err
			}
		}
		if objects {
			issues.Add(entry.Path, "holds uncommitted work of %s, which this command would take out of the tree", other.Name)
		}
	}
	if err := team.MayWrite(w.c, w.tx, files); err != nil || len(issues) == 0 {
		return err
	}
	if until.IsZero() {
		return issues.As(fault.Conflict).WithHint("Its author has left, or is not known. Name only your own files in the command, or repeat it if the user wants that work gone.")
	}
	return issues.As(fault.Conflict).WithHint("Name only your own files in the command, or ask the user to run it. Its author counts as gone after %s more of silence.", until.Sub(w.tx.Now).Round(time.Second))
}

func (t touch) discards(entry git.Entry) bool {
	if entry.Untracked && !t.Untracked || !entry.Untracked && !t.Tracked {
		return false
	}
	before, after, isGlob := strings.Cut(t.Path, "*") // in a pathspec, * also matches slashes
	return t.Worktree || t.Path == "." || entry.Path == t.Path || strings.HasPrefix(entry.Path, t.Path+"/") ||
		isGlob && strings.HasPrefix(entry.Path, before) && strings.HasSuffix(entry.Path, after[strings.LastIndexByte(after, '*')+1:])
}

// otherAuthor returns the latest uncommitted write to a file by an agent outside the family, or the zero Write.
func (w *watcher) otherAuthor(entry git.Entry, family []string) (history.Write, error) {
	writes, _, err := w.uncommitted(entry)
	i := slices.IndexFunc(writes, func(write history.Write) bool { return write.Name != "" && !slices.Contains(family, write.Agent) })
	if i < 0 {
		return history.Write{}, err
	}
	return writes[i], err
}

// uncommitted returns the writes to a file since its version in HEAD, and that version's hash.
func (w *watcher) uncommitted(entry git.Entry) (writes []history.Write, inHead string, err error) {
	head, err := tree.FromGit(w.past.Objects, entry)
	if err != nil {
		return nil, "", err
	}
	writes, err = w.past.Since(entry.Path, head.SHA256, "HEAD")
	return writes, head.SHA256, err
}
