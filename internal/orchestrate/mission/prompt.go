package mission

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/brief"
)

// prompt is all that goes into what a phase's agent is told, on whichever runner or by hand.
type prompt struct {
	m      Mission
	phase  Phase
	role   role.Role
	judges bool
	skills []role.Skill
	tools  []string
	result string // its file; there is none by hand
}

const (
	quoteBudget = 12_000
	briefBudget = 12_000
	recalled    = 8
)

// Write implements dispatch.Briefing.
func (p prompt) Write(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, resultFile string) (string, error) {
	p.result = resultFile
	return p.write(ctx, ws, tx)
}

// Unpack implements dispatch.Briefing.
func (p prompt) Unpack(dir string) error {
	for _, s := range p.skills {
		if err := s.Unpack(filepath.Join(dir, skillsFolder)); err != nil {
			return err
		}
	}
	return nil
}

// write quotes what agents have said, so that it cannot pass for these instructions.
func (p prompt) write(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (string, error) {
	var b strings.Builder
	step := p.m.recipe.step(p.phase.Name)
	quote := func(heading, said string) {
		if said = strings.TrimSpace(said); said != "" {
			fmt.Fprintf(&b, "\n## %s\n> %s\n", heading, strings.ReplaceAll(text.Safe(text.Clip(said, quoteBudget)), "\n", "\n> "))
		}
	}
	fmt.Fprintf(&b, "# Mission %s, phase %s, cycle %d\n\n", record.Short(p.m.ID), step.Name, p.phase.Cycle)
	if p.role.Name != "" {
		fmt.Fprintf(&b, "You are the %s. %s\n", p.role.Name, p.role.Prompt)
	}
	b.WriteString(p.instructions(ws.Config, step))
	quote("The goal", p.m.Goal)
	quote(map[bool]string{true: "What was asked for", false: "Your task"}[p.judges], step.Task)
	before := p.m.recipe.before(step.Name)
	for _, earlier := range p.m.all(func(o Phase) bool { return !o.Redone && before[o.Name] }) {
		quote("From the phase "+earlier.Name, earlier.Answer)
	}
	for _, failed := range p.sentBack() {
		if failed.Name == step.Name && !p.judges {
			quote("Your answer in the last cycle", failed.Answer)
		}
		quote("Why the phase "+failed.Name+" failed last time", failed.Why)
	}
	if p.judges {
		quote("What its author says", p.phase.Answer)
	}
	notes, err := p.recall(tx, step)
	for _, note := range notes {
		quote(fmt.Sprintf("A %s that may bear on this: %s", note.Kind.Name, record.Short(note.ID)), note.Text())
	}
	for _, s := range p.skills {
		fmt.Fprintf(&b, "\n## Your skill %s\n%s\n\n%s\n", s, s.Description, s.Body)
		if p.result != "" {
			fmt.Fprintf(&b, "\nIts files are in %s. If you use it, say `SKILL: %s` in your answer.\n", path.Join(worktree.Exchange, skillsFolder, s.Name), s.Name)
		}
	}
	if len(p.tools) > 0 {
		fmt.Fprintf(&b, "\n## Your tools\nThe MCP server belay offers %s.\n", strings.Join(p.tools, ", "))
	}
	if p.result == "" || err != nil {
		return b.String(), err
	}
	task, err := tx.Load(p.m.Task)
	page, briefErr := brief.For(ctx, ws, tx, task, briefBudget)
	return b.String() + "\n" + page, cmp.Or(err, briefErr)
}

func (p prompt) instructions(settings config.Config, step Step) string {
	id, work := record.Short(p.m.ID), fmt.Sprintf("`git diff %.12s %.12s` shows the mission's work so far", p.phase.Start, cmp.Or(p.phase.Commit, p.phase.Base))
	switch {
	case p.judges && p.result == "":
		return fmt.Sprintf("Judge this phase. %s. Then run `belay loop judge %s pass`, or reject with a --note.\n", work, id)
	case p.judges:
		return fmt.Sprintf("Judge whether this phase has done what was asked for. %s. This folder is a copy, and whatever you change in it is thrown away.\n"+
			"End your answer with a line of its own, `VERDICT: pass` or `VERDICT: reject`, after your reasons. Or write {\"verdict\": \"pass\", \"summary\": \"why\"} to %s.\n"+
			"An answer without a verdict fails the phase.\n", work, p.result)
	case p.result == "":
		return fmt.Sprintf("Work in %s. Then run `belay loop step %s --summary TEXT`.\n%s", p.m.Worktree, id, step.DoneWhen.describe(settings))
	}
	place := "Stay in this folder and on its branch. You need not commit."
	if !p.role.IsWriter() {
		place = "This folder is a copy, and whatever you change in it is thrown away."
	}
	return fmt.Sprintf("Nobody can answer you while you work. %s Your last message is your answer, and later phases get it.\n%s"+
		"To file other work that you notice, put a line like `TASK: what to do` in your answer.\n"+
		"If you cannot finish, write {\"status\": \"blocked\", \"summary\": \"why\"} to %s.\n", place, step.DoneWhen.describe(settings), p.result)
}

func (t Test) describe(settings config.Config) string {
	var parts []string
	add := func(wanted bool, part string) {
		if wanted {
			parts = append(parts, part)
		}
	}
	add(t.isGated(), "its changes pass the gate's checks")
	add(t.hasCommand(), "`"+guard.Spell(t.command(settings))+"` "+map[bool]string{true: "fails", false: "succeeds"}[t.Fails])
	add(t.Engine == improved, fmt.Sprintf("the benchmark is %d%% below its baseline", cmp.Or(t.By, 2)))
	add(t.Judge != "", "the "+t.Judge+" passes it")
	add(t.Approval, "a person approves it")
	return "The phase is done when " + strings.Join(parts, ", and ") + ".\n"
}

// sentBack returns the failures since this phase's last cycle began.
func (p prompt) sentBack() []Phase {
	last := p.m.find(func(o Phase) bool { return o.Name == p.phase.Name && o.Cycle == p.phase.Cycle-1 })
	return p.m.all(func(o Phase) bool { return last.ID != "" && o.Number >= last.Number && o.Redone && o.Why != "" })
}

// recall searches for the goal and for each answer apart, so that a long one does not crowd out the others.
func (p prompt) recall(tx *store.Tx, step Step) (notes []*record.Record, err error) {
	var kinds []string
	for _, kind := range step.Recall {
		kinds = append(kinds, string(kind))
	}
	about := []string{p.phase.Answer, p.m.Goal}
	for _, name := range step.After {
		about = append(about, p.m.current(name).Answer)
	}
	for _, said := range about {
		if said == "" || kinds == nil {
			continue
		}
		hits, searchErr := tx.Search(said, kinds, recalled)
		for _, hit := range hits {
			if hit.StatusAt(tx.Now) == record.Active && !slices.ContainsFunc(notes, func(n *record.Record) bool { return n.ID == hit.ID }) {
				notes = append(notes, hit)
			}
		}
		err = cmp.Or(err, searchErr)
	}
	return notes, err
}
