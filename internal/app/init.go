package app

import (
	"bytes"
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

type initInput struct {
	Harness []harness.Name `json:"harness" doc:"Also register the MCP server with these harnesses"`
	CI      bool           `json:"ci" doc:"Turn manifests on, and write a GitHub Actions workflow that verifies pull requests"`
}

const workflowPath = ".github/workflows/belay.yml"

//go:embed workflow.yml
var workflow []byte

// What init did to a file or to the store.
const (
	created   = "created"
	updated   = "updated"
	unchanged = "unchanged"
)

type initialised struct {
	Project string    `json:"project"`
	Store   string    `json:"store"`
	Files   []setting `json:"files"`
	Next    []string  `json:"next"`
}

// setting is a file that init looks after.
type setting struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	data   []byte
}

func (i initialised) Print(p *term.Page) {
	p.Line("%-9s  the store, inside .git", i.Store)
	for _, f := range i.Files {
		p.Line("%-9s  %s", f.Status, f.Path)
	}
	p.Heading("Next")
	for _, step := range i.Next {
		p.Line("- %s", step)
	}
}

func initialise(c *action.Call, in initInput) (out initialised, err error) {
	if c.Unready != nil && !fault.Is(c.Unready, fault.NotInitialised) {
		return out, c.Unready
	}
	// A first look finds any fault before anything is written, the lock included.
	if out, err = planInit(c, in); err != nil || c.DryRun {
		return out, err
	}
	unlock, err := fsx.Lock(c.Ctx, filepath.Join(c.Repo.StateDir(), "locks", "init"), fsx.For(store.LockWait))
	if unlock == nil {
		return out, cmp.Or(err, error(fault.New(fault.Locked, "another init has been running for %s", store.LockWait)))
	}
	defer unlock()
	if out, err = planInit(c, in); err != nil {
		return out, err
	}
	// The store comes first: it remembers the project's id if a crash follows.
	if out.Store == created {
		if err := store.Create(c.Ctx, c.Repo.StateDir(), out.Project); err != nil {
			return out, err
		}
	}
	for _, f := range out.Files {
		if f.Status != unchanged {
			if err := fsx.Save(c.Repo.Path(f.Path), f.data); err != nil {
				return out, err
			}
		}
	}
	return out, nil
}

func planInit(c *action.Call, in initInput) (initialised, error) {
	settings, err := config.Load(c.Repo)
	if err != nil {
		return initialised{}, err
	}
	out := initialised{Project: cmp.Or(settings.Project, store.NewID()), Store: created}
	if store.Exists(c.Repo.StateDir()) {
		s, err := store.Open(c.Ctx, c.Repo.StateDir())
		if err != nil {
			return out, err
		}
		defer s.Close()
		out.Project, out.Store = s.Project, unchanged
	}
	var issues fault.Issues
	edit := func(path string, change func([]byte) ([]byte, error)) {
		f, err := planSetting(c, path, change)
		if err != nil {
			issues.Add(path, "%v", err)
		}
		out.Files = append(out.Files, f)
	}
	edit(config.Path, func(file []byte) ([]byte, error) {
		// A linked worktree without the file uses the main one's, so a new file there starts from that.
		if main, ok := c.Repo.Sibling(git.MainWorktree); ok && file == nil && in.CI {
			file, _ = os.ReadFile(main.Path(config.Path)) // it may have none either
		}
		if settings.Project == "" {
			file = config.WithProject(file, out.Project)
			out.Next = append(out.Next, "Commit "+config.Path+", so that every clone is the same project.")
		}
		if in.CI {
			return config.WithManifests(file)
		}
		return file, nil
	})
	if in.CI {
		edit(workflowPath, func(file []byte) ([]byte, error) {
			if file == nil { // one that is there is the user's
				file = workflow
			}
			return file, nil
		})
		out.Next = append(out.Next, "In "+workflowPath+", check where Belay is built from and pin its ref. Commit it with the config, and make it a required check.")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(in.Harness))) {
		setup := name.Setup()
		if setup.File != "" {
			edit(setup.File, setup.Register)
		}
		out.Next = append(out.Next, setup.Next)
	}
	if len(in.Harness) == 0 {
		out.Next = append(out.Next, "Connect your agents, for example with `belay init --harness claude,codex`.")
	}
	out.Next = append(out.Next, "File work with `belay task add`. An agent begins with `belay start --next`.")
	if len(issues) > 0 {
		return out, issues.As(fault.Invalid).WithHint("Nothing was written. Correct the file, then run `belay init` again.")
	}
	return out, nil
}

func planSetting(c *action.Call, path string, change func([]byte) ([]byte, error)) (setting, error) {
	f := setting{Path: path, Status: updated}
	old, err := os.ReadFile(c.Repo.Path(path))
	if fsx.Missing(err) {
		f.Status = created
	} else if err != nil {
		return f, err
	}
	if f.data, err = change(slices.Clone(old)); bytes.Equal(f.data, old) {
		f.Status = unchanged
	}
	return f, err
}
