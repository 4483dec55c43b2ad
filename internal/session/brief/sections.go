package brief

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// maxGuesses is how many notes a brief has that only share words with the task.
const maxGuesses = 3

// addSections adds all the sections of a brief, in the order in which it shows them. The task may be nil.
func (c *composer) addSections(ctx context.Context, t *record.Record, paths []string) error {
	if err := c.addOwnInstructions(ctx); err != nil {
		return err
	}
	c.addGlobalInstructions()

	if t != nil {
		if err := c.addEarlierWork(ctx, t); err != nil {
			return err
		}
	}
	if err := c.addNotesOnPaths(ctx, paths); err != nil {
		return err
	}
	if err := c.addOthersWork(ctx, paths); err != nil {
		return err
	}

	rules := []string{record.Constraint.Name, record.Instruction.Name, record.Trap.Name}
	if err := c.addNewest(ctx, "Rules", c.longSection, rules...); err != nil {
		return err
	}
	if t != nil {
		if err := c.addNotesLikeTask(ctx, t); err != nil {
			return err
		}
	}
	if err := c.addOrgMemory(ctx); err != nil {
		c.ws.Warn("the brief lacks the organisation's memory: %v", err)
	}
	if err := c.addRecent(ctx); err != nil {
		return err
	}

	if t == nil {
		return c.addQuery(ctx, "Ready tasks", shortSection, task.Ready(c.tx))
	}
	return nil
}

// addOwnInstructions adds those that are addressed to the caller, and keeps out those for other agents. The ones for
// everybody are among the rules.
func (c *composer) addOwnInstructions(ctx context.Context) error {
	own, others, err := memory.Addressed(c.tx, c.ws.Caller)
	if err != nil {
		return err
	}
	for _, id := range others {
		c.skip[id] = true
	}

	c.addRecords(ctx, "Instructions for you, which come before the project's rules", c.longSection, own)
	return nil
}

// addGlobalInstructions adds the user's own, unless the brief is addressed to nobody: such a one may be committed.
func (c *composer) addGlobalInstructions() {
	if c.ws.Caller.ID == "" {
		return
	}
	instructions, err := memory.GlobalInstructions()
	if err != nil {
		c.ws.Warn("the brief lacks your global instructions: %v", err)
	}

	s := section{heading: "Instructions for every project, unless its rules say otherwise"}
	for _, instruction := range instructions {
		if len(s.entries) == c.longSection {
			s.hasMore = true
			break
		}
		s.entries = append(s.entries, plainEntry(clipped(instruction)))
	}
	c.add(s)
}

// addEarlierWork adds a task's steps, what others have left for it, and the tasks that it builds on.
func (c *composer) addEarlierWork(ctx context.Context, t *record.Record) error {
	c.skip[t.ID] = true // the opening describes it

	if err := c.addLineComments(t); err != nil {
		return err
	}

	steps := section{heading: "Steps"}
	for _, step := range t.Steps() {
		steps.entries = append(steps.entries, plainEntry(clipped(step.String())))
	}
	c.add(steps)

	if err := c.addHalfDone(ctx, t); err != nil {
		c.ws.Warn("the brief lacks the task's half-done edits: %v", err)
	}
	if err := c.addSequence(t); err != nil {
		return err
	}

	if err := c.addQuery(ctx, "Left for this task", c.longSection, leftForTask(c.tx, t.ID)); err != nil {
		return err
	}

	comments := section{heading: "Comments on this task"}
	for _, comment := range slices.Backward(t.Comments()) {
		if len(comments.entries) == c.longSection {
			comments.hasMore = true
			break
		}
		comments.entries = append(comments.entries, plainEntry(text.Line(comment.Author)+": "+clipped(comment.Body)))
	}
	c.add(comments)

	if len(t.List(record.After)) == 0 {
		return nil
	}
	return c.addQuery(ctx, "It builds on", shortSection, prerequisitesOf(t.ID))
}

// addLineComments adds those of the verdict that sent a task back. They are the work to do, so they are clipped less.
func (c *composer) addLineComments(t *record.Record) error {
	const maxComment = 2000 // bytes

	round, err := review.Latest(c.tx, t)
	if err != nil || !round.Is(record.ChangesRequested, record.Rejected) {
		return err
	}

	s := section{
		heading: "The reviewer's comments on lines (in full: `belay record get " + record.Short(round.ID) + "`)",
	}
	for _, comment := range review.CommentsOf(round.Record) {
		s.entries = append(s.entries, plainEntry(text.Clip(text.Line(comment.String()), maxComment)))
	}
	c.add(s)
	return nil
}

