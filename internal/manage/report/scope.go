package report

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type scopeInput struct {
	Paths  []string `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	Strict bool     `json:"strict" doc:"Exit 5 if something stands in the way"`
}

type rule struct{ config.Check }

func (r rule) Print(p *term.Page) {
	p.Row(r.Name(), string(r.Kind), cmp.Or(r.Message, guard.Spell(r.Command), r.Expect, r.Pattern, text.Some(r.Paths, 5)))
}

type obstacle struct{ fault.Finding }

func (o obstacle) Print(p *term.Page) { p.Row(o.Check, o.Path, o.Message) }

type terms struct {
	Allowed     bool          `json:"allowed"`
	Obstacles   []obstacle    `json:"obstacles"`
	Checks      []rule        `json:"checks"`
	Notes       []record.Item `json:"notes"`
	Leases      []lease.Lease `json:"leases"`
	Tasks       []card        `json:"tasks"`
	OtherVendor bool          `json:"other_vendor"`
}

func (t terms) Print(p *term.Page) {
	if t.Allowed {
		p.Line("Nothing stands in the way of work there.")
	}
	term.Group(p, "In the way", t.Obstacles)
	term.Group(p, "Checks that a change must pass", t.Checks)
	term.Group(p, "Rules and traps", t.Notes)
	term.Group(p, "Others' leases", t.Leases)
	term.Group(p, "Others' tasks", t.Tasks)
}

func checkScope(c *action.Call, tx *store.Tx, in scopeInput) (out terms, err error) {
	out = terms{Obstacles: []obstacle{}, Checks: []rule{}, Notes: []record.Item{}, Tasks: []card{}, OtherVendor: review.WantsOtherVendor(c.Ctx, c.Workspace)}
	overlaps := lease.Overlapping(c.Repo, in.Paths)
	bears := func(path string) bool { return overlaps(path, "") }
	policy, policyErr := gate.Policy(c.Ctx, c.Workspace)
	var guards []config.Check
	for _, one := range policy {
		if (one.When == "" || bears(one.When)) && (len(one.Paths) == 0 || one.When != "" || one.Kind == config.PathAllow || slices.ContainsFunc(one.Paths, bears)) {
			if out.Checks = append(out.Checks, rule{one}); one.Kind == config.Guard {
				guards = append(guards, one)
			}
		}
	}
	steps, paths, err := filesIn(c.Ctx, c.Repo, in.Paths)
	findings := slices.Concat(check.PerFile(steps, paths, policy), guard.Untrusted(c.Repo, guards))

	leases, leasesErr := lease.Leases(c.Place(), tx, func(path, holder string) bool { return !c.Caller.Under(holder) && bears(path) })
	for _, l := range leases {
		if l.Binds(c.Workspace) {
			findings = append(findings, fault.Finding{Check: "lease", Path: l.Path, Message: "is leased by " + l.Agent})
		}
	}
	tasks, tasksErr := tx.Records(tx.Held(record.Task))
	for _, task := range tasks {
		if held, _ := task.Claim(); !c.Caller.Under(held.Agent) && slices.ContainsFunc(task.List(record.Paths), bears) {
			out.Tasks = append(out.Tasks, card{task.Item(tx.Now), task.Int(record.Priority), held.Name})
		}
	}
	notes, notesErr := memory.ForPaths(c.Ctx, c.Workspace, tx, in.Paths, 50, record.Constraint.Name, record.Trap.Name, record.Instruction.Name)
	for _, note := range notes {
		out.Notes = append(out.Notes, note.Item(tx.Now))
	}
	for _, f := range findings {
		out.Obstacles = append(out.Obstacles, obstacle{f})
	}
	out.Leases, out.Allowed = leases, len(findings) == 0
	if err = cmp.Or(policyErr, err, leasesErr, tasksErr, notesErr); err == nil && in.Strict && !out.Allowed {
		err = fault.Refuse(findings).WithHint("Without strict, the reply lists all that binds there.")
	}
	return out, err
}

// filesIn returns a write of unknown content to each file in a scope. A plain path that holds none is taken for a new file.
func filesIn(ctx context.Context, repo git.Repo, patterns []string) (steps []tree.Step, paths []string, err error) {
	for _, pattern := range patterns {
		files, err := repo.Files(ctx, glob.Stem(pattern))
		if err != nil {
			return nil, nil, err
		}
		if files = slices.DeleteFunc(files, func(file string) bool { return !glob.Covers(pattern, file) }); len(files) == 0 && glob.IsPlain(pattern) {
			files = []string{pattern}
		}
		paths = append(paths, files...)
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	for _, path := range paths {
		steps = append(steps, tree.Step{Path: path, After: tree.NewFile(nil, tree.DefaultMode)})
	}
	return steps, paths, nil
}

// clash is one way in which agents are in each other's way.
type clash struct {
	Kind   string   `json:"kind"` // overlap, wait, circle or breach
	Agents []string `json:"agents"`
	Paths  []string `json:"paths"`
	Detail string   `json:"detail"`
}

func (c clash) Print(p *term.Page) { p.Row(fmt.Sprintf("%-7s", c.Kind), c.Agents[0], c.Detail) }

func conflicts(c *action.Call, tx *store.Tx, in action.Paging) (action.List[clash], error) {
	var found []clash
	waits, waitsErr := lease.Waits(c.Workspace, tx)
	for _, w := range waits {
		if circle := w.Circle(waits); circle != "" {
			found = slices.Insert(found, 0, clash{"circle", []string{w.Agent}, w.Paths, circle})
			continue
		}
		for _, l := range w.Leases {
			found = append(found, clash{"wait", []string{w.Agent, l.Agent}, w.Paths, fmt.Sprintf("waits for %s, which %s holds", l.Path, l.Agent)})
		}
	}
	leases, leasesErr := lease.Leases(c.Place(), tx, func(_, _ string) bool { return true })
	overlap := glob.Overlapper(os.DirFS(c.Repo.Root))
	for i, a := range leases {
		for _, b := range leases[i+1:] {
			if len(found) <= store.CountCap && a.Agent != b.Agent && (a.Path == b.Path || overlap(a.Path, b.Path)) {
				found = append(found, clash{"overlap", []string{a.Agent, b.Agent}, []string{a.Path, b.Path},
					fmt.Sprintf("holds %s in %s, and %s holds %s in %s", a.Path, a.Worktree, b.Agent, b.Path, b.Worktree)})
			}
		}
	}
	breaches, err := timeline.Of(c.Repo, c.Config).Breaches(c.Ctx, time.Now().Add(-24*time.Hour))
	for _, b := range breaches[:min(len(breaches), 100)] {
		writer, _ := b.By.One()
		breach := clash{"breach", []string{cmp.Or(writer.Name, "someone"), b.Lessee.Name}, []string{b.Path},
			fmt.Sprintf("wrote %s while %s leased it", b.Path, b.Lessee.Name)}
		if !slices.ContainsFunc(found, func(other clash) bool { return other.Detail == breach.Detail && other.Agents[0] == breach.Agents[0] }) {
			found = append(found, breach)
		}
	}
	list := action.PageOf(found, in)
	list.TotalCapped = len(found) > store.CountCap
	return list, cmp.Or(waitsErr, leasesErr, err)
}
