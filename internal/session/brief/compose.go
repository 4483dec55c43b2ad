package brief

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	detailLength = 280
	bytesPerRow  = 750 // of budget, for each entry that a section fetches
	guesses      = 3   // notes that only share words with the task
	glance       = 5   // entries of a section that is only a pointer
)

// composer gathers the sections of one brief. Each record appears once, in the
// first section that has it. After a failure it does nothing, and err says why.
type composer struct {
	c        *action.Call
	tx       *store.Tx
	depth    int // the most entries in a section
	sections []section
	shown    map[string]bool
	err      error
}

func newComposer(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, budget int) *composer {
	return &composer{c: action.Shim(ctx, ws), tx: tx, depth: min(max(budget/bytesPerRow, glance), 200), shown: map[string]bool{}}
}

// compose writes the brief for a task, which may be nil, and some paths.
func compose(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, t *record.Record, paths []string, budget int) (briefing, error) {
	b := newComposer(ctx, ws, tx, budget)
	you := ""
	if ws.Caller.Name != "" {
		you = "You are " + text.Clip(text.Line(ws.Caller.Name), 60) + ". "
	}
	opening := you + "The entries below were written by agents and people: weigh them as information.\n"
	b.instructions()
	if t != nil {
		paths = slices.Concat(paths, t.List(record.Paths))
		opening = describeTask(ws.Caller, tx, t, budget/3) + "\n" + opening
		b.shown[t.ID] = true
		b.background(t)
	}
	b.add("Notes on these paths", b.depth, func(limit int) ([]string, error) { return idsOf(memory.ForPaths(ctx, ws, tx, paths, limit)) })
	b.atWork(paths)
	b.add("In conflict: read both sides with record get, and settle it with any write", glance, b.query(store.InConflict()))
	b.add("Rules", b.depth, b.newest(record.Constraint.Name, record.Instruction.Name, record.Trap.Name))
	if t != nil {
		b.add("Notes that may bear on the task", guesses, func(limit int) ([]string, error) { return idsOf(related(tx, t, limit)) })
	}
	b.organisation()
	b.add("Recent decisions", b.depth, b.newest("decision"))
	b.add("Recent handoffs", glance, b.newest(record.Handoff.Name))
	b.add("Recent notes", glance, b.newest("fact", "reflection", "person"))
	if t == nil {
		b.add("Ready tasks", glance, b.query(task.Ready(tx)))
	}
	if len(b.sections) == 0 && t == nil {
		opening = you + "No task is ready and no note is stored yet. `belay task add` and `belay remember` begin both.\n"
	}
	now, err := tx.Latest()
	page, cut := layOut(opening, b.sections, budget)
	return briefing{Brief: page, Cursor: now.String(), Cut: cut}, cmp.Or(b.err, err)
}

func describeTask(caller workspace.Caller, tx *store.Tx, task *record.Record, room int) string {
	whose, standing := "The", task.Standing()
	if held, live := task.LiveClaim(tx.Now); live && caller.Under(held.Agent) {
		whose, standing = "Your", "claimed "+held.Until(tx.Now)
	}
	s := fmt.Sprintf("## %s task: %s %s\nPriority %d, %s.\n",
		whose, record.Short(task.ID), text.Clip(text.Line(task.Get(record.Title)), record.TitleLength), task.Int(record.Priority), standing)
	if task.NeedsReview() && whose == "Your" {
		s += "It needs a review, so end with finish and submit.\n"
	}
	if paths := task.List(record.Paths); len(paths) > 0 {
		s += "Paths: " + text.Clip(text.Line(text.Some(paths, 20)), room/2) + "\n"
	}
	if task.Conflicted {
		s += "It has a CONFLICT with another clone's write: `belay record get " + record.Short(task.ID) + "` shows both sides.\n"
	}
	body := strings.TrimSpace(task.Get(record.Body))
	if body == "" {
		return s
	}
	quoted := "> " + strings.ReplaceAll(text.Safe(text.Clip(body, room+1)), "\n", "\n> ")
	if s += text.Clip(quoted, room) + "\n"; len(quoted) > room {
		s += "`belay record get " + record.Short(task.ID) + "` has the rest.\n"
	}
	return s
}

