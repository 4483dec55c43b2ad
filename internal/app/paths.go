package app

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// warnOfMistakenPaths warns of paths in the input that were plainly meant otherwise. A path that names nothing is
// valid, so a lease on it would silently protect nothing.
func warnOfMistakenPaths(ws *workspace.Workspace, t schema.Type, value any) {
	switch v := value.(type) {
	case schema.Object:
		for _, member := range v {
			if field, known := t.Field(member.Name); known {
				warnOfMistakenPaths(ws, field.Type, member.Value)
			}
		}
	case []any:
		for _, item := range v {
			warnOfMistakenPaths(ws, *t.Elem, item)
		}
	case string:
		if t.Format == schema.Pattern || t.Format == schema.File {
			doubtPath(ws, v)
		}
	}
}

func doubtPath(ws *workspace.Workspace, given string) {
	isMissing := func(name string) bool {
		_, err := os.Lstat(ws.Repo.Path(glob.Stem(name)))
		return err != nil
	}

	words := strings.Fields(given)
	if len(words) > 1 && isMissing(given) && !slices.ContainsFunc(words, isMissing) {
		ws.Warn("%s is taken as one path; separate several with commas", schema.Quote(given))
	}

	dir := fsx.Absolute("", ws.Origin.Dir)
	if dir == ws.Repo.Root || !isMissing(given) {
		return
	}
	folder, err := filepath.Rel(ws.Repo.Root, fsx.Resolve(dir))
	if err != nil || !filepath.IsLocal(folder) {
		return
	}
	near := path.Join(filepath.ToSlash(folder), given)
	if !isMissing(near) {
		ws.Warn("paths start at the worktree's root, which has no %s; did you mean %s?", schema.Quote(given), near)
	}
}
