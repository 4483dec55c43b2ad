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

const (
	maxPatterns       = 64      // that are looked up one by one
	maxFilesTraced    = 8       // whose former names are looked for
	maxTracedSize     = 1 << 20 // of such a file
	maxNotesOnContent = 8       // that are read to find the former names of one file
	maxNotesBehind    = 10
)

// ForPaths returns at most limit live notes whose paths overlap the patterns. The nearest come first, and among those
// the latest, but the stale ones come last. If kinds are given, it returns only notes of those.
func ForPaths(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, patterns []string, limit int, kinds ...string,
) ([]*record.Record, error) {
	patterns, err := withFormerNames(ctx, ws, tx, patterns)
	if err != nil {
		return nil, err
	}

	overlap := glob.Overlapper(os.DirFS(ws.Repo.Root))
	overlapsAny := func(notePath string) bool {
		file := record.FileOf(notePath)
		return slices.ContainsFunc(patterns, func(pattern string) bool { return overlap(pattern, file) })
	}

	var notes []*record.Record
	for _, q := range nearestFirst(patterns) {
		q = tx.Current(q)
		if len(kinds) > 0 {
			q = ofKinds(q, kinds)
		}
		notes, err = appendNotes(notes, tx, q, limit, overlapsAny)
		if err != nil {
			return nil, err
		}
	}
	return staleLast(ctx, ws, firstN(notes, limit)), nil
}

// nearestFirst returns queries for the notes on the patterns themselves, then on what is inside them, and then on the
// folders above them.
func nearestFirst(patterns []string) []store.Query {
	if len(patterns) > maxPatterns { // one pass over all notes with paths then costs less
		return append(nearestFirst(patterns[:maxPatterns]), notesInside("."))
	}

	var exact, inside, above []store.Query
	seen := map[string]bool{}
	for _, pattern := range patterns {
		stem := glob.Stem(pattern)
		exact = append(exact, notesOn(stem))
		inside = append(inside, notesInside(stem))

		for dir := path.Dir(stem); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			above = append(above, notesOn(dir))
		}
	}
	return slices.Concat(exact, inside, above)
}

// appendNotes adds the query's notes that have a wanted path, until there are limit. A note on a glob can have the
// right stem without being wanted.
func appendNotes(
	notes []*record.Record, tx *store.Tx, q store.Query, limit int, isWanted func(path string) bool,
) ([]*record.Record, error) {
	_, err := tx.RecordsWhere(q, limit-len(notes), func(note *record.Record) bool {
		isAdded := !containsRecord(notes, note.ID) && slices.ContainsFunc(note.List(record.Paths), isWanted)
		if isAdded { // at once, since a query gives a note once for each of its paths
			notes = append(notes, note)
		}
		return isAdded
	})
	return notes, err
}

func staleLast(ctx context.Context, ws *workspace.Workspace, notes []*record.Record) []*record.Record {
	var fresh, stale []*record.Record
	for _, note := range notes {
		if Stale(ctx, ws, note) {
			stale = append(stale, note)
		} else {
			fresh = append(fresh, note)
		}
	}
	return append(fresh, stale...)
}

// withFormerNames returns the patterns without their symbols, followed by what the first few files were called when
// notes were written on them.
func withFormerNames(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	names := make([]string, len(patterns))
	for i, pattern := range patterns {
		names[i] = record.FileOf(pattern)
	}

	anchored, err := hasAnchors(tx)
	if err != nil {
		return nil, err
	}
	if !anchored {
		return names, nil
	}

	for _, file := range firstN(names, maxFilesTraced) {
		info, err := os.Lstat(ws.Repo.Path(file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxTracedSize {
			continue
		}
		names = append(names, formerNames(ws.Repo, renames(ctx, ws), file)...)

		// Git does not know of a plain mv, but the content does.
		anchoredAs, err := filesAnchoredWith(tx, hashPath(ctx, ws, file).sum)
		if err != nil {
			return nil, err
		}
		for _, name := range anchoredAs {
			if !slices.Contains(names, name) && isMissing(ws.Repo, name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// filesAnchoredWith returns the files that had this hash when the latest notes on them were written.
func filesAnchoredWith(tx *store.Tx, sum string) ([]string, error) {
	q := store.Labelled(store.LabelAnchor, sum)
	q.Limit = maxNotesOnContent
	notes, err := tx.Records(q)
	if err != nil {
		return nil, err
	}

	var files []string
	for _, note := range notes {
		for _, anchor := range note.Anchors() {
			if anchor.File == sum {
				files = append(files, record.FileOf(anchor.Path))
			}
		}
	}
	return files, nil
}

// NotesBehindChange returns the notes that explain a change to a file: those written for its task, which may be "", and
// then those on the file.
func NotesBehindChange(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	file, task string,
) ([]record.Item, error) {
	q := notesOfTask(task)
	q.Limit = maxNotesBehind
	items, err := tx.Items(q)
	if err != nil {
		return nil, err
	}

	onFile, err := ForPaths(ctx, ws, tx, []string{file}, maxNotesBehind)
	if err != nil {
		return nil, err
	}
	for _, note := range onFile {
		item := note.Item(tx.Now)
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return firstN(items, maxNotesBehind), nil
}
