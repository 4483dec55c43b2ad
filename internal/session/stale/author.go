package stale

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// edit is one author's changes in a row to a file.
type edit struct {
	by    string
	isOwn bool
	after string // the hash of the result
}

// editBy counts what happens outside the hooks as the own work of an agent that has none, since it may well be.
func (r *Reader) editBy(author timeline.Author, after string) edit {
	isOwn := author.IsLedBy(r.agent) || !r.isHooked && author.MayBePerson()
	return edit{by: author.Who(), isOwn: isOwn, after: after}
}

// editsSince lists who has made a file what it is out of the version that the agent knows, the earliest first.
func (r *Reader) editsSince(ctx context.Context, watch timeline.Watch, now tree.File) (edits []edit, err error) {
	touches, err := r.touchesSince(ctx, watch)
	if err != nil {
		return nil, err
	}
	isRecorded := func() bool { return len(touches) > 0 && touches[0].After == now.SHA256 }
	if !isRecorded() && !r.hasLooked {
		r.hasLooked = true
		err := r.timeline.Within(ctx, lookWait, func(rec *timeline.Recorder) error { return rec.Look(ctx) })
		if err != nil {
			return nil, err
		}
		return r.editsSince(ctx, watch, now)
	}

	at := watch.Known.Sum
	add := func(e edit) {
		if last := len(edits) - 1; last >= 0 && edits[last].by == e.by && edits[last].isOwn == e.isOwn {
			edits = edits[:last]
		}
		edits = append(edits, e)
		at = e.after
	}
	for _, touch := range slices.Backward(touches) {
		if touch.Before != at && touch.Before != "" {
			add(r.editOfGit(ctx, watch, touch.Before))
		}
		add(r.editBy(touch.Author, touch.After))
	}
	if !isRecorded() {
		add(r.editOfGit(ctx, watch, now.SHA256))
	}
	return edits, nil
}

// touchesSince returns the steps that have changed a file since it was as the agent knows it, the latest first.
func (r *Reader) touchesSince(ctx context.Context, watch timeline.Watch) ([]timeline.Touch, error) {
	touches, err := r.timeline.Touches(ctx, watch.Path, history.LookBack)
	known := slices.IndexFunc(touches, func(t timeline.Touch) bool {
		return t.After == watch.Known.Sum || t.Step.Time().Before(watch.At)
	})
	if known >= 0 {
		touches = touches[:known]
	}
	return touches, err
}

// editOfGit finds the author of a version that only came along with HEAD: whoever went to another commit, or else the
// author of the commit that was brought in.
func (r *Reader) editOfGit(ctx context.Context, watch timeline.Watch, after string) edit {
	repo := r.timeline.Repo()
	var mover *timeline.Author
	_ = r.timeline.Steps(ctx, func(s timeline.Step) bool { // or else the author is not known
		if s.Seq.Time().Before(watch.At) {
			return false
		}
		if s.Worktree == repo.Worktree && len(s.Moves) > 0 {
			mover = &s.Author
		}
		return mover == nil
	})
	if mover == nil {
		return r.editBy(timeline.Author{Certainty: timeline.Unknown}, after)
	}

	id, name := repo.LastAuthor(ctx, watch.Path)
	if id == "" || repo.HasJumped(ctx) {
		return r.editBy(*mover, after)
	}
	commits, _ := r.timeline.Commits(ctx, id)
	if authors := commits[id].Authors; len(authors) > 0 && !authors[0].MayBePerson() {
		return r.editBy(authors[0], after)
	}
	return edit{by: fmt.Sprintf("%s in the commit %.8s", text.Clip(name, 60), id), after: after}
}

// attribute finds whose each change is, and leaves out the agent's own.
func (r *Reader) attribute(
	ctx context.Context, path string, old symbols.Outline, edits []edit, changes []symbols.Change,
) (others []change) {
	var lastOther edit
	editOf := map[string]edit{} // by a definition's full name
	for _, e := range edits {
		if !e.isOwn {
			lastOther = e
		}
		if len(edits) == 1 {
			break
		}

		next, isKnown := r.outlineAt(ctx, path, versionOf(e.after))
		if !isKnown || next.IsBrokenSince(old) {
			continue
		}
		for _, c := range symbols.Changes(old, next) {
			if earlier, has := editOf[c.Old.Full()]; !has || earlier.isOwn || !e.isOwn {
				editOf[c.Old.Full()] = e
			}
		}
		old = next
	}

	for _, c := range changes {
		e, isKnown := editOf[c.Old.Full()]
		if !isKnown {
			e = lastOther
		}
		if !e.isOwn {
			others = append(others, change{Change: c, by: e.by})
		}
	}
	return others
}

// versionOf returns the version that has a hash, or no file for none.
func versionOf(sum string) timeline.Version {
	if sum == "" {
		return timeline.Version{}
	}
	return timeline.Version{Sum: sum, Mode: tree.DefaultMode}
}
