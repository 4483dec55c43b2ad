package app

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/review"
)

func rules(c *action.Call) []store.Rule {
	return []store.Rule{
		review.Binds, task.ClaimsBind(c), task.WordsAreKnown(c), lease.LeasesEndWithClaim(c), mail.HandoffsStand,
		memory.NotesAreReviewed(c), memory.NotesAnchor(c), projects.NoCycleAcross(c),
		brief.NoCloseOverLoss(c), lease.NotesLeases(c),
	}
}

// open opens as much as there is of the project of the repository at dir. What is missing goes in Unready.
func open(c *action.Call, dir string) {
	c.Projects, c.Store, c.Nested = linked{}, nil, ""
	if c.Repo, c.Unready = git.Find(dir); c.Unready != nil {
		return
	}
	configure(c)
	c.Home = store.Home{Dir: statedir.Of(c.Repo).Store(), URL: os.Getenv(store.URLVariable), Project: c.Config.Project}
	connect(c)
}

func configure(c *action.Call) { c.Config, c.Unready = config.Load(c.Repo) }

func connect(c *action.Call) {
	var err error
	if c.Store, err = c.Home.Open(c.Ctx); err == nil {
		c.Clone = statedir.Of(c.Repo).CloneName()
	}
	c.Unready = cmp.Or(err, c.Unready)
}

func closeStore(c *action.Call) {
	if c.Store != nil {
		_ = c.Store.Close() // what was committed is durable already
	}
}

// enter turns a call to a linked project. The caller closes the store that it had.
func enter(c *action.Call, l action.Link) {
	if open(c, l.Path); c.Repo.Root == "" {
		return
	}
	if settings, err := config.LoadFrom(l.Path); l.Path != c.Repo.Root && c.Store != nil && (settings.Project != "" || err != nil) {
		closeStore(c)
		nested, _ := filepath.Rel(c.Repo.Root, l.Path) // the repository was found above it
		c.Store, c.Nested, c.Config, c.Home = nil, filepath.ToSlash(nested), settings, c.Home.Nested(settings.Project)
		if c.Unready = cmp.Or(err, createOnce(c)); c.Unready == nil {
			connect(c)
		}
	} else if c.Store != nil {
		gate.Recover(c)
	}
	if c.Unready == nil && l.Project != "" && l.Project != c.Config.Project {
		c.Unready = c.View(func(tx *store.Tx) error {
			if isKin, err := tx.IsKin(l.Project); isKin || err != nil {
				return err
			}
			return fault.New(fault.NotFound, "%s now holds another project than the one that was linked", l.Path).WithHint("`belay link add` links it anew.")
		})
	}
	c.Rules = rules
}

// createOnce gives a nested project its store on first use, so that a fresh clone needs one init.
func createOnce(c *action.Call) error {
	if c.Home.IsSetUp() || c.Home.Project == "" {
		return nil
	}
	unlock, err := fsx.Lock(c.Ctx, statedir.Of(c.Repo).InitLock(), fsx.Forever)
	if err != nil {
		return err
	}
	defer unlock()
	if c.Home.IsSetUp() {
		return nil
	}
	return c.Home.Create(c.Ctx)
}

// turn sends a request to the project that it names, or that its caller has switched to. Files and set-up follow no switch.
func turn(c *action.Call, a *action.Action) error {
	follows := c.Project == "" && c.Repo.Root != "" && !a.Anywhere && a.Category != action.Files && a.Category != action.Setup
	if follows {
		if c.Project = projects.Switched(c); c.Project != "" {
			c.Warn("this concerns the project %s, which you have switched to; `belay project switch` brings you back", c.Project)
		}
	}
	if c.Project == "" || c.Project == c.ProjectID() || c.Repo.Root == "" {
		return nil
	}
	l, err := projects.Find(c, c.Project)
	if err != nil {
		return err
	}
	closeStore(c)
	enter(c, l)
	c.Abroad = true
	switch onFiles := a.Category == action.Files || a.Name == "start" || a.Name == "finish"; {
	case onFiles && c.Nested != "":
		return fault.New(fault.Refused, "%s concerns files, and a nested project has only records: one worktree has one set of leases", a.Name).
			WithHint("Leave out project. `belay task next --project %s` claims one of its tasks.", l.Name)
	case onFiles && c.Reach != nil && !c.Reach(c.Repo.Root):
		return action.OutOfReach("project", l.Name)
	}
	return nil
}

// linked implements action.Projects.
type linked struct{}

func (linked) Links(c *action.Call, nested bool) ([]action.Link, error) {
	if nested {
		return projects.All(c)
	}
	return projects.Explicit(c)
}

func (linked) Visit(c *action.Call, l action.Link, fn func(*action.Call) error) error {
	other := c.Copy(c.Ctx)
	enter(other, l)
	defer closeStore(other)
	if other.Unready != nil {
		e := *fault.From(other.Unready)
		e.Message = "the project " + l.Name + ": " + e.Message
		return &e
	}
	err := fn(other)
	for _, warning := range other.Warnings {
		c.Warn("in %s: %s", l.Name, warning)
	}
	return err
}

func (linked) Elsewhere(c *action.Call, tx *store.Tx, name string, family record.Family) (string, error) {
	return projects.Elsewhere(c, tx, name, family)
}
