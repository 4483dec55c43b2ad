package codemap

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// difference is how the worktree differs from the map.
type difference struct {
	known      map[string]entry // all that the map has
	changed    []entry          // new or edited files, not parsed yet
	gone       []string
	unparsable map[string]int // counts, by language, the files for which this build has no parser
}

// compare looks at the size and time of every source file, and reads none.
func (x index) compare(ctx context.Context, repo git.Repo) (difference, error) {
	began := fsx.Now()
	files, err := repo.Files(ctx, ".")
	if err != nil {
		return difference{}, err
	}
	known, err := x.entries(ctx)
	if err != nil {
		return difference{}, err
	}

	diff := difference{known: known, unparsable: map[string]int{}}
	present := make(map[string]bool, len(files))
	for _, file := range files {
		language := symbols.Language(file)
		if language == "" {
			continue
		}
		info, err := os.Lstat(repo.Path(file))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !symbols.CanParse(language) {
			diff.unparsable[language]++
			continue
		}

		present[file] = true
		changedAt := fsx.Changed(info)
		stamp := fmt.Sprint(info.Size(), " ", changedAt.UnixNano())
		if known[file].stamp == stamp {
			continue
		}
		if changedAt.Equal(began) {
			// Until the clock ticks, the file could change again and keep its stamp.
			time.Sleep(10 * time.Millisecond)
		}
		diff.changed = append(diff.changed, entry{path: file, size: int(info.Size()), stamp: stamp})
	}

	for file := range known {
		if !present[file] {
			diff.gone = append(diff.gone, file)
		}
	}
	return diff, nil
}

// outdated counts the files for which the map is wrong.
func (d difference) outdated() int { return len(d.changed) + len(d.gone) }

func (d difference) warnOfUnparsable(console *workspace.Console) {
	if len(d.unparsable) == 0 {
		return
	}
	languages := slices.Sorted(maps.Keys(d.unparsable))
	console.Warn("this Belay was built without cgo, so the map lacks %s", text.Some(languages, 10))
}