func (c *composer) addNotesOnPaths(ctx context.Context, paths []string) error {
	notes, err := memory.ForPaths(ctx, c.ws, c.tx, paths, c.toFetch(c.longSection))
	if err != nil {
		return err
	}

	c.addRecords(ctx, "Notes on these paths", c.longSection, idsOf(notes))
	return nil
}

// addOthersWork adds the leases, the claims, and the records that two clones have written differently.
func (c *composer) addOthersWork(ctx context.Context, paths []string) error {
	c.addSharing(ctx)
	if err := c.addLeases(paths); err != nil {
		return err
	}
	if err := c.addQuery(ctx, "Claimed tasks", c.longSection, c.tx.Held(record.Task)); err != nil {
		return err
	}

	const heading = "In conflict: read both sides with record get, and settle it with any write"
	return c.addQuery(ctx, heading, shortSection, store.InConflict())
}

// addLeases adds the other agents' leases that overlap the paths, then the caller's own in one line, and then some of
// the rest.
func (c *composer) addLeases(paths []string) error {
	var ownPaths []string
	othersTotal := 0
	isNear := map[string]bool{}
	overlaps := lease.Overlaps(c.ws.Repo, paths)

	shown, err := lease.Leases(c.ws.Place(), c.tx, func(path, holder string) bool {
		if holder == c.ws.Caller.ID {
			ownPaths = append(ownPaths, path)
			return false
		}

		othersTotal++
		if len(isNear) < c.longSection && overlaps(path) {
			isNear[path] = true
		}
		return isNear[path] || othersTotal <= c.longSection
	})
	if err != nil {
		return err
	}

	s := section{heading: "Leases", hasMore: othersTotal > len(shown)}
	if len(ownPaths) > 0 {
		s.entries = append(s.entries, plainEntry("You hold "+clipped(text.Some(ownPaths, 20))))
	}
	for _, l := range shown {
		line := text.Line(fmt.Sprintf("%s holds %s", l.Agent, text.Clip(l.Path, record.TitleLength)))
		if l.Worktree != c.ws.Repo.Worktree {
			line += " in another worktree"
		}

		if isNear[l.Path] {
			s.entries = slices.Insert(s.entries, 0, plainEntry(line))
		} else {
			s.entries = append(s.entries, plainEntry(line))
		}
	}
	c.add(s)
	return nil
}

// addNotesLikeTask searches the notes for the words of a task's title.
func (c *composer) addNotesLikeTask(ctx context.Context, t *record.Record) error {
	noteKinds := record.NoteKind("").Choices()
	notes, err := c.tx.SearchWhere(t.Get(record.Title), noteKinds, maxGuesses+1, func(r *record.Record) bool {
		return r.StatusAt(c.tx.Now) == record.Active && !r.IsWeak() && !memory.IsScoped(r) && !c.skip[r.ID]
	})
	if err != nil {
		return err
	}

	c.addRecords(ctx, "Notes that may bear on the task", maxGuesses, idsOf(notes))
	return nil
}

// addOrgMemory adds the rules and decisions of the organisation's memory, if one is linked.
func (c *composer) addOrgMemory(ctx context.Context) error {
	links, err := c.ws.AddedLinks()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(links, func(l workspace.Link) bool { return l.Org })
	if i < 0 {
		return nil
	}

	heading := "From the organisation's memory (project " + text.Line(links[i].Name) + ")"
	kinds := []string{record.Constraint.Name, record.Instruction.Name, "decision", record.Trap.Name, "fact"}

	return c.ws.Visit(ctx, links[i], func(org *workspace.Workspace) error {
		return org.View(ctx, func(tx *store.Tx) error {
			theirs := &composer{ws: org, tx: tx, skip: c.skip, wholeNotes: map[string]string{}}
			if err := theirs.addNewest(ctx, heading, c.longSection, kinds...); err != nil {
				return err
			}

			for _, s := range theirs.sections {
				if err := s.readAll(); err != nil { // their store closes before the layout
					return err
				}
				c.add(s)
			}
			return nil
		})
	})
}

func (c *composer) addRecent(ctx context.Context) error {
	if err := c.addNewest(ctx, "Recent decisions", c.longSection, "decision"); err != nil {
		return err
	}
	if err := c.addNewest(ctx, "Recent handoffs", shortSection, record.Handoff.Name); err != nil {
		return err
	}
	return c.addNewest(ctx, "Recent notes", shortSection, "fact", "reflection", "person")
}
