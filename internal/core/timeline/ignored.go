package timeline

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// IgnoredAmong returns the files that git ignored at their step or may ignore now, in a nested repository or around it.
func (t Timeline) IgnoredAmong(ctx context.Context, files []Change) (ignored []string) {
	inParts := map[string][]string{}
	for _, f := range files {
		if f.Ignored {
			ignored = append(ignored, f.Path)
		}
		inParts[f.Part] = append(inParts[f.Part], strings.TrimPrefix(f.Path, f.Part+"/"))
	}

	for part, paths := range inParts {
		isAllIgnored := part != "" && t.repo.MayIgnore(ctx, []string{part})[part]
		inside := git.Repo{Root: t.repo.Path(part)}.MayIgnore(ctx, paths)
		for _, path := range paths {
			if isAllIgnored || inside[path] {
				ignored = append(ignored, strings.TrimPrefix(part+"/"+path, "/"))
			}
		}
	}
	return ignored
}
