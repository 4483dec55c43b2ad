package review

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// diffsSince shows how files have changed since a reviewer read them.
func (s *submission) diffsSince(ctx context.Context, tx *store.Tx, d *differ, seen []seenFile) ([]FileDiff, error) {
	q := store.Belonging(s.task.ID, record.Review)
	q.Limit = maxRoundsShown
	rounds, err := tx.Records(q)
	if err != nil {
		return nil, err
	}
	wasJudged := map[File]bool{}
	for _, r := range rounds {
		for _, f := range RoundOf(r).Files {
			wasJudged[f] = true
		}
	}

	current := byPath(s.files)
	diffs := []FileDiff{}
	for _, f := range seen {
		if _, isPart := current[f.Path]; !isPart {
			diffs = append(diffs, FileDiff{Path: f.Path, Gap: gapNotPart})
			continue
		}

		step, isLocal, err := d.stepSince(ctx, File(f), wasJudged[File(f)])
		gap, err := d.gapIn(ctx, f.Path, step, isLocal, err)
		if err != nil {
			return nil, err
		}
		if gap != "" || step.Changes() {
			diffs = append(diffs, newFileDiff(f.Path, step, gap, patch.Renames{}))
		}
	}
	return diffs, nil
}

// stepSince leads from a version of a file to the present one. Copies are kept by their hash alone, so that version
// must be known as this file's: otherwise a caller could read any other file by its hash.
func (d *differ) stepSince(ctx context.Context, seen File, wasJudged bool) (step tree.Step, isLocal bool, err error) {
	edits, err := d.read(ctx, seen.Path)
	if err != nil {
		return tree.Step{}, false, err
	}
	step.Path = seen.Path
	step.After, err = d.tree.Observe(seen.Path)
	if err != nil || seen.SHA256 == "" {
		return step, edits.isLocal, err
	}

	hasIt := func(e edit) bool { return e.Before.SHA256 == seen.SHA256 || e.After.SHA256 == seen.SHA256 }
	if !wasJudged && !slices.ContainsFunc(edits.edits, hasIt) {
		return tree.Step{}, false, blob.ErrLost
	}
	before, found, err := d.past.Version(ctx, seen.Path, seen.SHA256)
	if err != nil {
		return tree.Step{}, false, err
	}
	if !found {
		return tree.Step{}, false, blob.ErrLost
	}

	step.Before = tree.NewFile(before.Data, seen.Mode)
	if seen.Mode == tree.GitMode(step.After.Image) {
		step.Before.Mode = step.After.Mode
	}
	return step, edits.isLocal, nil
}
