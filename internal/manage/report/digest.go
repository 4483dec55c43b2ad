package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type digestInput struct {
	Since action.Since `json:"since" is:"word default=24h" doc:"A date, or a time ago like 2h"`
	Audio string       `json:"audio" is:"line" doc:"Also speak it into this new file, with the command in your own settings"`
}

// Check implements action.Checker.
func (in *digestInput) Check(issues *fault.Issues) { in.Since.Check("since", issues) }

type digestReply struct {
	Since    time.Time `json:"since"`
	Markdown string    `json:"markdown"`
	Audio    string    `json:"audio,omitempty"`
}

func (d digestReply) Print(p *term.Page) { p.Text(d.Markdown) }

func showDigest(c *action.Call, in digestInput) (digestReply, error) {
	d := newDigest(in.Since.At(time.Now()))
	err := c.View(c.Ctx, func(tx *store.Tx) error {
		m := newModel(c.Workspace, tx)
		if err := d.addEvents(m); err != nil {
			return err
		}
		return d.addPendingDecisions(m)
	})
	if err != nil {
		return digestReply{}, err
	}

	files := newFilesModel(c.Workspace)
	files.catchUp(c.Ctx, c.Console)
	if err := d.addCommits(c.Ctx, files); err != nil {
		return digestReply{}, err
	}
	if err := d.addEdits(c.Ctx, files); err != nil {
		return digestReply{}, err
	}

	reply := digestReply{Since: d.since, Markdown: d.markdown()}
	if in.Audio == "" {
		return reply, nil
	}
	reply.Audio, err = speak(c.Ctx, c.Origin, d.spoken(), in.Audio)
	return reply, err
}

// heading names a section of the digest.
type heading string

const (
	forPerson    heading = "Waiting for a person"
	doneTasks    heading = "Done"
	blockedTasks heading = "Blocked"
	missions     heading = "Missions"
	newCommits   heading = "Commits"
	newEdits     heading = "Edits"
	newChanges   heading = "Changes"
	newTasks     heading = "New tasks"
	newNotes     heading = "New notes"
	newHandoffs  heading = "Handoffs"
)

// headings is the order of the sections.
var headings = []heading{
	forPerson, doneTasks, blockedTasks, missions, newCommits, newChanges, newEdits, newTasks, newNotes, newHandoffs,
}

// digest is what has happened since a time, and what waits for a person now.
type digest struct {
	since    time.Time
	sections map[heading][]digestEntry // whose entries past maxPerSection are only counted
	isCapped map[heading]bool          // counting stopped
}

type digestEntry struct {
	id, title, by string
}

func newDigest(since time.Time) digest {
	return digest{since: since, sections: map[heading][]digestEntry{}, isCapped: map[heading]bool{}}
}

func (d digest) add(h heading, r *record.Record, by string) {
	title := text.Clip(r.Get(record.Title), 200)
	if h == missions { // the heading does not say how one went
		title += ": " + r.Standing()
	}
	d.sections[h] = append(d.sections[h], digestEntry{id: record.Short(r.ID), title: title, by: by})
}

// addEvents lists each record once: under its latest change of status that has a heading, or else as new.
func (d digest) addEvents(m *model) error {
	isListed := map[string]bool{}
	var worthTelling []event.Event

	err := m.eachMoveSince(d.since, func(e event.Event) {
		if _, hasHeading := headingOf(e); hasHeading && !isListed[e.Record] {
			isListed[e.Record] = true
			worthTelling = append(worthTelling, e)
		}
	})
	if err != nil {
		return err
	}

	for _, e := range worthTelling {
		h, _ := headingOf(e)
		by, err := m.creditFor(h, e)
		if err != nil {
			return err
		}
		d.add(h, e.Subject, by)
	}

	for h, q := range bornSince(d.since) {
		if err := d.addNew(m.tx, h, q, isListed); err != nil {
			return err
		}
	}
	return nil
}

// addNew lists the records of a query that are not listed yet. It reads only those that the section names, and stops
// counting where a list does.
func (d digest) addNew(tx *store.Tx, h heading, q store.Query, isListed map[string]bool) error {
	q.Limit = store.CountCap + len(isListed) + 1
	ids, err := tx.IDs(q)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return isListed[id] })
	d.isCapped[h] = len(ids) > store.CountCap

	for i, id := range firstFew(ids, store.CountCap) {
		if i >= maxPerSection {
			d.sections[h] = append(d.sections[h], digestEntry{})
			continue
		}
		r, err := tx.Load(id)
		if err != nil {
			return err
		}
		d.add(h, r, r.First.Actor.Name)
	}
	return nil
}

// headingOf places an event that is worth telling, and that nothing has undone since.
func headingOf(e event.Event) (heading, bool) {
	r := e.Subject
	if r.IsRemoved() {
		return "", false
	}
	stillHolds := e.Verb == r.Standing()

	switch {
	case r.Kind == record.Mission && stillHolds:
		return missions, true
	case e.Type == event.TaskDone && stillHolds:
		return doneTasks, true
	case e.Type == event.TaskBlocked && stillHolds:
		return blockedTasks, true
	default:
		return "", false
	}
}

func (d digest) addPendingDecisions(m *model) error {
	for _, g := range m.pendingDecisions(personCatchingUp) {
		g.query.Limit = store.CountCap
		records, err := m.tx.Records(g.query)
		if err != nil {
			return err
		}
		for _, r := range records {
			authors, err := m.authorsOf(r)
			if err != nil {
				return err
			}
			d.add(forPerson, r, cmp.Or(text.Some(authors, maxCredited), r.AuthorName()))
		}
	}
	return nil
}
