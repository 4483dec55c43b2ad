package projects

import (
	"os"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

func switchFile(c *action.Call) string {
	return statedir.Of(c.Repo).Switched(c.Caller.ID)
}

// Switched returns the project that the caller has switched to, or "".
func Switched(c *action.Call) string {
	name, _ := os.ReadFile(switchFile(c)) // usually there is none
	return string(name)
}

type switchInput struct {
	Name string `json:"name" is:"line" doc:"A linked or nested project. Default: back to this one"`
}

type switched struct {
	action.Link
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
		if out = (switched{action.Link{Name: ".", Path: c.Repo.Root, Project: c.ProjectID()}, true}); !c.DryRun {
			err = os.RemoveAll(switchFile(c))
		}
		return out, err
	}
	if out.Link, err = Find(c, in.Name); err == nil {
		err = c.Visit(out.Link, func(*action.Call) error { return nil })
	}
	if err != nil || c.DryRun {
		return out, err
	}
	return out, fsx.Save(switchFile(c), []byte(out.Name))
}
