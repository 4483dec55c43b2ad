package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// merger is a note with those that it has taken the place of.
type merger struct {
	record.Item
	Supersedes []record.Item `json:"supersedes"`
}

func (m merger) Print(p *term.Page) {
	m.Item.Print(p)
	for _, older := range m.Supersedes {
		p.Text("  supersedes " + text.Line(older.String()))
	}
}

func consolidate(c *action.Call, _ struct{}) (action.List[merger], error) {
	if !c.DryRun {
		if err := checkPrivilege(c.Caller, c.Config.Memory, mayConsolidate); err != nil {
			return action.List[merger]{}, err
		}
	}

	notes, err := parseLiveNotes(c.Ctx, c.Workspace, thisProject)
	if err != nil {
		return action.List[merger]{}, err
	}
	groups := cluster(notes, func(head, note parsedNote) bool {
		return canStandFor(head, note) &&
			!Stale(c.Ctx, c.Workspace, head.Record) &&
			!Stale(c.Ctx, c.Workspace, note.Record)
	})

	var mergers []merger
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		for _, group := range groups {
			merged, err := merge(tx, group[0], group[1:])
			if err != nil {
				return err
			}
			if len(merged.Supersedes) > 0 {
				mergers = append(mergers, merged)
			}
		}
		return nil
	})
	if err != nil {
		return action.List[merger]{}, err
	}
	return action.PageOf(mergers, action.Paging{Limit: store.CountCap}), nil
}

// canStandFor reports whether nothing but words would be lost if the head superseded the note.
func canStandFor(head, note parsedNote) bool {
	if !sameKindAndAudience(head, note) || head.IsWeak() || note.Get(record.Rule) != "" {
		return false
	}
	return head.Get(record.Private) == note.Get(record.Private) && head.Get(record.Expires) == note.Get(record.Expires)
}

// merge has the head supersede its repeats, and take their tags and paths. It passes over a note that has changed
// since they were compared.
func merge(tx *store.Tx, head parsedNote, repeats []parsedNote) (merger, error) {
	kept, err := tx.Load(head.ID)
	if err != nil {
		return merger{}, err
	}
	if !head.isStill(kept) {
		return merger{}, nil
	}

	d := tx.Edit(kept)
	merged := merger{Item: kept.Item(tx.Now)}
	for _, repeat := range repeats {
		note, err := tx.Load(repeat.ID)
		if err != nil {
			return merger{}, err
		}
		if !repeat.isStill(note) {
			continue
		}

		d.Add(record.Supersedes, note.ID)
		d.Add(record.Tags, note.List(record.Tags)...)
		d.Add(record.Paths, note.List(record.Paths)...)
		merged.Supersedes = append(merged.Supersedes, note.Item(tx.Now))
	}
	return merged, nil
}

// isStill reports whether the note, read again, is unchanged and active.
func (n parsedNote) isStill(reread *record.Record) bool {
	return reread.Version == n.Version && reread.Standing() == record.Active
}
