package setup

import (
	"cmp"
	"context"
	_ "embed"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

const workflowPath = ".github/workflows/belay.yml"

//go:embed workflow.yml
var workflow []byte

type initInput struct {
	Harness []harness.Name `json:"harness" doc:"Default: those that are found here"`
	User    bool           `json:"user" doc:"Install into your own settings, for every repository and worktree"`
	Shared  bool           `json:"shared" doc:"Put the hooks into settings that you commit"`
	CI      bool           `json:"ci" doc:"Turn manifests on, and write a GitHub Actions workflow that verifies pull requests"`
	Nested  bool           `json:"nested" doc:"Make this folder a project of its own inside the repository's, with its own tasks and notes"`
}

// Check implements action.Checker.
func (in *initInput) Check(issues *fault.Issues) {
	if in.User && in.Shared {
		issues.Add("shared", "cannot be given with user")
	}
}

type initialised struct {
	Project   string   `json:"project,omitempty"`
	Store     status   `json:"store,omitempty"`
	Harnesses []string `json:"harnesses"`
	report

	onServer bool
}

func (i initialised) Print(p *term.Page) {
	if i.onServer {
		p.Line("%-9s  the store, in PostgreSQL", i.Store)
	} else if i.Store != "" {
		p.Line("%-9s  the store, inside .git", i.Store)
	}
	i.report.Print(p)
}

func initialise(c *action.Call, in initInput) (initialised, error) {
	if c.Unready != nil && !canInitDespite(c.Unready, in) {
		return initialised{}, c.Unready
	}
	if in.Nested {
		return initNested(c.Ctx, c.Workspace)
	}

	p, out, err := planInit(c.Ctx, c.Workspace, in, config.Program{})
	if err != nil || c.DryRun {
		return out, err
	}
	if c.Repo.Root == "" {
		return out, p.write()
	}

	tests := askAboutTests(c.Workspace, p.offered) // before the lock, since a person may take long

	unlock, err := lockSettings(c.Ctx, c.Repo)
	if err != nil {
		return initialised{}, err
	}
	defer unlock()

	p, out, err = planInit(c.Ctx, c.Workspace, in, tests)
	if err != nil {
		return initialised{}, err
	}
	// The store comes first, since it remembers the project's id if a crash follows.
	if err := setUpStore(c.Ctx, c.Workspace, out); err != nil {
		return initialised{}, err
	}
	if err := statedir.Of(c.Repo).SetInitMark(); err != nil {
		return initialised{}, err
	}
	if len(tests.Command) > 0 { // first, since a guard that is not trusted would stop every change
		if err := guard.Trust(c.Repo, tests); err != nil {
			return initialised{}, err
		}
	}
	return out, p.write()
}

// canInitDespite reports whether init can do without the part of the workspace that could not be opened.
func canInitDespite(unready error, in initInput) bool {
	switch {
	case in.Nested:
		return false
	case fault.Is(unready, fault.NoRepository):
		return in.User && !in.CI
	default:
		return fault.Is(unready, fault.NotInitialised)
	}
}

// planInit works out what init will do, and writes nothing. tests is the command that a person has accepted, if any.
func planInit(
	ctx context.Context, ws *workspace.Workspace, in initInput, tests config.Program,
) (*plan, initialised, error) {
	p := newPlan(ws)
	var out initialised
	var err error

	if ws.Repo.Root != "" {
		out, err = p.setUpProject(ctx, ws.Home, in.CI, tests)
		if err != nil {
			return nil, initialised{}, err
		}
	}
	out.Harnesses, err = p.installHarnesses(ctx, in)
	if err != nil {
		return nil, initialised{}, err
	}

	out.report, err = p.report("init")
	if err != nil {
		return nil, initialised{}, err
	}
	return p, out, nil
}

// setUpProject plans the project's own files, and says what is to become of its store.
func (p *plan) setUpProject(
	ctx context.Context, home store.Home, withCI bool, tests config.Program,
) (initialised, error) {
	settings, err := config.Load(p.repo)
	if err != nil {
		return initialised{}, err
	}
	out, err := inspectStore(ctx, home, settings.Project)
	if err != nil {
		return initialised{}, err
	}

	isFreshClone := out.Store == created && settings.Project != ""
	if isFreshClone && !out.onServer {
		p.advise("If this project syncs, `belay sync` brings its records. " +
			"Until then, what you write is in this clone alone.")
	}

	needsTrust := func(program config.Program) bool { return !guard.Trusted(p.repo, program) }
	if isFreshClone && slices.ContainsFunc(settings.Programs(), needsTrust) {
		p.advise("The project's commands, such as its tests, run here once a person has run `belay trust`.")
	}

	p.keepCommittable(ctx, ".")
	p.edit(p.repo.Path(config.Path), func(f *file) ([]byte, error) {
		data := f.data
		if data == nil && p.repo.MayBeSparse() {
			p.advise("If this checkout is sparse, `git sparse-checkout add .belay` lets you edit the project's " +
				"settings, and commit there.")
		}
		if data == nil && (withCI || settings.Project == "") {
			data, err = configInUse(p.repo)
			if err != nil {
				return nil, err
			}
		}
		if settings.Project == "" {
			data = config.WithProject(data, out.Project)
			p.advise("Commit %s, so that every clone is the same project.", config.Path)
		}
		if withCI {
			return config.With(data, "gate", "commit_manifests", true)
		}
		return data, nil
	})
	p.offerTests(ctx, settings, tests)
	if withCI {
		p.addWorkflow()
	}
	return out, nil
}

// configInUse returns the file that a worktree uses while it has none, so that its own can start from it.
func configInUse(repo git.Repo) ([]byte, error) {
	committed, err := config.LeftOut(repo)
	if err != nil || committed != nil {
		return committed, err
	}

	main, ok := repo.Sibling(git.MainWorktree)
	if !ok {
		return nil, nil
	}
	data, _ := fsx.ReadFile(main.Path(config.Path), schema.MaxText) // it may have none either
	return data, nil
}

func (p *plan) addWorkflow() {
	p.edit(p.repo.Path(workflowPath), func(f *file) ([]byte, error) {
		if f.data != nil { // one that is there is the user's
			return f.data, nil
		}
		return workflow, nil
	})
	p.advise("In %s, check where Belay is built from and pin its ref. "+
		"Commit it with the config, and make it a required check.", workflowPath)
}

// inspectStore says which project the store is for, and whether it must be created or moved to a server.
func inspectStore(ctx context.Context, home store.Home, configured string) (initialised, error) {
	wantsServer := home.URL != ""
	if !home.IsSetUp() {
		return initialised{Project: cmp.Or(configured, store.NewID()), Store: created, onServer: wantsServer}, nil
	}

	s, err := home.Open(ctx)
	if err != nil {
		return initialised{}, err
	}
	defer s.Close()

	isOnServer := s.Server != ""
	if wantsServer && !isOnServer {
		return initialised{Project: s.Project, Store: moved, onServer: true}, nil
	}
	return initialised{Project: s.Project, Store: unchanged, onServer: isOnServer}, nil
}

// setUpStore does what inspectStore has found necessary.
func setUpStore(ctx context.Context, ws *workspace.Workspace, planned initialised) error {
	home := ws.Home
	home.Project = cmp.Or(home.Project, planned.Project)

	switch planned.Store {
	case created:
		return home.Create(ctx)
	case moved:
		return moveToServer(ctx, ws, home)
	default:
		return nil
	}
}

func moveToServer(ctx context.Context, ws *workspace.Workspace, home store.Home) error {
	s, err := home.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()

	result, err := home.MoveToServer(ctx, s, ws.Writer(ctx))
	if result.Private > 0 { // they may have been set aside before a later step failed
		ws.Warn("private records stay on this machine, out of sight until `belay migrate sqlite`")
	}
	return err
}

// initNested writes the config of a project in the caller's folder. Its store is made on first use.
func initNested(ctx context.Context, ws *workspace.Workspace) (initialised, error) {
	dir := fsx.Resolve(fsx.Absolute(ws.Origin.Dir, "."))
	if dir == ws.Repo.Root {
		const message = "needs a folder below the repository's root; run it there, or give -C"
		return initialised{}, fault.Issues{{Path: "nested", Message: message}}.Err()
	}
	settings, err := config.LoadFrom(dir)
	if err != nil {
		return initialised{}, err
	}
	project := cmp.Or(settings.Project, store.NewID())

	p := newPlan(ws)
	p.keepCommittable(ctx, p.shown(dir))
	p.edit(filepath.Join(dir, config.Path), func(f *file) ([]byte, error) {
		if settings.Project != "" {
			return f.data, nil
		}
		return config.WithProject(append(f.data, '\n'), project), nil
	})
	p.advise("Commit that file. `--project %s` then sends a command to this project.", p.shown(dir))

	done, err := p.apply("init", ws.DryRun)
	if err != nil {
		return initialised{}, err
	}
	return initialised{Project: project, Harnesses: []string{}, report: done}, nil
}
