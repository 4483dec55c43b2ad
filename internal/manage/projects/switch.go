package projects

import (
	"os"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Switched returns the name of the project that the caller has switched to, or "".
func Switched(caller workspace.Caller, repo git.Repo) string {
	name, _ := os.ReadFile(statedir.Of(repo).Switched(caller.ID)) // usually there is none
	return string(name)
}

type switchInput struct {
	Name string `json:"name" is:"line" doc:"A linked or nested project. Default: back to this one"`
}

type switched struct {
	workspace.Link
	Home bool `json:"home"`
}

func (s switched) Print(p *term.Page) {
	if s.Home {
		p.Line("You work in this project.")
		return
	}
	p.Line("Your calls on tasks, notes and mail now go to %s. `belay project switch` brings you back.", s.Name)
}

func switchTo(c *action.Call, in switchInput) (switched, error) {
	if c.Unready != nil {
		return switched{}, c.Unready
	}
	file := statedir.Of(c.Repo).Switched(c.Caller.ID)

	comesBack := in.Name == "" || in.Name == "." || in.Name == c.ProjectID()
	if comesBack {
		out := switched{Link: workspace.Link{Name: ".", Path: c.Repo.Root, Project: c.ProjectID()}, Home: true}
		if c.DryRun {
			return out, nil
		}
		return out, os.RemoveAll(file)
	}

	l, err := c.FindLink(c.Ctx, in.Name)
	if err != nil {
		return switched{}, err
	}
	if err := checkOpens(c.Ctx, c.Workspace, l); err != nil {
		return switched{}, err
	}
	if c.DryRun {
		return switched{Link: l}, nil
	}
	return switched{Link: l}, fsx.Save(file, []byte(l.Name))
}