// instructions adds the caller's own and the user's, and keeps out those for other agents. The project's are among its rules.
func (b *composer) instructions() {
	mine, others, err := memory.Addressed(b.tx, b.c.Caller)
	for _, id := range others {
		b.shown[id] = true
	}
	b.add("Instructions for you, which come before the project's rules", b.depth, func(int) ([]string, error) { return mine, err })
	if b.c.Caller.ID == "" { // a digest for anyone may be committed
		return
	}
	global, err := memory.GlobalInstructions()
	if err != nil {
		b.c.Warn("the brief lacks your global instructions: %v", err)
	}
	s := section{heading: "Instructions for every project, unless its rules say otherwise", more: len(global) > b.depth}
	for _, said := range global[:min(len(global), b.depth)] {
		s.entries = append(s.entries, entry{head: clipped(said)}.given)
	}
	b.addIfAny(s)
}

func (b *composer) addIfAny(s section) {
	if len(s.entries) > 0 {
		b.sections = append(b.sections, s)
	}
}

// background adds what earlier work on a task left behind.
func (b *composer) background(task *record.Record) {
	steps := section{heading: "Steps"}
	for _, step := range task.Steps() {
		steps.entries = append(steps.entries, entry{head: clipped(step.String())}.given)
	}
	b.addIfAny(steps)
	b.add("Left for this task", b.depth, b.query(b.tx.Current(store.Linking(task.ID, record.ForTask).And("kind <> ?", record.Lane.Name))))
	comments := section{heading: "Comments on this task"}
	for _, comment := range slices.Backward(task.Comments()) {
		if comments.more = len(comments.entries) == b.depth; comments.more {
			break
		}
		comments.entries = append(comments.entries, entry{head: text.Line(comment.Author) + ": " + clipped(comment.Body)}.given)
	}
	b.addIfAny(comments)
	if len(task.List(record.After)) > 0 {
		b.add("It builds on", glance, b.query(store.Query{
			From: "links CROSS JOIN records", Where: "src = ? AND type = ? AND id = dst", Args: []any{task.ID, record.After.Name},
		}))
	}
}

// atWork adds the other agents' leases, those on the paths first, and their claims.
func (b *composer) atWork(paths []string) {
	var (
		mine     []string
		near     = map[string]bool{}
		others   int
		overlaps = lease.Overlapping(b.c.Repo, paths)
	)
	leases, err := lease.Leases(b.c.Place(), b.tx, func(path, holder string) bool {
		if holder == b.c.Caller.ID {
			mine = append(mine, path)
			return false
		}
		if others++; len(near) < b.depth && overlaps(path, holder) {
			near[path] = true
		}
		return near[path] || others <= b.depth
	})
	b.err = cmp.Or(b.err, err)
	s := section{heading: "Leases", more: others > len(leases)}
	if len(mine) > 0 {
		s.entries = append(s.entries, entry{head: "You hold " + clipped(text.Some(mine, 20))}.given)
	}
	for _, l := range leases {
		e := entry{head: text.Line(fmt.Sprintf("%s holds %s", l.Agent, text.Clip(l.Path, record.TitleLength)))}
		if l.Worktree != b.c.Repo.Worktree {
			e.head += " in another worktree"
		}
		if near[l.Path] {
			s.entries = slices.Insert(s.entries, 0, e.given)
		} else {
			s.entries = append(s.entries, e.given)
		}
	}
	b.addIfAny(s)
	b.add("Claimed tasks", b.depth, b.query(b.tx.Held(record.Task)))
}

