package memory

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// ForPaths returns at most limit live notes whose paths overlap the patterns,
// the nearest first, and among those the latest, with the stale ones last. It may be limited to some kinds.
func ForPaths(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, patterns []string, limit int, kinds ...string) ([]*record.Record, error) {
	const maxQueries = 64
	patterns, err := withFormerNames(ctx, ws, tx, patterns)
	if err != nil {
		return nil, err
	}
	var exact, inside, above []store.Query
	asked := map[string]bool{}
	for _, pattern := range patterns[:min(len(patterns), maxQueries)] {
		stem := glob.Stem(pattern)
		exact = append(exact, store.Labelled(store.LabelStem, stem))
		under := store.Labels(store.LabelStem)
		if stem != "." {
			under = under.And("value > ? AND value < ?", stem+"/", stem+"0") // 0 follows /
		}
		inside = append(inside, under)
		for dir := path.Dir(stem); !asked[dir]; dir = path.Dir(dir) {
			above, asked[dir] = append(above, store.Labelled(store.LabelStem, dir)), true
		}
	}

	overlap := glob.Overlapper(os.DirFS(ws.Repo.Root))
	bears := func(named string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return overlap(p, record.FileOf(named)) })
	}
	var notes []*record.Record
	for _, q := range slices.Concat(exact, inside, above) {
		if q = tx.Current(q); len(kinds) > 0 {
			among, args := store.In(kinds)
			q = q.And("kind IN "+among, args...)
		}
		// Notes on globs may share a stem without bearing on the paths, so read on a little.
		for q.Limit = limit; q.Offset < 10*limit && len(notes) < limit; q.Offset += limit {
			found, err := tx.Records(q)
			if err != nil {
				return nil, err
			}
			for _, note := range found {
				listed := slices.ContainsFunc(notes, func(n *record.Record) bool { return n.ID == note.ID })
				if !listed && slices.ContainsFunc(note.List(record.Paths), bears) {
					notes = append(notes, note)
				}
			}
			if len(found) < limit {
				break
			}
		}
	}
	var fresh, stale []*record.Record
	for _, note := range notes[:min(len(notes), limit)] {
		if Stale(ctx, ws, note) {
			stale = append(stale, note)
		} else {
			fresh = append(fresh, note)
		}
	}
	return append(fresh, stale...), nil
}

// withFormerNames adds what the first few files were called when notes were written on them. It also drops symbols.
func withFormerNames(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, patterns []string) (all []string, err error) {
	const looked = 8
	for _, pattern := range patterns {
		all = append(all, record.FileOf(pattern))
	}
	if len(all) == 0 {
		return nil, nil
	}
	if anchored, err := store.One[bool](tx, "SELECT TRUE FROM labels WHERE name = ? LIMIT 1", store.LabelAnchor); !anchored {
		return all, err
	}
	for _, file := range all[:min(len(all), looked)] {
		if info, err := os.Lstat(ws.Repo.Path(file)); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			continue
		}
		all = append(all, former(ctx, ws, file)...)
		q := store.Labelled(store.LabelAnchor, sumOf(ctx, ws, file)) // git does not know of a plain mv
		q.Limit = looked
		notes, err := tx.Records(q)
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			for _, a := range note.Anchors() {
				if was := record.FileOf(a.Path); a.File == sumOf(ctx, ws, file) && was != file && isMissing(ws.Repo, was) && !slices.Contains(all, was) {
					all = append(all, was)
				}
			}
		}
	}
	return all, nil
}

// Behind returns the notes that explain a change to a file: those written for
// its task, which may be "", and then those on the file.
func Behind(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, file, task string) ([]record.Item, error) {
	const most = 10
	kinds, args := store.In(record.NoteKind("").Choices())
	q := store.Linking(task, record.ForTask).And("status IN ('active', 'superseded') AND kind IN "+kinds, args...)
	q.Limit = most
	items, err := tx.Items(q)
	if err != nil {
		return nil, err
	}
	notes, err := ForPaths(ctx, ws, tx, []string{file}, most)
	for _, note := range notes {
		if item := note.Item(tx.Now); len(items) < most && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items, err
}
