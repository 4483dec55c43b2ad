package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// parsedNote is a note with its statement.
type parsedNote struct {
	*record.Record
	statement statement
	project   string // the name of the project that has it
}

// parseLiveNotes returns a project's live notes, oldest first. It leaves out those that are too long to compare whole,
// since a repeated start proves nothing.
func parseLiveNotes(ctx context.Context, ws *workspace.Workspace, project string) ([]parsedNote, error) {
	var parsed []parsedNote
	err := ws.View(ctx, func(tx *store.Tx) error {
		notes, err := tx.Records(liveNotes(tx))
		if err != nil {
			return err
		}

		for _, note := range notes {
			title := strings.TrimRight(note.Get(record.Title), ".")
			body := strings.TrimRight(note.Get(record.Body), ". \n")
			whole := title + ". " + body + "."
			if len(whole) <= maxCompared {
				parsed = append(parsed, parsedNote{Record: note, statement: parseStatement(whole), project: project})
			}
		}
		return nil
	})
	return parsed, err
}

// cluster returns the groups of notes that repeat each other. A group's first note, its head, is the fullest. A note
// joins a group only if mayJoin agrees. The notes are sorted in place.
func cluster(notes []parsedNote, mayJoin func(head, note parsedNote) bool) [][]parsedNote {
	slices.SortStableFunc(notes, func(a, b parsedNote) int {
		return cmp.Or(len(b.statement.words)-len(a.statement.words), b.Confirmations()-a.Confirmations())
	})

	var groups [][]parsedNote
	groupsWith := map[string][]int{} // by each word of their heads
	for _, note := range notes {
		words := note.statement.words
		if len(words) == 0 {
			continue
		}

		// A head that repeats the note has all its words, so the heads with its rarest word are enough to try.
		rarest := slices.MinFunc(words, func(a, b string) int { return len(groupsWith[a]) - len(groupsWith[b]) })
		candidates := groupsWith[rarest]
		match := slices.IndexFunc(candidates, func(group int) bool {
			head := groups[group][0]
			return mayJoin(head, note) && note.statement.isRepeatedBy(head.statement)
		})
		if match >= 0 {
			group := candidates[match]
			groups[group] = append(groups[group], note)
			continue
		}

		for _, word := range distinct(words) {
			groupsWith[word] = append(groupsWith[word], len(groups))
		}
		groups = append(groups, []parsedNote{note})
	}
	return slices.DeleteFunc(groups, func(group []parsedNote) bool { return len(group) == 1 })
}

func sameKindAndAudience(a, b parsedNote) bool {
	return a.Kind == b.Kind && sameAudience(a.Record, b.Record)
}
