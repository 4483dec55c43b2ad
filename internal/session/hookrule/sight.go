package hookrule

import (
	"bytes"
	"cmp"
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
)

const diffBudget = 6000

// gap is work in a file that the caller has not seen.
type gap struct {
	base tree.File // the version that lacks it
	by   string
}

const byAnyone = "by a person or a program"

// unseenWork is what a call would replace without its agent having seen it.
type unseenWork struct {
	issues fault.Issues
	diff   string // as much of it as fits, which then counts as seen
}

func (v *verdict) unseen() (u unseenWork, err error) {
	for _, s := range v.steps {
		if !s.whole || !s.Before.Exists() || !s.rough && s.After.SHA256 == s.Before.SHA256 {
			continue
		}
		missed, err := v.missed(s)
		if err != nil {
			return u, err
		}
		if missed == nil {
			continue
		}
		if v.timeline.IsLocal(s.Path) && len(v.ignored([]string{s.Path})) > 0 {
			if v.call.Kind == timeline.Editing { // a command's loss is told afterwards, and its agent need not read the file
				u.issues.Add(s.Path, "was changed %s; read the whole file first", missed.by)
			}
			continue
		}
		more := patch.Diff([]tree.Step{{Path: s.Path, Before: missed.base, After: s.Before}}, 2*diffBudget)
		if len(u.diff)+len(more) > diffBudget {
			u.issues.Add(s.Path, "was changed %s by more than fits here; read the whole file first", missed.by)
			continue
		}
		u.issues.Add(s.Path, "was changed %s, and you have not seen that", missed.by)
		u.diff += more
		v.see(v.rec, s.Path, s.Before)
	}
	return u, nil
}

// see makes a version the one that the caller knows.
func (w *watcher) see(rec *timeline.Recorder, path string, file tree.File) {
	_ = history.KeepBase(w.c.Ctx, w.timeline, file) // without it, a diff starts from less
	rec.See(w.agent, path, file.SHA256)
}

// missed returns what the caller would not know that it overwrites or deletes, or nil.
func (v *verdict) missed(s *step) (*gap, error) {
	f, _ := v.rec.File(s.Path)
	if v.call.Kind == timeline.Running && !s.After.Exists() && len(f.Others(v.agent)) == 0 && v.rec.IsCurrent() {
		return nil, nil // it deletes what git has, or its own work
	}
	if v.sights[s.Path].Sum == "" {
		return v.neverSeen(s)
	}
	g, err := v.sinceSeen(s)
	if err != nil || g == nil {
		return nil, err
	}
	if g.by == byAnyone && (s.rough || !s.After.Exists()) && len(v.ignored([]string{s.Path})) > 0 { // such as a log
		return nil, nil
	}
	return g, nil
}

// neverSeen finds the uncommitted work in a file that the caller never read. If git has all of it, nothing can be lost.
func (v *verdict) neverSeen(s *step) (*gap, error) {
	if f, _ := v.rec.File(s.Path); !f.Sorted && v.lookErr == nil {
		v.lookAtAll()
	}
	f, isUncommitted := v.rec.File(s.Path)
	if !isUncommitted || f.IsAllBy(v.agent) {
		return nil, nil
	}
	base, err := v.timeline.File(v.c.Ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Base)
	if err != nil && !errors.Is(err, blob.ErrLost) {
		return nil, err
	}
	by := v.byWhom(f.Work())
	if by == byAnyone && base.Exists() && lines.SameButForFormat(s.Path, base.Data, s.Before.Data) {
		return nil, nil
	}
	return &gap{base, by}, nil
}

// sinceSeen returns how a file differs from the version that the caller knows, or nil if only in its format.
func (v *verdict) sinceSeen(s *step) (*gap, error) {
	seen := v.sights[s.Path]
	if seen.Sum == s.Before.SHA256 {
		return nil, nil
	}
	if err := v.rec.Save(v.c.Ctx); err != nil {
		v.lookErr = err
	}
	touches, err := v.timeline.Touches(v.c.Ctx, s.Path, history.LookBack)
	if err != nil {
		return nil, err
	}
	if v.hasMade(s, touches) {
		return nil, nil
	}
	var authors []timeline.Author
	for _, t := range touches {
		if t.After == seen.Sum {
			break
		}
		authors = append(authors, t.Author)
		if t.Before == seen.Sum {
			break
		}
	}

	g := &gap{by: v.byWhom(authors)}
	data, err := history.Base(v.c.Ctx, v.timeline, seen.Sum)
	if errors.Is(err, blob.ErrLost) && seen.Git != "" {
		f, _ := v.rec.File(s.Path)
		data, err = v.timeline.Bytes(v.c.Ctx, timeline.Change{Path: s.Path, Part: f.Part}, timeline.Version{Mode: tree.DefaultMode, Git: seen.Git})
	}
	if errors.Is(err, blob.ErrLost) { // the diff then shows the whole file
		return g, nil
	}
	if err != nil {
		return nil, err
	}
	if g.by == byAnyone && lines.SameButForFormat(s.Path, data, s.Before.Data) {
		return nil, nil
	}
	g.base = tree.NewFile(data, cmp.Or(s.Before.Mode, tree.DefaultMode))
	return g, nil
}

// hasMade reports whether a file is back at a version that the caller once knew, as after its own stash or checkout.
func (v *verdict) hasMade(s *step, touches []timeline.Touch) bool {
	if f, _ := v.rec.File(s.Path); !f.IsAllBy(v.agent) {
		return false
	}
	for _, t := range touches {
		if !t.Author.IsPlainly(v.agent) {
			return false
		}
		if t.Before == s.Before.SHA256 || t.After == s.Before.SHA256 {
			return true
		}
	}
	return false
}

// byWhom names the other agents among some authors.
func (w *watcher) byWhom(authors []timeline.Author) string {
	var others []string
	for _, a := range authors {
		isOwn := len(a.Agents) == 1 && a.Agents[0].ID == w.agent.ID
		if !a.MayBePerson() && !isOwn && !slices.Contains(others, a.Name()) {
			others = append(others, a.Name())
		}
	}
	if len(others) == 0 {
		return byAnyone
	}
	return "by " + strings.Join(others, " and ")
}

// shows reports whether reading some lines of a file shows all that the caller did not know of it.
func (w *watcher) shows(read timeline.Read, now tree.File, seen string) (bool, error) {
	all := slices.Collect(bytes.Lines(now.Data))
	from, to := read.From, cmp.Or(read.To, len(all))
	if from < 0 {
		from += len(all) + 1
	}
	if from <= 1 && to >= len(all) {
		return true, nil
	}
	if seen == "" {
		return false, nil
	}
	base, err := history.Base(w.c.Ctx, w.timeline, seen)
	if errors.Is(err, blob.ErrLost) {
		return false, nil
	}
	old := slices.Collect(bytes.Lines(base))
	first, last := 1, len(all)
	for ; first <= last && len(old) > 0 && bytes.Equal(old[0], all[first-1]); first++ {
		old = old[1:]
	}
	for ; first <= last && len(old) > 0 && bytes.Equal(old[len(old)-1], all[last-1]); last-- {
		old = old[:len(old)-1]
	}
	return err == nil && from <= first && to >= last, err
}
