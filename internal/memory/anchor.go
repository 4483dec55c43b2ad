package memory

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// An anchor is the hash of a file that a note names, a space, and its path.

// NotesAnchor returns the rule that a note remembers the files it is about,
// as they were when its text or paths were last written.
func NotesAnchor(c *action.Call) store.Rule {
	sums := map[string]string{} // an import may name one file many times
	return func(_ *store.Tx, d *record.Draft) error {
		if d.Base.Kind.Family != record.Notes || !slices.ContainsFunc([]*record.Field{record.Paths, record.Title, record.Body}, d.Touches) {
			return nil
		}
		var anchors []string
		for _, pattern := range d.List(record.Paths) {
			file := record.FileOf(pattern)
			sum, known := sums[file]
			if !known {
				var err error
				if sum, err = fsx.SumFile(c.Repo.Path(file)); err != nil {
					c.Warn("the note cannot tell when %s changes: %v", file, err)
				}
				sums[file] = sum
			}
			if sum != "" {
				anchors = append(anchors, sum+" "+file)
			}
		}
		d.Replace(record.Anchors, anchors...)
		return nil
	}
}

// Stale reports whether a file that the note is anchored to has changed,
// has gone, or cannot be read to tell.
func Stale(c *action.Call, note *record.Record) bool {
	return slices.ContainsFunc(note.List(record.Anchors), func(anchor string) bool {
		was, file, _ := strings.Cut(anchor, " ")
		if _, err := fsx.Relative(file); err != nil {
			return true
		}
		now, err := fsx.SumFile(c.Repo.Path(file))
		return err != nil || now != was
	})
}

// ForPaths returns at most limit live notes whose paths overlap the patterns,
// the nearest first, and among those the latest. It may be limited to some kinds.
func ForPaths(c *action.Call, tx *store.Tx, patterns []string, limit int, kinds ...string) ([]*record.Record, error) {
	const maxQueries = 64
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

	overlap := glob.Overlapper(os.DirFS(c.Repo.Root))
	bears := func(named string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return overlap(p, record.FileOf(named)) })
	}
	var notes []*record.Record
	for _, q := range slices.Concat(exact, inside, above) {
		if q = q.And("status = 'active'"); len(kinds) > 0 {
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
	return notes[:min(len(notes), limit)], nil
}

// Behind returns the notes that explain a change to a file: those written for
// its task, which may be "", and then those on the file.
func Behind(c *action.Call, tx *store.Tx, file, task string) ([]record.Item, error) {
	const most = 10
	kinds, args := store.In(record.NoteKind("").Choices())
	q := store.Linking(task, record.ForTask).And("status IN ('active', 'superseded') AND kind IN "+kinds, args...)
	q.Limit = most
	items, err := tx.Items(q)
	if err != nil {
		return nil, err
	}
	notes, err := ForPaths(c, tx, []string{file}, most)
	for _, note := range notes {
		if item := note.Item(tx.Now); len(items) < most && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items, err
}
