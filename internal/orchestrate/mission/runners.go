package mission

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// newRunner returns a runner with the user's settings.
func newRunner(name runner.Name) (runner.Runner, error) {
	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	dir, _ := config.UserDir() // without one, it only remembers nothing
	return runner.New(name, user.Runners, dir), nil
}

// readiness is what a runner lacks on this machine.
type readiness struct {
	Runner runner.Name   `json:"runner"`
	Ready  bool          `json:"ready"`
	Lacks  []runner.Lack `json:"lacks"`
}

func (r readiness) Print(p *term.Page) {
	status := "not ready"
	if r.Ready {
		status = "ready"
	}

	p.Row(fmt.Sprintf("%-9s", r.Runner), status, "")
	for _, lack := range r.Lacks {
		p.Line("  It lacks %s. That prevents %s.", strings.TrimSuffix(lack.What, "."), lack.Prevents)
	}
}

func inspectRunner(ctx context.Context, ws *workspace.Workspace, name runner.Name) (readiness, error) {
	r, err := newRunner(name)
	if err != nil {
		return readiness{}, err
	}

	lacks := append([]runner.Lack{}, r.Lacks(ctx)...)
	if name == runner.Remote {
		lacks = append(lacks, remoteLacks(ctx, ws)...)
	}
	hasFatalLack := slices.ContainsFunc(lacks, func(l runner.Lack) bool { return l.Fatal })
	return readiness{Runner: name, Ready: !hasFatalLack, Lacks: lacks}, nil
}

// remoteLacks lists what the project needs before other machines can run its phases.
func remoteLacks(ctx context.Context, ws *workspace.Workspace) []runner.Lack {
	var lacks []runner.Lack
	add := func(what string) {
		lacks = append(lacks, runner.Lack{What: what, Prevents: "any run", Fatal: true})
	}

	if ws.Store.Server == "" {
		add("a store on PostgreSQL, as `belay migrate postgres` gives")
	}
	remotes, _ := ws.Repo.Remotes(ctx) // then it has none that can be used
	if !slices.Contains(remotes, ws.Config.Sync.Remote) {
		add("the git remote " + ws.Config.Sync.Remote + ", by which work travels")
	}
	return lacks
}

func checkRunner(ctx context.Context, ws *workspace.Workspace, name runner.Name) error {
	r, err := inspectRunner(ctx, ws, name)
	if err != nil {
		return err
	}

	for _, lack := range r.Lacks {
		if lack.Fatal {
			return fault.New(fault.NotFound, "the runner %s lacks %s", name, lack.What).
				WithHint("`belay mission preflight` says what each runner needs.")
		}
	}
	return nil
}

type preflightInput struct {
	Runner runner.Name `json:"runner" doc:"Only this one, and fail unless it is ready"`
}

func preflight(c *action.Call, in preflightInput) (action.List[readiness], error) {
	names := in.Runner.Choices()
	if in.Runner != "" {
		names = []string{string(in.Runner)}
	}

	out := action.List[readiness]{Total: len(names)}
	for _, name := range names {
		r, err := inspectRunner(c.Ctx, c.Workspace, runner.Name(name))
		if err != nil {
			return action.List[readiness]{}, err
		}
		out.Items = append(out.Items, r)
	}

	if in.Runner != "" && !out.Items[0].Ready {
		cause := fault.New(fault.NotFound, "the runner %s is not ready", in.Runner).WithHint("Add what it lacks.")
		return out, action.Partial{Done: out, Cause: cause}
	}
	return out, nil
}