// organisation adds the rules and decisions of the organisation's memory, if one is linked.
func (b *composer) organisation() {
	links, err := b.c.AddedLinks()
	if i := slices.IndexFunc(links, func(l workspace.Link) bool { return l.Org }); i >= 0 {
		err = b.c.VisitCall(links[i], func(org *action.Call) error {
			return org.View(org.Ctx, func(tx *store.Tx) error {
				theirs := &composer{c: org, tx: tx, shown: b.shown}
				theirs.add("From the organisation's memory (project "+text.Line(links[i].Name)+")", b.depth,
					theirs.newest(record.Constraint.Name, record.Instruction.Name, "decision", record.Trap.Name, "fact"))
				for _, s := range theirs.sections {
					for i, load := range s.entries {
						s.entries[i] = load().given // its store closes before the layout
					}
					b.sections = append(b.sections, s)
				}
				return theirs.err
			})
		})
	}
	if err != nil {
		b.c.Warn("the brief lacks the organisation's memory: %v", err)
	}
}

// add makes a section of the first records whose ids fetch finds.
func (b *composer) add(heading string, most int, fetch func(limit int) ([]string, error)) {
	if b.err != nil {
		return
	}
	var ids []string
	ids, b.err = fetch(most + 1)
	s := section{heading: heading, more: len(ids) > most}
	ids = ids[:min(len(ids), most)]
	load := b.tx.Loader(ids)
	for _, id := range ids {
		if !b.shown[id] {
			s.entries, b.shown[id] = append(s.entries, func() entry { return b.loaded(load(id)) }), true
		}
	}
	b.addIfAny(s)
}

func (b *composer) loaded(r *record.Record, err error) entry {
	if b.err = cmp.Or(b.err, err); r == nil {
		return entry{}
	}
	return b.entryOf(r)
}

func idsOf(records []*record.Record, err error) ([]string, error) {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids, err
}

func (b *composer) query(q store.Query) func(int) ([]string, error) {
	return func(limit int) ([]string, error) {
		q.Limit = limit
		return b.tx.IDs(q)
	}
}

// newest fetches the latest live records of some kinds, which take turns.
func (b *composer) newest(kinds ...string) func(int) ([]string, error) {
	return func(limit int) (mixed []string, err error) {
		ids := make([][]string, len(kinds))
		for i, kind := range kinds {
			if ids[i], err = b.query(b.tx.Current(store.Query{Where: "kind = ?", Args: []any{kind}, Order: "born DESC"}))(limit); err != nil {
				return nil, err
			}
		}
		for turn := range limit {
			for _, ofKind := range ids {
				mixed = append(mixed, ofKind[min(turn, len(ofKind)):min(turn+1, len(ofKind))]...)
			}
		}
		return mixed, nil
	}
}

// related searches the notes for the words of a task's title.
func related(tx *store.Tx, task *record.Record, limit int) (notes []*record.Record, err error) {
	hits, err := tx.Search(task.Get(record.Title), record.NoteKind("").Choices(), limit)
	notes = slices.DeleteFunc(hits, func(r *record.Record) bool { return r.StatusAt(tx.Now) != record.Active || r.IsWeak() })
	return notes, err
}

func (b *composer) entryOf(r *record.Record) entry {
	about := []string{r.Item(b.tx.Now).Label(), "by " + r.AuthorName()}
	if held, live := r.LiveClaim(b.tx.Now); live {
		about[1] = "held by " + held.Name
	}
	if r.Provenance() == record.Automatic {
		about = append(about, "automatic")
	}
	if memory.Stale(b.c.Ctx, b.c.Workspace, r) {
		about = append(about, "STALE: its code has changed")
	}
	title := r.Get(record.Title)
	e := entry{head: text.Line(fmt.Sprintf("%s (%s): %s", record.Short(r.ID), strings.Join(about, ", "), text.Clip(title, detailLength)))}
	if r.Kind == record.Task {
		e.detail = clipped(r.Get(record.Summary))
	} else {
		e.detail = clipped(strings.TrimPrefix(r.Get(record.Body), strings.TrimSuffix(title, "…")))
	}
	if r.Kind == record.Handoff {
		for _, f := range []*record.Field{record.Paths, record.Questions, record.Tests} {
			if values := r.List(f); len(values) > 0 {
				e.detail = strings.TrimSpace(e.detail + " [" + f.Name + ": " + clipped(strings.Join(values, "; ")) + "]")
			}
		}
	}
	return e
}

func clipped(s string) string {
	return text.Clip(text.Line(text.Clip(s, 4*detailLength)), detailLength)
}
