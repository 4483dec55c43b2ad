package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const addGuardAdvice = `Add the command that runs the tests to ` + config.Path + `, as a [[check]] with ` +
	`kind = "guard". A person then approves it with ` + "`belay trust`."

type testInput struct {
	All bool `json:"all" doc:"Test the whole tree, with everyone's lines"`
}

// tested is a tree that has passed.
type tested struct {
	Head    string         `json:"head"`
	Files   []string       `json:"files"`  // whose uncommitted lines it had
	Likely  []string       `json:"likely"` // those in which some are the caller's only by a guess
	Left    []leftOut      `json:"left"`
	Checks  []check.Result `json:"checks"`
	Skipped []string       `json:"skipped"` // guards that none of the files calls for
}

// leftOut is a file with uncommitted lines that were not tested.
type leftOut struct {
	Path   string `json:"path"`
	Owners string `json:"owners"`
}

// Print implements term.Printer.
func (r tested) Print(p *term.Page) {
	if len(r.Files) == 0 {
		p.Line("Passed on HEAD, with no uncommitted lines.")
	} else {
		p.Line("Passed on HEAD with the lines in %s.", text.Some(r.Files, 10))
	}

	for _, c := range r.Checks {
		p.Field("passed", strings.TrimSpace(c.ID+" "+guard.Spell(c.Command)))
	}
	for _, name := range r.Skipped {
		p.Field("skipped", name+", which none of these files calls for")
	}
	if len(r.Likely) > 0 {
		p.Field("likely", text.Some(r.Likely, 10))
	}
	if len(r.Left) > 0 {
		p.Field("left out", describeLeft(r.Left))
	}
}

func handleTest(c *action.Call, in testInput) (tested, error) {
	return test(c.Ctx, c.Workspace, in.All)
}

// test judges the caller's lines as one change on HEAD, and records nothing.
func test(ctx context.Context, ws *workspace.Workspace, all bool) (tested, error) {
	policy, err := Policy(ctx, ws)
	if err != nil {
		return tested{}, err
	}
	v, err := lookAsCaller(ctx, ws, all)
	if err != nil {
		return tested{}, err
	}
	if e := v.share.CheckParted(); e != nil {
		return tested{}, e.WithHint("Nothing ran. `belay test --all` tests the whole tree, with their lines.")
	}

	verdict, err := v.checkOwnLines(ctx, ws, policy)
	if err != nil {
		return tested{}, err
	}
	guards, skipped := guardsToTest(policy, verdict.Guards, all)
	findings := slices.Concat(verdict.Findings, guard.Untrusted(ws.Repo, guards))
	if len(findings) > 0 {
		return tested{}, v.refuseTest(findings, "No guard has run.")
	}

	out := v.describe()
	out.Checks = verdict.Passed
	out.Skipped = skipped
	if len(guards) == 0 {
		return out, noGuard(ws, policy)
	}

	judged, err := v.forGuards(ctx)
	if err != nil {
		return tested{}, err
	}
	guarded, err := runInCopy(ctx, ws, "", judged, guards)
	if err != nil {
		return tested{}, err
	}
	if len(guarded.Findings) > 0 {
		return tested{}, v.refuseTest(guarded.Findings, "Put that right, then test again.")
	}
	out.Checks = append(out.Checks, guarded.Passed...)
	return out, nil
}

// checkOwnLines runs the checks that are data on what the view changes from HEAD.
func (v *view) checkOwnLines(
	ctx context.Context, ws *workspace.Workspace, policy []config.Check,
) (check.Verdict, error) {
	var steps []tree.Step
	for _, f := range v.share.Files {
		if manifest.IsOwn(f.Path) { // no change has Belay's own files
			continue
		}
		if max(f.Version.Size, f.Base.Size) > schema.MaxContent {
			ws.Warn("only guards judge %s, which is larger than %s", f.Path, text.Size(schema.MaxContent))
			continue
		}

		before, err := v.committed(ctx, f.File)
		if err != nil {
			return check.Verdict{}, err
		}
		after, err := v.read(ctx, f.Path)
		if err != nil {
			return check.Verdict{}, err
		}
		steps = append(steps, tree.Step{Path: f.Path, Before: before, After: after})
	}

	source := viewSource{newWorktreeSource(ctx, ws.Repo), v}
	defer source.tree.Close()
	return check.Run(ctx, newSnapshot(ws.Repo, ws.Config, steps, source), policy), nil
}

// guardsToTest picks the guards that the files call for. If that is none, it picks all, since a test must run something.
func guardsToTest(policy, calledFor []config.Check, all bool) (guards []config.Check, skipped []string) {
	skipped = []string{}
	for _, c := range policy {
		switch {
		case c.Kind != config.Guard:
		case all || len(calledFor) == 0 || slices.ContainsFunc(calledFor, c.Equal):
			guards = append(guards, c)
		default:
			skipped = append(skipped, c.Name())
		}
	}
	return guards, skipped
}

// noGuard says that no tests ran. That is a failure unless the project has checks of its own.
func noGuard(ws *workspace.Workspace, policy []config.Check) error {
	builtIn := check.Policy(config.Config{})
	if len(policy) > len(builtIn) {
		ws.Warn("only checks ran, and no tests: the project has no guard. %s", addGuardAdvice)
		return nil
	}
	return fault.New(fault.NotFound, "nothing was tested: the project has no guard").WithHint(addGuardAdvice)
}

func (v *view) refuseTest(findings []fault.Finding, advice string) error {
	if likely := v.describe().Likely; len(likely) > 0 {
		advice += fmt.Sprintf(" Some lines in %s are only likely yours.", text.Some(likely, 5))
	}
	return fault.Refuse(findings).WithHint("%s%s", advice, v.explain())
}

// describe says what the view has, and what it lacks.
func (v *view) describe() tested {
	out := tested{Head: v.pending.Head, Files: []string{}, Likely: []string{}, Left: []leftOut{}}
	for _, f := range v.share.Files {
		out.Files = append(out.Files, f.Path)
		if f.IsLikely() {
			out.Likely = append(out.Likely, f.Path)
		}
	}
	for _, f := range v.share.Left {
		takesAll := func(s tree.Step) bool { return s.Path == f.Path && s.After.SHA256 == f.Version.Sum }
		if !manifest.IsOwn(f.Path) && !f.IsNewSetUp() && !slices.ContainsFunc(v.steps, takesAll) {
			out.Left = append(out.Left, leftOut{Path: f.Path, Owners: timeline.Who(f.Owners)})
		}
	}
	return out
}

// explain returns what to add to a refusal's hint, where the view is not simply the caller's worktree.
func (v *view) explain() string {
	var said string
	if len(v.buildsOn) > 0 {
		said += fmt.Sprintf(" It was judged with the uncommitted work of %s, from which yours cannot be parted.",
			timeline.Who(v.buildsOn))
	}
	if left := v.describe().Left; len(left) > 0 {
		said += fmt.Sprintf(" Others' uncommitted lines were left out: %s. If yours need them, they must be "+
			"committed first; `belay test --all` tests with them.", describeLeft(left))
	}
	return said
}

func describeLeft(left []leftOut) string {
	described := make([]string, len(left))
	for i, f := range left {
		described[i] = fmt.Sprintf("%s (%s)", f.Path, f.Owners)
	}
	return text.Some(described, 5)
}
