package mission

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/session/brief"
)

const (
	quoteBudget = 12_000 // bytes, for each quotation
	briefBudget = 12_000 // bytes, for what the project knows about the task
	maxRecalled = 8      // notes, for each search

	// skillsFolder holds a worker's skills, beside its brief.
	skillsFolder = "skills"
)

// briefing is all that goes into what a phase's agent is told, in whichever runner or by hand. It implements
// dispatch.Briefing.
type briefing struct {
	mission Mission
	phase   Phase
	step    Step
	judges  bool
	role    role.Role // the zero Role for a plain command
	skills  []role.Skill
	tools   []string
}

// newBriefing returns the briefing for whoever does a phase, or judges it. It has no tools yet.
func newBriefing(tx *store.Tx, m Mission, p Phase, judges bool) (briefing, error) {
	s := m.stepOf(p)
	name := s.Role
	if judges {
		name = s.DoneWhen.Judge
	}
	part := m.terms.Roles[name]
	part.Name = name // even if a purge has erased the terms

	library, err := role.Skills(tx)
	if err != nil {
		return briefing{}, err
	}
	skills, err := library.Of(part)
	if err != nil {
		return briefing{}, err
	}
	return briefing{mission: m, phase: p, step: s, judges: judges, role: part, skills: skills}, nil
}

// Unpack implements dispatch.Briefing.
func (b briefing) Unpack(dir string) error {
	for _, s := range b.skills {
		if err := s.Unpack(filepath.Join(dir, skillsFolder)); err != nil {
			return err
		}
	}
	return nil
}

// Write implements dispatch.Briefing. A phase that is done by hand has no result file.
func (b briefing) Write(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, resultFile string) (string, error) {
	isByHand := resultFile == ""

	var page strings.Builder
	fmt.Fprintf(&page, "# Mission %s, phase %s, cycle %d\n\n", record.Short(b.mission.ID), b.step.Name, b.phase.Cycle)
	if b.role.Name != "" {
		fmt.Fprintf(&page, "You are the %s. %s\n", b.role.Name, b.role.Prompt)
	}
	if isByHand {
		page.WriteString(b.instructionsByHand(ws.Config))
	} else {
		page.WriteString(b.instructionsForWorker(ws.Config, resultFile))
	}
	b.writeStory(&page)

	notes, err := b.recall(tx)
	if err != nil {
		return "", err
	}
	for _, note := range notes {
		heading := fmt.Sprintf("A %s that may bear on this: %s", note.Kind.Name, record.Short(note.ID))
		page.WriteString(quote(heading, note.Text()))
	}

	b.writeSkillsAndTools(&page, isByHand)
	if isByHand {
		return page.String(), nil
	}

	t, err := tx.Load(b.mission.Task)
	if err != nil {
		return "", err
	}
	background, err := brief.For(ctx, ws, tx, t, briefBudget)
	if err != nil {
		return "", err
	}
	return page.String() + "\n" + background, nil
}

func quote(heading, said string) string { return worker.Quote(heading, said, quoteBudget) }

// writeStory quotes what was asked for, and what has come of it so far.
func (b briefing) writeStory(page *strings.Builder) {
	page.WriteString(quote("The goal", b.mission.Goal))
	if b.judges {
		page.WriteString(quote("What was asked for", b.step.Task))
	} else {
		page.WriteString(quote("Your task", b.step.Task))
	}

	before := b.mission.recipe.before(b.step.Name)
	for _, p := range b.mission.Phases {
		if !p.Redone && before[p.Name] {
			page.WriteString(quote("From the phase "+p.Name, p.Answer))
		}
	}

	for _, failed := range b.failuresSinceLastCycle() {
		if failed.Name == b.step.Name && !b.judges {
			page.WriteString(quote("Your answer in the last cycle", failed.Answer))
		}
		page.WriteString(quote("Why the phase "+failed.Name+" failed last time", failed.Why))
	}

	if b.judges {
		page.WriteString(quote("What its author says", b.phase.Answer))
	}
}

func (b briefing) failuresSinceLastCycle() []Phase {
	last, found := b.mission.find(func(p Phase) bool { return p.Name == b.phase.Name && p.Cycle == b.phase.Cycle-1 })
	if !found {
		return nil
	}

	var failures []Phase
	for _, p := range b.mission.Phases {
		if p.Number >= last.Number && p.Redone && p.Why != "" {
			failures = append(failures, p)
		}
	}
	return failures
}

// recall searches for the goal and for each answer apart, so that a long one does not crowd out the others.
func (b briefing) recall(tx *store.Tx) ([]*record.Record, error) {
	var kinds []string
	for _, kind := range b.step.Recall {
		kinds = append(kinds, string(kind))
	}
	if len(kinds) == 0 {
		return nil, nil
	}

	topics := []string{b.phase.Answer, b.mission.Goal}
	for _, name := range b.step.After {
		topics = append(topics, b.mission.current(name).Answer)
	}

	var notes []*record.Record
	seen := map[string]bool{}
	for _, topic := range topics {
		if topic == "" {
			continue
		}

		hits, err := tx.SearchWhere(topic, kinds, maxRecalled, func(note *record.Record) bool {
			return note.StatusAt(tx.Now) == record.Active
		})
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			if !seen[hit.ID] {
				seen[hit.ID] = true
				notes = append(notes, hit)
			}
		}
	}
	return notes, nil
}

func (b briefing) writeSkillsAndTools(page *strings.Builder, isByHand bool) {
	for _, s := range b.skills {
		fmt.Fprintf(page, "\n## Your skill %s\n%s\n\n%s\n", s, s.Description, s.Body)
		if !isByHand {
			folder := path.Join(worktree.Exchange, skillsFolder, s.Name)
			fmt.Fprintf(page, "\nIts files are in %s. If you use it, say `SKILL: %s` in your answer.\n", folder, s.Name)
		}
	}

	if len(b.tools) > 0 {
		fmt.Fprintf(page, "\n## Your tools\nThe MCP server belay offers %s.\n", strings.Join(b.tools, ", "))
	}
}
