package report

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/text"
)

func (d digest) addCommits(ctx context.Context, files filesModel) error {
	return files.eachCommitSince(ctx, d.since, func(w work) bool {
		by := timeline.Who(w.authors) + ", " + howSure(w.certainty(), w.committer())
		d.sections[newCommits] = append(d.sections[newCommits], digestEntry{id: w.id[:10], title: w.title, by: by})
		return true
	})
}

// addEdits has one entry for all of an author's steps that are equally sure, under the id of the latest.
func (d digest) addEdits(ctx context.Context, files filesModel) error {
	type tally struct {
		latest string
		steps  int
		paths  map[string]bool
	}
	var order []string
	tallies := map[string]*tally{}

	err := files.eachStepSince(ctx, d.since, func(w work) bool {
		by := timeline.Who(w.authors) + ", " + string(w.certainty())
		if tallies[by] == nil {
			tallies[by] = &tally{latest: w.id, paths: map[string]bool{}}
			order = append(order, by)
		}
		tallies[by].steps++
		for _, path := range w.paths {
			tallies[by].paths[path] = true
		}
		return true
	})

	for _, by := range order {
		t := tallies[by]
		title := fmt.Sprintf("%s in %s", text.Count(t.steps, "step"), text.Some(slices.Sorted(maps.Keys(t.paths)), 5))
		d.sections[newEdits] = append(d.sections[newEdits], digestEntry{id: t.latest, title: title, by: by})
	}
	return err
}
