package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/merge"
)

// staleWrite is a replacement whose base is no longer what the tree has.
type staleWrite struct {
	base      tree.File
	baseFound bool // or else base has only its hash
	wanted    tree.File
	now       tree.File
}

// whyNoMerge words the conflict of a write that cannot be merged, whichever lines it changes. It returns "" if a merge
// can be tried. who says how the file came to be as it is now.
func (w staleWrite) whyNoMerge(who string) string {
	switch {
	case !w.now.Exists():
		return fmt.Sprintf("was deleted %s since your base", who)
	case !w.wanted.Exists():
		return fmt.Sprintf("was changed %s since your base, so it is not deleted", who)
	case w.wanted.SHA256 == w.base.SHA256: // a merge would change nothing, which cannot be what was meant
		return fmt.Sprintf("was changed %s since your base, and you sent that base again", who)
	case !w.baseFound:
		return fmt.Sprintf("was changed %s since your base, whose bytes Belay lacks for a merge", who)
	case w.base.IsBinary() || w.wanted.IsBinary() || w.now.IsBinary():
		return fmt.Sprintf("was changed %s since your base, and is binary", who)
	default:
		return ""
	}
}

// mergeFrom is merge for a base of which only the hash is at hand.
func (p *plan) mergeFrom(ctx context.Context, s *step, wanted tree.File, baseSum string) error {
	base, found, err := p.history.Version(ctx, s.Path, baseSum)
	if err != nil {
		return err
	}

	base.SHA256 = baseSum
	return p.merge(ctx, s, staleWrite{base: base, baseFound: found, wanted: wanted, now: s.Before})
}

// merge plans a stale write together with what has happened to the file since, or notes the conflict.
func (p *plan) merge(ctx context.Context, s *step, w staleWrite) error {
	who, err := p.history.WhoWrote(ctx, s.Path, w.now.Image)
	if err != nil {
		return err
	}

	why := w.whyNoMerge(who)
	if why != "" {
		p.refuseStale(s.Path, w, why)
		return nil
	}

	versions := merge.Versions{Path: s.Path, Base: w.base.Data, Ours: w.now.Data, Theirs: w.wanted.Data}
	merged, err := merge.Files(ctx, versions, merge.Certain)
	if err != nil {
		return err
	}
	if merged.Conflict != "" {
		p.refuseStale(s.Path, w, fmt.Sprintf("was changed %s since your base, %s", who, clash(merged)))
		return nil
	}

	p.ws.Warn("%s was changed %s since your base; your version was merged with that", s.Path, who)
	s.After = tree.NewFile(merged.Text, w.wanted.Mode)
	s.Knowledge = unapplied.Knowledge{Merged: true, Unseen: true, Sent: w.wanted.SHA256}
	_ = history.KeepBase(ctx, p.history.Timeline, w.wanted) // at worst, the next merge is refused
	return nil
}

func clash(failed merge.Result) string {
	if failed.IsFlawed {
		return "and " + failed.Conflict
	}
	return "in the lines that you change"
}

// refuseStale notes a conflict, with the diff that the caller has missed. Without the base, that diff starts from the
// caller's own version.
func (p *plan) refuseStale(path string, w staleWrite, why string) {
	from := w.wanted
	if w.baseFound {
		from = w.base
		from.Mode = cmp.Or(w.now.Mode, tree.DefaultMode) // a base's mode is not kept
	}

	p.conflicts.Add(path, "%s", why)
	p.stale = append(p.stale, tree.Step{Path: path, Before: from, After: w.now})
}
