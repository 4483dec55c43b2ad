package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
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

const maxRulesShown = 50

type policyInput struct {
	Paths  []string `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	Strict bool     `json:"strict" doc:"Exit 5 if something stands in the way"`
}

// policyReport says what binds work on some paths.
type policyReport struct {
	Allowed     bool          `json:"allowed"`
	Obstacles   []obstacle    `json:"obstacles"`
	Checks      []policyCheck `json:"checks"`
	Notes       []record.Item `json:"notes"`
	Leases      []lease.Lease `json:"leases"`
	Tasks       []card        `json:"tasks"`
	OtherVendor bool          `json:"other_vendor"`
}

func (r policyReport) Print(p *term.Page) {
	if r.Allowed {
		p.Line("Nothing stands in the way of work there.")
	}
	term.Group(p, "In the way", r.Obstacles)
	term.Group(p, "Checks that a change must pass", r.Checks)
	term.Group(p, "Rules and traps", r.Notes)
	term.Group(p, "Others' leases", r.Leases)
	term.Group(p, "Others' tasks", r.Tasks)
}

type policyCheck struct{ config.Check }

func (c policyCheck) Print(p *term.Page) {
	gist := cmp.Or(c.Message, guard.Spell(c.Command), c.Expect, c.Pattern, text.Some(c.Paths, 5))
	p.Row(c.Name(), string(c.Kind), gist)
}

type obstacle struct{ fault.Finding }

func (o obstacle) Print(p *term.Page) { p.Row(o.Check, o.Path, o.Message) }

func checkPolicy(c *action.Call, tx *store.Tx, in policyInput) (policyReport, error) {
	overlaps := lease.Overlaps(c.Repo, in.Paths)

	policy, err := gate.Policy(c.Ctx, c.Workspace)
	if err != nil {
		return policyReport{}, err
	}
	checks := checksThatApply(policy, overlaps)
	findings, err := foreseeFindings(c.Ctx, c.Repo, in.Paths, overlaps, policy, checks)
	if err != nil {
		return policyReport{}, err
	}

	leases, err := lease.Leases(c.Place(), tx, func(path, holder string) bool {
		return !c.Caller.Under(holder) && overlaps(path)
	})
	if err != nil {
		return policyReport{}, err
	}
	for _, l := range leases {
		if l.Binds(c.Workspace) {
			findings = append(findings, fault.Finding{Check: "lease", Path: l.Path, Message: "is leased by " + l.Agent})
		}
	}

	tasks, err := othersTasks(newModel(c.Workspace, tx), c.Caller, overlaps)
	if err != nil {
		return policyReport{}, err
	}
	notes, err := rulesOn(c.Ctx, c.Workspace, tx, in.Paths)
	if err != nil {
		return policyReport{}, err
	}

	if in.Strict && len(findings) > 0 {
		return policyReport{}, fault.Refuse(findings).WithHint("Without strict, the reply lists all that binds there.")
	}
	obstacles := make([]obstacle, len(findings))
	for i, f := range findings {
		obstacles[i] = obstacle{Finding: f}
	}

	return policyReport{
		Allowed:     len(findings) == 0,
		Obstacles:   obstacles,
		Checks:      checks,
		Notes:       notes,
		Leases:      leases,
		Tasks:       tasks,
		OtherVendor: review.WantsOtherVendor(c.Ctx, c.Workspace),
	}, nil
}

func checksThatApply(policy []config.Check, overlaps func(path string) bool) []policyCheck {
	checks := []policyCheck{}
	for _, c := range policy {
		if check.BearsOn(c, overlaps) {
			checks = append(checks, policyCheck{Check: c})
		}
	}
	return checks
}

// foreseeFindings returns what would stop a change to some paths, whatever it writes there.
func foreseeFindings(
	ctx context.Context,
	repo git.Repo,
	patterns []string,
	overlaps func(path string) bool,
	policy []config.Check,
	applying []policyCheck,
) ([]fault.Finding, error) {
	paths, err := filesIn(ctx, repo, patterns)
	if err != nil {
		return nil, err
	}
	writes := make([]tree.Step, len(paths))
	for i, path := range paths {
		writes[i] = tree.Step{Path: path, After: tree.NewFile(nil, tree.DefaultMode)}
	}

	var guards, onOtherFiles []config.Check
	for _, c := range applying {
		switch {
		case c.Kind == config.Guard:
			guards = append(guards, c.Check)
		case check.JudgesOnlyOthers(c.Check, overlaps):
			onOtherFiles = append(onOtherFiles, c.Check)
		}
	}

	return slices.Concat(
		check.PerFile(writes, paths, policy),
		gate.FindingsAfter(ctx, repo, writes, onOtherFiles),
		guard.Untrusted(repo, guards),
	), nil
}

// filesIn returns, in order, the files that some patterns cover. A plain path that covers none is taken for a new file.
func filesIn(ctx context.Context, repo git.Repo, patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		files, err := repo.Files(ctx, glob.Stem(pattern))
		if err != nil {
			return nil, err
		}

		files = slices.DeleteFunc(files, func(file string) bool { return !glob.Covers(pattern, file) })
		if len(files) == 0 && glob.IsPlain(pattern) {
			files = []string{pattern}
		}
		paths = append(paths, files...)
	}

	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// othersTasks returns the tasks that other agents hold, and that have a path which passes overlaps.
func othersTasks(m *model, caller workspace.Caller, overlaps func(path string) bool) ([]card, error) {
	tasks, err := m.claimedTasks()
	if err != nil {
		return nil, err
	}

	cards := []card{}
	for _, task := range tasks {
		claim, _ := task.Claim()
		if !caller.Under(claim.Agent) && slices.ContainsFunc(task.List(record.Paths), overlaps) {
			cards = append(cards, cardOf(task, m.tx.Now))
		}
	}
	return cards, nil
}

// rulesOn returns the constraints, traps and instructions on some paths.
func rulesOn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, paths []string) ([]record.Item, error) {
	kinds := []string{record.Constraint.Name, record.Trap.Name, record.Instruction.Name}
	notes, err := memory.ForPaths(ctx, ws, tx, paths, maxRulesShown, kinds...)
	if err != nil {
		return nil, err
	}

	items := make([]record.Item, len(notes))
	for i, note := range notes {
		items[i] = note.Item(tx.Now)
	}
	return items, nil
}
