// Package projects links a project to others, and keeps stand-ins for their tasks.
package projects

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns the actions on links, project.switch and record.move.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Category: action.Setup, Tier: action.Admin, Effect: effect, Args: args, Idempotent: true}
	}
	moving := spec("record.move", action.Replaces, "Move a record to a linked project. It keeps its id.", "id", "to")
	moving.Category, moving.Tier = action.Memory, action.Standard
	switching := spec("project.switch", action.Adds, "Send your next calls on tasks, notes and mail to a linked project, or come back.", "name")
	switching.Tier, switching.Anywhere = action.Standard, true
	return []*action.Action{
		action.Define(spec("link.add", action.Adds, "Let this project reach another one on this machine.", "path", "name"), add),
		action.Define(spec("link.list", action.Reads, "List the projects that this one can reach."), list),
		action.Define(spec("link.remove", action.Replaces, "Forget a link. Neither project's records change.", "name"), remove),
		action.Define(switching, switchTo),
		action.Define(moving, move),
	}
}

type shown struct {
	workspace.Link
	Fault string `json:"fault,omitempty"`
}

func (s shown) Print(p *term.Page) {
	label := "linked"
	if s.Org {
		label = "org memory"
	} else if s.Nested {
		label = "nested"
	}
	p.Row(s.Name, label, strings.TrimSuffix(s.Path+": "+s.Fault, ": "))
}

type addInput struct {
	Path string `json:"path" is:"required line" doc:"A folder of the other project"`
	Name string `json:"name" is:"word" doc:"What to call it. Default: its folder's name"`
	Org  bool   `json:"org" doc:"It is the organisation's memory, which joins every search and brief"`
}

// Check implements action.Checker.
func (in *addInput) Check(issues *fault.Issues) {
	if strings.Contains(in.Name, ":") {
		issues.Add("name", "cannot hold a colon, which ends a project's name in NAME:ID")
	}
}

func add(c *action.Call, in addInput) (shown, error) {
	l := workspace.Link{Name: in.Path, Path: fsx.Resolve(fsx.Absolute(c.Origin.Dir, in.Path)), Org: in.Org}
	if !c.Origin.MayName(l.Path) {
		return shown{}, workspace.OutOfReach("path", in.Path)
	}
	err := c.VisitCall(l, func(other *action.Call) error {
		l.Path, l.Project = other.Repo.Path(other.Nested), other.ProjectID()
		return nil
	})
	if l.Name = cmp.Or(in.Name, filepath.Base(l.Path)); err != nil {
		return shown{}, err
	} else if l.Project == c.ProjectID() {
		return shown{}, fault.Issues{{Path: "path", Message: "is this same project; `belay sync` joins its clones"}}.Err()
	}
	return shown{Link: l}, edit(c.Ctx, c.Workspace, func(links []workspace.Link) ([]workspace.Link, error) {
		links = slices.DeleteFunc(links, func(old workspace.Link) bool { return old.Project == l.Project })
		for i, other := range links {
			if strings.EqualFold(other.Name, l.Name) {
				return nil, fault.New(fault.Conflict, "%s is linked as %s already", other.Path, other.Name).WithHint("Give this one another --name.")
			}
			if links[i].Org = other.Org && !l.Org; other.Org && l.Org {
				c.Warn("%s is no longer the organisation's memory", other.Name)
			}
		}
		return append(links, l), nil
	})
}

func list(c *action.Call, in action.Paging) (action.List[shown], error) {
	links, err := c.AllLinks(c.Ctx)
	all := make([]shown, len(links))
	for i, l := range links {
		all[i].Link = l
	}
	page := action.PageOf(all, in)
	for i, item := range page.Items {
		if err := c.VisitCall(item.Link, func(*action.Call) error { return nil }); err != nil {
			page.Items[i].Fault = err.Error()
		}
	}
	return page, err
}

type removeInput struct {
	Name string `json:"name" is:"required line" doc:"The link"`
}

type removed struct{ workspace.Link }

func (r removed) Print(p *term.Page) { p.Line("%s is no longer linked.", r.Name) }

func remove(c *action.Call, in removeInput) (removed, error) {
	l, err := c.FindLink(c.Ctx, in.Name)
	if err != nil {
		return removed{}, err
	} else if l.Nested {
		return removed{}, fault.Issues{{Path: "name", Message: schema.Quote(l.Name) + " is nested in this repository, not linked"}}.Err()
	}
	return removed{l}, edit(c.Ctx, c.Workspace, func(links []workspace.Link) ([]workspace.Link, error) {
		return slices.DeleteFunc(links, func(old workspace.Link) bool { return old == l }), nil
	})
}

func edit(ctx context.Context, ws *workspace.Workspace, change func([]workspace.Link) ([]workspace.Link, error)) error {
	name, err := workspace.LinksFile(ws.ProjectID())
	if err != nil {
		return err
	}
	if !ws.DryRun {
		unlock, err := fsx.Lock(ctx, filepath.Join(filepath.Dir(name), "lock"), fsx.For(store.LockWait))
		if errors.Is(err, fsx.ErrBusy) {
			return fault.New(fault.Locked, "another command has been changing the links for %s", store.LockWait)
		}
		if err != nil {
			return err
		}
		defer unlock()
	}
	links, err := ws.AddedLinks()
	if err == nil {
		links, err = change(links)
	}
	if err != nil || ws.DryRun {
		return err
	}
	data, _ := json.MarshalIndent(links, "", "  ") // text always encodes
	return fsx.Save(name, append(data, '\n'))
}
