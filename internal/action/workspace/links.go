package workspace

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Link is another project that this one can reach: one that the user has linked, or one nested in its repository.
// No other is ever opened.
type Link struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Project string `json:"project"`
	Org     bool   `json:"org,omitempty"`    // it is the organisation's memory
	Nested  bool   `json:"nested,omitempty"` // it is in the same repository, and needs no link
}

// OrgAlias stands for the organisation's memory, whatever its link is called.
const OrgAlias = "org"

// LinksFile names the user's list of a project's links. It is outside the repository, since its paths are this
// machine's.
func LinksFile(project string) (string, error) {
	dir, err := config.UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "links", fsx.Sum([]byte(project))[:store.IDLength]+".json"), nil
}

// AddedLinks returns the links that the user has added.
func (w *Workspace) AddedLinks() ([]Link, error) {
	name, err := LinksFile(w.ProjectID())
	if err != nil {
		return nil, nil // a user with no home folder has added none
	}

	data, err := fsx.ReadFile(name, schema.MaxText)
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var links []Link
	if err := json.Unmarshal(text.Decode(data), &links); err != nil {
		return nil, fault.New(fault.Damaged, "%s is not a list of links", name).
			WithHint("Move it aside, and add them again with `belay link add`.")
	}
	return links, nil
}

// AllLinks returns the added links, and the repository's other projects. Finding those starts git.
func (w *Workspace) AllLinks(ctx context.Context) ([]Link, error) {
	added, err := w.AddedLinks()
	if err != nil {
		return nil, err
	}

	nested, err := w.nestedLinks(ctx)
	if err != nil {
		return added, err
	}
	return append(added, nested...), nil
}

func (w *Workspace) nestedLinks(ctx context.Context) ([]Link, error) {
	configs, err := w.Repo.Matching(ctx, config.Path)
	if err != nil {
		return nil, err
	}

	modules, _ := fsx.ReadFile(w.Repo.Path(".gitmodules"), schema.MaxText) // usually there are none
	for line := range strings.Lines(string(modules)) {
		key, dir, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" {
			configs = append(configs, strings.TrimSpace(dir)+"/"+config.Path)
		}
	}
	configs = append(configs, config.Path)

	var links []Link
	for _, name := range configs {
		if l, ok := w.NestedLink(path.Dir(path.Dir(name))); ok {
			links = append(links, l)
		}
	}
	return links, nil
}

// NestedLink returns the project in a folder of the worktree, unless that is this one.
func (w *Workspace) NestedLink(folder string) (Link, bool) {
	folder, err := fsx.Relative(folder)
	if err != nil {
		return Link{}, false
	}
	dir := w.Repo.Path(folder)
	if !fsx.Inside(w.Repo.Root, fsx.Resolve(dir)) {
		return Link{}, false
	}

	settings, _ := config.LoadFrom(dir) // a faulty one names no project
	if settings.Project == "" || settings.Project == w.ProjectID() {
		return Link{}, false
	}
	return Link{Name: folder, Path: dir, Project: settings.Project, Nested: true}, true
}

// FindLink returns the link that the caller means by its name, its folder or its project's id.
func (w *Workspace) FindLink(ctx context.Context, name string) (Link, error) {
	folder := fsx.Resolve(fsx.Absolute(w.Origin.Dir, name))
	isMeant := func(l Link) bool {
		return strings.EqualFold(l.Name, name) || l.Project == name || l.Path == folder || l.Org && name == OrgAlias
	}

	// These two spare starting git.
	added, err := w.AddedLinks()
	if err != nil {
		return Link{}, err
	}
	if i := slices.IndexFunc(added, isMeant); i >= 0 {
		return added[i], nil
	}
	if l, ok := w.NestedLink(name); ok {
		return l, nil
	}

	all, err := w.AllLinks(ctx)
	if err != nil {
		return Link{}, err
	}
	var names []string
	var found []Link
	for _, l := range all {
		names = append(names, l.Name)
		if isMeant(l) || path.Base(l.Name) == name {
			found = append(found, l)
		}
	}

	switch len(found) {
	case 0:
		return Link{}, fault.New(fault.NotFound, "the project %s is not linked%s",
			schema.Quote(name), text.Suggest(name, names)).
			WithHint("`belay link list` shows those that are, and `belay link add FOLDER` links another.")
	case 1:
		return found[0], nil
	default:
		return Link{}, fault.New(fault.Invalid, "%s could be %s or %s",
			schema.Quote(name), found[0].Name, found[1].Name)
	}
}

// NameOf returns the name under which a project is linked, or else its id.
func (w *Workspace) NameOf(ctx context.Context, project string) string {
	links, _ := w.AllLinks(ctx) // the id serves too
	for _, l := range links {
		if l.Project == project {
			return l.Name
		}
	}
	return project
}

// WarnOfNested says that what the call does leaves out the repository's nested projects.
func (w *Workspace) WarnOfNested(ctx context.Context) {
	if w.Nested != "" {
		return
	}

	links, _ := w.nestedLinks(ctx) // it is only a reminder
	for _, l := range links {
		w.Warn(
			"this leaves out the nested project %s; `belay export backup FILE --project %[1]s` saves that one",
			l.Name,
		)
	}
}
