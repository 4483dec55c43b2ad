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

func switchFile(caller workspace.Caller, repo git.Repo) string {
	return statedir.Of(repo).Switched(caller.ID)
}

// Switched returns the project that the caller has switched to, or "".
func Switched(caller workspace.Caller, repo git.Repo) string {
	name, _ := os.ReadFile(switchFile(caller, repo)) // usually there is none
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
	} else {
		p.Line("Your calls on tasks, notes and mail now go to %s. `belay project switch` brings you back.", s.Name)
	}
}

func switchTo(c *action.Call, in switchInput) (out switched, err error) {
	if c.Unready != nil {
		return out, c.Unready
	}
	if in.Name == "" || in.Name == "." || in.Name == c.ProjectID() {
		if out = (switched{workspace.Link{Name: ".", Path: c.Repo.Root, Project: c.ProjectID()}, true}); !c.DryRun {
			err = os.RemoveAll(switchFile(c.Caller, c.Repo))
		}
		return out, err
	}
	if out.Link, err = c.FindLink(c.Ctx, in.Name); err == nil {
		err = c.VisitCall(out.Link, func(*action.Call) error { return nil })
	}
	if err != nil || c.DryRun {
		return out, err
	}
	return out, fsx.Save(switchFile(c.Caller, c.Repo), []byte(out.Name))
}
