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

type shownLink struct {
	workspace.Link
	Fault string `json:"fault,omitempty"` // why its project cannot be opened
}

func (l shownLink) Print(p *term.Page) {
	label := "linked"
	switch {
	case l.Org:
		label = "org memory"
	case l.Nested:
		label = "nested"
	}

	about := l.Path
	if l.Fault != "" {
		about += ": " + l.Fault
	}
	p.Row(l.Name, label, about)
}

type addLinkInput struct {
	Path string `json:"path" is:"required line" doc:"A folder of the other project"`
	Name string `json:"name" is:"word" doc:"What to call it. Default: its folder's name"`
	Org  bool   `json:"org" doc:"It is the organisation's memory, which joins every search and brief"`
}

// Check implements action.Checker.
func (in *addLinkInput) Check(issues *fault.Issues) {
	if strings.Contains(in.Name, ":") {
		issues.Add("name", "cannot hold a colon, which ends a project's name in NAME:ID")
	}
}

func addLink(c *action.Call, in addLinkInput) (shownLink, error) {
	added, err := linkTo(c.Ctx, c.Workspace, in.Path)
	if err != nil {
		return shownLink{}, err
	}
	if added.Project == c.ProjectID() {
		issues := fault.Issues{{Path: "path", Message: "is this same project; `belay sync` joins its clones"}}
		return shownLink{}, issues.Err()
	}
	added.Name = cmp.Or(in.Name, filepath.Base(added.Path))
	added.Org = in.Org

	err = editLinks(c.Ctx, c.Workspace, func(links []workspace.Link) ([]workspace.Link, error) {
		return withLink(c.Console, links, added)
	})
	return shownLink{Link: added}, err
}

// linkTo opens the project that a folder belongs to, and returns a link with that project's own folder and id.
func linkTo(ctx context.Context, ws *workspace.Workspace, path string) (workspace.Link, error) {
	folder := fsx.Resolve(fsx.Absolute(ws.Origin.Dir, path))
	if !ws.Origin.MayName(folder) {
		return workspace.Link{}, workspace.OutOfReach("path", path)
	}

	var found workspace.Link
	err := ws.Visit(ctx, workspace.Link{Name: path, Path: folder}, func(there *workspace.Workspace) error {
		found = workspace.Link{Path: there.Repo.Path(there.Nested), Project: there.ProjectID()}
		return nil
	})
	return found, err
}

// withLink adds a link in place of any earlier one to its project. Only one link can be the organisation's memory.
func withLink(console *workspace.Console, links []workspace.Link, added workspace.Link) ([]workspace.Link, error) {
	var kept []workspace.Link
	for _, l := range links {
		if l.Project == added.Project {
			continue
		}
		if strings.EqualFold(l.Name, added.Name) {
			return nil, fault.New(fault.Conflict, "%s is linked as %s already", l.Path, l.Name).
				WithHint("Give this one another --name.")
		}

		if l.Org && added.Org {
			l.Org = false
			console.Warn("%s is no longer the organisation's memory", l.Name)
		}
		kept = append(kept, l)
	}
	return append(kept, added), nil
}

func listLinks(c *action.Call, in action.Paging) (action.List[shownLink], error) {
	links, err := c.AllLinks(c.Ctx)
	if err != nil {
		return action.List[shownLink]{}, err
	}
	all := make([]shownLink, len(links))
	for i, l := range links {
		all[i] = shownLink{Link: l}
	}

	page := action.PageOf(all, in)
	for i, item := range page.Items {
		if err := checkOpens(c.Ctx, c.Workspace, item.Link); err != nil {
			page.Items[i].Fault = err.Error()
		}
	}
	return page, nil
}

// checkOpens returns why a linked project cannot be opened, if it cannot.
func checkOpens(ctx context.Context, ws *workspace.Workspace, l workspace.Link) error {
	return ws.Visit(ctx, l, func(*workspace.Workspace) error { return nil })
}

type removeLinkInput struct {
	Name string `json:"name" is:"required line" doc:"The link"`
}

type removedLink struct{ workspace.Link }

func (l removedLink) Print(p *term.Page) { p.Line("%s is no longer linked.", l.Name) }

func removeLink(c *action.Call, in removeLinkInput) (removedLink, error) {
	removed, err := c.FindLink(c.Ctx, in.Name)
	if err != nil {
		return removedLink{}, err
	}
	if removed.Nested {
		why := schema.Quote(removed.Name) + " is nested in this repository, not linked"
		return removedLink{}, fault.Issues{{Path: "name", Message: why}}.Err()
	}

	err = editLinks(c.Ctx, c.Workspace, func(links []workspace.Link) ([]workspace.Link, error) {
		return slices.DeleteFunc(links, func(l workspace.Link) bool { return l == removed }), nil
	})
	return removedLink{Link: removed}, err
}

// editLinks rewrites the user's list of the project's links, under a lock. A dry run only tries the edit.
func editLinks(
	ctx context.Context, ws *workspace.Workspace, edit func([]workspace.Link) ([]workspace.Link, error),
) error {
	name, err := workspace.LinksFile(ws.ProjectID())
	if err != nil {
		return err
	}
	if !ws.DryRun {
		unlock, err := lockLinks(ctx, filepath.Dir(name))
		if err != nil {
			return err
		}
		defer unlock()
	}

	links, err := ws.AddedLinks()
	if err != nil {
		return err
	}
	links, err = edit(links)
	if err != nil {
		return err
	}
	if ws.DryRun {
		return nil
	}

	data, err := json.MarshalIndent(links, "", "  ")
	if err != nil {
		return err
	}
	return fsx.Save(name, append(data, '\n'))
}

// lockLinks takes the lock on the folder with the user's lists of links.
func lockLinks(ctx context.Context, folder string) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, filepath.Join(folder, "lock"), fsx.For(store.LockWait))
	if errors.Is(err, fsx.ErrBusy) {
		return nil, fault.New(fault.Locked, "another command has been changing the links for %s", store.LockWait)
	}
	return unlock, err
}
