package hookrule

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const diffBudget = 6000

// gap is work in a file that the caller has not seen.
type gap struct {
	base   tree.File // the version that lacks it
	agents []string  // the names of the others who wrote it; none if no agent is known to have
}

// by says in a sentence whose the work is.
func (g gap) by() string {
	if len(g.agents) == 0 {
		return "by a person or a program"
	}
	return "by " + strings.Join(g.agents, " and ")
}

// unseenWork is what a call would replace without its agent having seen it.
type unseenWork struct {
	issues fault.Issues
	diff   string // as much of it as fits, which then counts as seen
}

// unseen finds the work that the call would overwrite or delete, and that its agent has not seen.
func (d *decision) unseen(ctx context.Context) (u unseenWork, err error) {
	for _, w := range d.writes {
		isUnchanged := !w.rough && w.After.SHA256 == w.Before.SHA256
		if !w.whole || !w.Before.Exists() || isUnchanged {
			continue
		}
		missed, err := d.missed(ctx, w)
		if err != nil {
			return u, err
		}
		unread, err := d.unreadLoss(ctx, w)
		if err != nil {
			return u, err
		}
		if unread != "" {
			u.issues.Add(w.Path, "%s", unread)
		}
		if missed == nil {
			continue
		}

		// A local file is never shown. A command's loss of one is told afterwards, so its agent need not read it.
		if d.timeline.IsLocal(w.Path) && d.isIgnored(ctx, w.Path) {
			if d.call.Kind == timeline.Editing {
				u.issues.Add(w.Path, "was changed %s; read the whole file first", missed.by())
			}
			continue
		}

		diff := patch.Diff([]tree.Step{{Path: w.Path, Before: missed.base, After: w.Before}}, 2*diffBudget)
		if len(u.diff)+len(diff) > diffBudget {
			u.issues.Add(w.Path, "was changed %s by more than fits here; read the whole file first", missed.by())
			continue
		}
		u.issues.Add(w.Path, "was changed %s, and you have not seen that", missed.by())
		u.diff += diff
		d.see(ctx, d.rec, w.Path, w.Before)
	}
	return u, nil
}

// see makes a version the one that the caller knows.
func (h *hook) see(ctx context.Context, rec *timeline.Recorder, path string, file tree.File) {
	_ = history.KeepBase(ctx, h.timeline, file) // without it, a diff starts from less
	rec.See(h.agent, path, file.SHA256)
}

// missed returns what the caller would not know that it overwrites or deletes, or nil.
func (d *decision) missed(ctx context.Context, w *plannedWrite) (*gap, error) {
	f, _ := d.rec.File(w.Path)
	if d.call.Kind == timeline.Running && !w.After.Exists() && len(f.Others(d.agent)) == 0 && d.rec.IsCurrent() {
		return nil, nil // it deletes what git has, or its own work
	}
	if d.sights[w.Path].Sum == "" {
		return d.neverSeen(ctx, w)
	}
	g, err := d.sinceSeen(ctx, w)
	if err != nil || g == nil {
		return nil, err
	}
	if len(g.agents) == 0 && (w.rough || !w.After.Exists()) && d.isIgnored(ctx, w.Path) { // such as a log
		return nil, nil
	}
	return g, nil
}

// neverSeen finds the uncommitted work in a file that the caller never read. If git has all of it, nothing can be lost.
func (d *decision) neverSeen(ctx context.Context, w *plannedWrite) (*gap, error) {
	if f, _ := d.rec.File(w.Path); !f.Compared && d.lookErr == nil {
		d.lookAtAll(ctx)
	}
	f, isUncommitted := d.rec.File(w.Path)
	if !isUncommitted || f.IsAllBy(d.agent) {
		return nil, nil
	}
	base, err := d.timeline.File(ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Base)
	if err != nil && !errors.Is(err, blob.ErrLost) {
		return nil, err
	}

	agents := otherAgents(d.agent, f.Work())
	if len(agents) == 0 && base.Exists() && lines.SameButForFormat(w.Path, base.Data, w.Before.Data) {
		return nil, nil
	}
	return &gap{base: base, agents: agents}, nil
}

