package app

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// doubtPaths warns of paths in the input that were plainly meant otherwise. One
// that names nothing is valid, so a lease on it would silently protect nothing.
func doubtPaths(c *action.Call, t schema.Type, value any) {
	switch v := value.(type) {
	case schema.Object:
		for _, m := range v {
			if f, known := t.Field(m.Name); known {
				doubtPaths(c, f.Type, m.Value)
			}
		}
	case []any:
		for _, item := range v {
			doubtPaths(c, *t.Elem, item)
		}
	case string:
		if t.Format == schema.Pattern || t.Format == schema.File {
			doubtPath(c, v)
		}
	}
}

func doubtPath(c *action.Call, given string) {
	isMissing := func(name string) bool {
		_, err := os.Lstat(c.Repo.Path(glob.Stem(name)))
		return err != nil
	}
	if words := strings.Fields(given); len(words) > 1 && isMissing(given) && !slices.ContainsFunc(words, isMissing) {
		c.Warn("%s is taken as one path; separate several with commas", schema.Quote(given))
	}
	if dir := fsx.Absolute("", c.Origin.Dir); dir != c.Repo.Root && isMissing(given) {
		here, err := filepath.Rel(c.Repo.Root, fsx.Resolve(dir))
		if near := path.Join(filepath.ToSlash(here), given); err == nil && filepath.IsLocal(here) && !isMissing(near) {
			c.Warn("paths start at the worktree's root, which has no %s; did you mean %s?", schema.Quote(given), near)
		}
	}
}
