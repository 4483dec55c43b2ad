// Package projects lets a project reach others: those that the user has linked to
// it, and those nested in its repository. Nothing else is ever opened.
package projects

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// orgAlias stands for the organisation's memory, whatever its link is called.
const orgAlias = "org"

// file names the user's list for the caller's project. It is outside the repository, since its paths are this machine's.
func file(c *action.Call) (string, error) {
	dir, err := config.UserDir()
	return filepath.Join(dir, "links", fsx.Sum([]byte(c.ProjectID()))[:store.IDLength]+".json"), err
}

// Explicit returns the links that the user has added.
func Explicit(c *action.Call) (links []action.Link, err error) {
	name, homeless := file(c)
	data, err := os.ReadFile(name)
	if homeless != nil || fsx.Missing(err) {
		return nil, nil
	}
	if err == nil && json.Unmarshal(text.Decode(data), &links) != nil {
		err = fault.New(fault.Damaged, "%s is not a list of links", name).WithHint("Move it aside, and add them again with `belay link add`.")
	}
	return links, err
}

// All returns the explicit links, and the repository's other projects.
func All(c *action.Call) ([]action.Link, error) {
	links, err := Explicit(c)
	configs, gitErr := c.Repo.Matching(c.Ctx, config.Path)
	modules, _ := os.ReadFile(c.Repo.Path(".gitmodules")) // usually there are none
	for line := range strings.Lines(string(modules)) {
		if name, dir, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "path" {
			configs = append(configs, strings.TrimSpace(dir)+"/"+config.Path)
		}
	}
	for _, name := range append(configs, config.Path) {
		if l, ok := nested(c, path.Dir(path.Dir(name))); ok {
			links = append(links, l)
		}
	}
	return links, cmp.Or(err, gitErr)
}

// nested returns the project in a folder of the worktree, unless that is the caller's own.
func nested(c *action.Call, folder string) (action.Link, bool) {
	folder, err := fsx.Relative(folder)
	dir := c.Repo.Path(folder)
	if err != nil || !fsx.Inside(c.Repo.Root, fsx.Resolve(dir)) {
		return action.Link{}, false
	}
	settings, _ := config.LoadFrom(dir) // a faulty one names no project
	return action.Link{Name: folder, Path: dir, Project: settings.Project, Nested: true}, settings.Project != "" && settings.Project != c.ProjectID()
}

// Find returns the link that a caller means by its name, its folder or its project's id.
func Find(c *action.Call, name string) (action.Link, error) {
	means := func(l action.Link) bool {
		return strings.EqualFold(l.Name, name) || l.Project == name || l.Org && name == orgAlias || l.Path == fsx.Resolve(fsx.Absolute(c.Dir, name))
	}
	links, err := Explicit(c)
	if i := slices.IndexFunc(links, means); i >= 0 || err != nil {
		return append(links[max(i, 0):], action.Link{})[0], err
	}
	if l, ok := nested(c, name); ok {
		return l, nil
	}
	if links, err = All(c); err != nil {
		return action.Link{}, err
	}
	var names []string
	for _, l := range links {
		names = append(names, l.Name)
	}
	if links = slices.DeleteFunc(links, func(l action.Link) bool { return !means(l) && path.Base(l.Name) != name }); len(links) == 1 {
		return links[0], nil
	} else if len(links) > 1 {
		return action.Link{}, fault.New(fault.Invalid, "%s could be %s or %s", schema.Quote(name), links[0].Name, links[1].Name)
	}
	return action.Link{}, fault.New(fault.NotFound, "the project %s is not linked%s", schema.Quote(name), text.Suggest(name, names)).
		WithHint("`belay link list` shows those that are, and `belay link add FOLDER` links another.")
}
