package setup

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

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

const workflowPath = ".github/workflows/belay.yml"

//go:embed workflow.yml
var workflow []byte

type initialised struct {
	Project   string   `json:"project,omitempty"`
	Store     string   `json:"store,omitempty"`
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

func initialise(c *action.Call, in initInput) (out initialised, err error) {
	if in.Nested {
		return nest(c)
	}
	outside := fault.Is(c.Unready, fault.NoRepository) && in.User && !in.CI
	if c.Unready != nil && !fault.Is(c.Unready, fault.NotInitialised) && !outside {
		return out, c.Unready
	}
	var p *plan
	err = alone(c.Ctx, c.Workspace, true, func() (err error) {
		p, out = &plan{c: c}, initialised{Harnesses: []string{}}
		if !outside {
			err = p.project(&out, in.CI)
		}
		if err == nil {
			err = p.harnesses(&out, in)
		}
		if err == nil {
			out.report, err = p.report("init")
		}
		return err
	}, func() error {
		if err := makeStore(c.Ctx, c.Workspace, out); err != nil { // it comes first: it remembers the project's id if a crash follows
			return err
		}
		return p.write()
	})
	return out, err
}

func makeStore(ctx context.Context, ws *workspace.Workspace, out initialised) error {
	home := ws.Home
	switch home.Project = cmp.Or(home.Project, out.Project); out.Store {
	case created:
		return home.Create(ctx)
	case moved:
		s, err := home.Open(ctx)
		if err != nil {
			return err
		}
		defer s.Close()
		went, err := home.MoveToServer(ctx, s, ws.Writer(ctx))
		if went.Private > 0 {
			ws.Warn("private records stay on this machine, out of sight until `belay migrate sqlite`")
		}
		return err
	}
	return nil
}

// nest writes a nested project's settings. Its store is made on first use.
func nest(c *action.Call) (out initialised, err error) {
	dir := fsx.Resolve(fsx.Absolute(c.Origin.Dir, "."))
	if c.Unready != nil {
		return out, c.Unready
	} else if dir == c.Repo.Root {
		return out, fault.Issues{{Path: "nested", Message: "needs a folder below the repository's root; run it there, or give -C"}}.Err()
	}
	has, err := config.LoadFrom(dir)
	if err != nil {
		return out, err
	}
	p := &plan{c: c}
	out = initialised{Project: cmp.Or(has.Project, store.NewID()), Harnesses: []string{}}
	p.edit(filepath.Join(dir, config.Path), func(f *file) ([]byte, error) {
		if has.Project != "" {
			return f.data, nil
		}
		return config.WithProject(append(f.data, '\n'), out.Project), nil
	})
	p.then("Commit that file. `--project %s` then sends a command to this project.", p.shown(dir))
	if out.report, err = p.report("init"); err != nil || c.DryRun {
		return out, err
	}
	return out, p.write()
}

func (p *plan) project(out *initialised, ci bool) error {
	repo := p.c.Repo
	has, err := config.Load(repo)
	if err != nil {
		return err
	}
	if out.Project, out.Store = cmp.Or(has.Project, store.NewID()), created; p.c.Home.IsSetUp() {
		s, err := p.c.Home.Open(p.c.Ctx)
		if err != nil {
			return err
		}
		defer s.Close()
		if out.Project, out.Store, out.onServer = s.Project, unchanged, s.Server != ""; !out.onServer && p.c.Home.URL != "" {
			out.Store = moved
		}
	}
	if out.onServer = out.onServer || p.c.Home.URL != ""; out.Store == created && has.Project != "" && !out.onServer {
		p.then("If this project syncs, `belay sync` brings its records. Until then, what you write is in this clone alone.")
	}
	p.edit(repo.Path(config.Path), func(f *file) ([]byte, error) {
		data := f.data
		// A linked worktree without the file uses the main one's, so a new file there starts from that.
		if main, ok := repo.Sibling(git.MainWorktree); ok && data == nil && ci {
			data, _ = os.ReadFile(main.Path(config.Path)) // it may have none either
		}
		if has.Project == "" {
			data = config.WithProject(data, out.Project)
			p.then("Commit %s, so that every clone is the same project.", config.Path)
		}
		if ci {
			return config.With(data, "gate", "commit_manifests", true)
		}
		return data, nil
	})
	if ci {
		p.edit(repo.Path(workflowPath), func(f *file) ([]byte, error) {
			if f.data == nil { // one that is there is the user's
				return workflow, nil
			}
			return f.data, nil
		})
		p.then("In %s, check where Belay is built from and pin its ref. Commit it with the config, and make it a required check.", workflowPath)
	}
	return nil
}

func (p *plan) harnesses(out *initialised, in initInput) error {
	chosen := named(in.Harness)
	if len(in.Harness) == 0 {
		chosen = detected(p.c.Repo)
	}
	for _, h := range chosen {
		user, err := userFiles(h)
		switch {
		case err != nil:
			return err
		case in.User:
			p.install(h, user)
			p.add(user.Hooks, h.Hooks()...)
			p.markUse(h, everywhere)
		case h.Project.Hooks == "" && len(in.Harness) == 0:
			p.then("%s has settings only in your home folder. `belay init --harness %s` edits them.", h.Title, h.Name)
			continue
		case h.Project.Hooks == "":
			p.install(h, user)
			p.add(user.Hooks, h.Hooks()...)
			p.markUse(h, p.c.Repo.CommonDir)
			fallthrough
		default:
			p.install(h, projectFiles(p.c.Repo, h))
			p.projectHooks(h, user, in.Shared)
			p.then("Commit the other files that `git status` shows, if your team uses Belay too. Each clone runs `belay init` once.")
		}
		out.Harnesses = append(out.Harnesses, h.Name)
		p.then("%s", h.Trust)
	}
	switch _, err := exec.LookPath("belay"); {
	case len(out.Harnesses) == 0:
		p.then("No harness is connected. Name yours, as in `belay init --harness claude,codex`.")
	case err != nil:
		p.c.Warn("belay is not on PATH, so no harness can start its server or its hooks")
	default:
		p.then("`belay doctor` proves that it all works.")
	}
	p.then("File work with `belay task add`. An agent begins with `belay start --next`.")
	return nil
}

// install adds all but the hooks.
func (p *plan) install(h *harness.Harness, files harness.Files) {
	p.add(files.Server, h.Server(files.Server))
	p.add(instructionFile(files), instructions)
	for _, s := range skills() {
		if files.Skills != "" {
			p.add(s.file(files.Skills))
		}
	}
}

// projectHooks keeps hooks out of commits unless they are to be shared, since
// they would start a program on the machine of everyone who clones.
func (p *plan) projectHooks(h *harness.Harness, user harness.Files, shared bool) {
	files := projectFiles(p.c.Repo, h)
	committed, rel := cmp.Or(files.SharedHooks, files.Hooks), h.Project.Hooks
	switch {
	case rel == "":
	case shared:
		if p.add(committed, h.Hooks()...); committed != files.Hooks && has(files.Hooks, h.Hooks()...) {
			p.remove(files.Hooks, h.Hooks()...)
		}
		if has(p.excludes(), exclusion(rel)) {
			p.remove(p.excludes(), exclusion(rel))
		}
	case has(committed, h.Hooks()...):
		p.add(committed, h.Hooks()...)
	case has(user.Hooks, h.Hooks()...), !p.inWorktree(fsx.Resolve(files.Hooks)) && p.inWorktree(files.Hooks), p.c.Repo.Tracks(p.c.Ctx, rel):
		if !has(user.Hooks, h.Hooks()...) {
			p.then("Git tracks %s, or it links out of the worktree, so %s's hooks went into %s. They are silent in other repositories. With --shared they go into a tracked file.", rel, h.Title, user.Hooks)
		}
		p.add(user.Hooks, h.Hooks()...)
		p.markUse(h, p.c.Repo.CommonDir)
	default:
		if p.add(files.Hooks, h.Hooks()...); len(p.c.Repo.Ignored(p.c.Ctx, []string{rel})) == 0 {
			p.add(p.excludes(), exclusion(rel))
		}
	}
}

func (p *plan) excludes() string { return filepath.Join(p.c.Repo.CommonDir, "info", "exclude") }

func exclusion(path string) settings.Part {
	return settings.Block{Begin: "# Belay's hooks are in " + path, End: "/" + path}
}

// everywhere is the user of settings that init --user wrote. Any other is a repository.
const everywhere = "user"

// uses names the folder that has a file for each user of a harness's settings in the home folder.
func uses(h *harness.Harness) string {
	dir, _ := config.UserDir() // there is a home, or userFiles has failed
	return filepath.Join(dir, "installed", h.Name)
}

func useMark(h *harness.Harness, user string) string {
	return filepath.Join(uses(h), fsx.Sum([]byte(user))[:20])
}

func (p *plan) markUse(h *harness.Harness, user string) {
	p.edit(useMark(h, user), func(f *file) ([]byte, error) {
		f.unlisted = true
		return []byte(user + "\n"), nil
	})
}
