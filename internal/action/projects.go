package action

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Link is another project that the caller's can reach.
type Link struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Project string `json:"project"`
	Org     bool   `json:"org,omitempty"`    // it is the organisation's memory
	Nested  bool   `json:"nested,omitempty"` // it is in the same repository, and needs no link
}

// Projects is the way from a call's project to others.
type Projects interface {
	// Links lists them. Finding the nested ones starts git.
	Links(c *Call, nested bool) ([]Link, error)
	// Visit runs fn as the same caller in another project, which is open only meanwhile.
	Visit(c *Call, l Link, fn func(*Call) error) error
	// Elsewhere is store.Writer.Elsewhere.
	Elsewhere(c *Call, tx *store.Tx, name string, family record.Family) (string, error)
}

// Visit runs fn in another project.
func (c *Call) Visit(l Link, fn func(*Call) error) error { return c.Projects.Visit(c, l, fn) }

// NameOf returns the name under which a project is linked, or else its id.
func (c *Call) NameOf(project string) string {
	links, _ := c.Projects.Links(c, true) // the id serves too
	if i := slices.IndexFunc(links, func(l Link) bool { return l.Project == project }); i >= 0 {
		return links[i].Name
	}
	return project
}

// WarnOfNested says that what the call does leaves out the repository's nested projects.
func (c *Call) WarnOfNested() {
	links, _ := c.Projects.Links(c, true) // it is only a reminder
	for _, l := range links {
		if l.Nested && c.Nested == "" {
			c.Warn("this leaves out the nested project %s; `belay export backup FILE --project %[1]s` saves that one", l.Name)
		}
	}
}

// ProjectID returns the id by which all clones, and other projects, know the call's project.
func (c *Call) ProjectID() string {
	if c.Store == nil {
		return c.Config.Project
	}
	return cmp.Or(c.Config.Project, c.Store.Project)
}

// Copy returns a call for other work on the caller's behalf, with warnings of its own.
func (c *Call) Copy(ctx context.Context) *Call {
	other := *c
	other.Ctx, other.Warnings, other.Request, other.Known = ctx, nil, "", nil
	return &other
}