// sinceSeen returns how a file differs from the version that the caller knows, or nil if only in its format.
func (d *decision) sinceSeen(ctx context.Context, w *plannedWrite) (*gap, error) {
	seen := d.sights[w.Path]
	if seen.Sum == w.Before.SHA256 {
		return nil, nil
	}

	if err := d.rec.Save(ctx); err != nil {
		d.lookErr = err
	}
	touches, err := d.timeline.Touches(ctx, w.Path, history.LookBack)
	if err != nil {
		return nil, err
	}
	if d.hasMade(w, touches) {
		return nil, nil
	}

	agents := otherAgents(d.agent, authorsSince(seen.Sum, touches))
	data, err := d.seenBytes(ctx, w.Path, seen)
	if errors.Is(err, blob.ErrLost) { // the diff then shows the whole file
		return &gap{agents: agents}, nil
	}
	if err != nil {
		return nil, err
	}

	if len(agents) == 0 && lines.SameButForFormat(w.Path, data, w.Before.Data) {
		return nil, nil
	}
	return &gap{base: tree.NewFile(data, cmp.Or(w.Before.Mode, tree.DefaultMode)), agents: agents}, nil
}

// authorsSince returns who has changed a file since it had a version, given its touches with the latest first.
func authorsSince(sum string, touches []timeline.Touch) (authors []timeline.Author) {
	for _, touch := range touches {
		if touch.After == sum {
			break
		}
		authors = append(authors, touch.Author)
		if touch.Before == sum {
			break
		}
	}
	return authors
}

// seenBytes returns the version that the caller knows, from Belay's copy or else from git.
func (d *decision) seenBytes(ctx context.Context, path string, seen timeline.Sight) ([]byte, error) {
	data, err := history.Base(ctx, d.timeline, seen.Sum)
	if !errors.Is(err, blob.ErrLost) || seen.Git == "" {
		return data, err
	}

	f, _ := d.rec.File(path)
	inGit := timeline.Version{Mode: tree.DefaultMode, Git: seen.Git}
	return d.timeline.Bytes(ctx, timeline.Change{Path: path, Part: f.Part}, inGit)
}

// hasMade reports whether the caller alone made a file out of the version that it knows, or the file is back at one that
// it once knew, as after its own stash or checkout.
func (d *decision) hasMade(w *plannedWrite, touches []timeline.Touch) bool {
	if f, _ := d.rec.File(w.Path); !f.IsAllBy(d.agent) {
		return false
	}

	seen := d.sights[w.Path]
	for _, t := range touches {
		switch {
		case !t.Author.IsPlainly(d.agent):
			return false
		case t.At.After(seen.At): // a change to another version keeps what the caller has not seen, committed or not
			if t.Before == seen.Sum {
				return true
			}
		case t.Before == w.Before.SHA256, t.After == w.Before.SHA256:
			// Unless it has come back since, it is what a merge made of the version that the caller sent.
			return fsx.LastChange(d.tree.Name(w.Path)).After(seen.At)
		}
	}
	return false
}

// otherAgents names those of some authors that are agents, apart from the caller.
func otherAgents(caller timeline.Agent, authors []timeline.Author) (names []string) {
	for _, a := range authors {
		isOwn := len(a.Agents) == 1 && a.Agents[0].ID == caller.ID
		if !a.MayBePerson() && !isOwn && !slices.Contains(names, a.Name()) {
			names = append(names, a.Name())
		}
	}
	return names
}

// shows reports whether reading some lines of a file shows all that the caller did not know of it.
func (h *hook) shows(ctx context.Context, shown timeline.Spans, now tree.File, seen string) (bool, error) {
	all := slices.Collect(bytes.Lines(now.Data))
	if shown.Cover(1, len(all)) {
		return true, nil
	}
	if seen == "" {
		return false, nil
	}

	base, err := history.Base(ctx, h.timeline, seen)
	if errors.Is(err, blob.ErrLost) {
		return false, nil
	}
	if err != nil {
		return false, err
	}

	first, last := changedLines(slices.Collect(bytes.Lines(base)), all)
	if last < first { // the lines around a deletion show it
		first, last = max(last, 1), min(first, len(all))
	}
	return shown.Cover(first, last), nil
}

// changedLines returns the first and the last line of now, counted from 1, between the start and the end that it
// shares with old. If lines were only deleted, last comes before first.
func changedLines(old, now [][]byte) (first, last int) {
	first, last = 1, len(now)
	for first <= last && len(old) > 0 && bytes.Equal(old[0], now[first-1]) {
		old = old[1:]
		first++
	}
	for first <= last && len(old) > 0 && bytes.Equal(old[len(old)-1], now[last-1]) {
		old = old[:len(old)-1]
		last--
	}
	return first, last
}
