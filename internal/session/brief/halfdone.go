package brief

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// addSequence adds the plan that a task is part of.
func (c *composer) addSequence(t *record.Record) error {
	sequence, err := c.tx.Load(t.Get(record.InSequence))
	if err != nil || sequence == nil {
		return err
	}

	id := record.Short(sequence.ID)
	s := section{heading: "The plan that the task is part of (`belay record get " + id + "` has all of it)"}
	s.entries = append(s.entries, plainEntry(clipped(sequence.Get(record.Title))))
	for line := range strings.Lines(sequence.Get(record.Body)) {
		if len(s.entries) > 4*c.longSection {
			s.hasMore = true
			break
		}
		if !lines.IsBlank(line) {
			s.entries = append(s.entries, plainEntry(text.Clip(text.Line(line), 4*maxText)))
		}
	}
	c.add(s)
	return nil
}

// addHalfDone adds the uncommitted edits that were made for a task, for whoever takes it over or has forgotten them.
// It says where they are, and quotes none.
func (c *composer) addHalfDone(ctx context.Context, t *record.Record) error {
	tl := timeline.Of(c.ws.Repo, c.ws.Config)
	claims, err := c.tx.ClaimPeriods(t.ID)
	if err != nil {
		return err
	}
	written, err := mail.FilesDuring(ctx, c.ws, t.ID, claims)
	if err != nil {
		return err
	}

	// Where no hook saw an earlier holder at work, its edits are of unknown owner.
	mayHaveUnknown := len(claims) > 1 && len(t.List(record.Paths)) > 0
	if len(written) == 0 && !mayHaveUnknown { // this spares a look
		return nil
	}
	work, err := share.Of(ctx, tl, share.Claim{Tasks: []string{t.ID}})
	if err != nil {
		return err
	}

	s := section{heading: "Half-done edits for this task, in the tree and not committed"}
	for _, f := range work.Files {
		s.entries = append(s.entries, func() (entry, error) { return describeEdits(ctx, tl, work, f), nil })
	}
	for _, f := range work.Tangled {
		s.entries = append(s.entries, plainEntry(clipped(f.Path+": mixed with the lines of "+timeline.Who(f.Owners))))
	}
	for _, f := range work.Left {
		isInScope := slices.ContainsFunc(t.List(record.Paths), func(p string) bool { return glob.Covers(p, f.Path) })
		switch {
		case slices.ContainsFunc(f.Owners, func(a timeline.Author) bool { return slices.Contains(a.Tasks, t.ID) }):
			s.entries = append(s.entries, plainEntry(clipped(f.Path+": edits that may be for another task")))
		case mayHaveUnknown && isInScope && slices.ContainsFunc(f.Owners, timeline.Author.MayBePerson):
			s.entries = append(s.entries, plainEntry(clipped(f.Path+": edits whose author is not known")))
		}
	}

	if len(s.entries) > 2*c.longSection {
		s.entries, s.hasMore = s.entries[:2*c.longSection], true
	}
	c.add(s)
	return nil
}

func describeEdits(ctx context.Context, tl timeline.Timeline, work share.Share, f share.File) entry {
	e := entry{head: clipped(f.Path + ", by " + timeline.Who(f.Owners))}
	switch {
	case !f.Version.Exists():
		e.detail = "deleted"
		return e
	case !f.Base.Exists():
		e.detail = "new"
		return e
	}

	base, baseErr := tl.File(ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Base)
	edited, editedErr := work.Read(ctx, f)
	if baseErr != nil || editedErr != nil || base.IsBinary() || edited.IsBinary() { // its name will do
		return e
	}

	before := lines.Split(base.Data)
	var places []string
	for _, h := range lines.Hunks(lines.Align(before, lines.Split(edited.Data)), len(before)) {
		places = append(places, fmt.Sprintf("+%d -%d near line %d", h.End-h.Start, h.To-h.From, h.Start+1))
	}
	e.detail = text.Some(places, 5)
	return e
}
