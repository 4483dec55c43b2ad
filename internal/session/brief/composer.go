package brief

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// How many entries a section has at most.
const (
	bytesPerEntry = 750 // a long section fetches one entry for each so many bytes of the budget
	maxEntries    = 200 // whatever the budget
	shortSection  = 5   // one that only points to where there is more
)

// composer gathers the sections of one brief. Each record appears once, in the first section that has it.
type composer struct {
	ws          *workspace.Workspace
	tx          *store.Tx
	longSection int // the most entries in a section
	sections    []section
	skip        map[string]bool   // the ids of the records that are in the brief already, or must stay out of it
	wholeNotes  map[string]string // by id, the entries that would say all of their notes
}

func newComposer(ws *workspace.Workspace, tx *store.Tx, budget int) *composer {
	return &composer{
		ws:          ws,
		tx:          tx,
		longSection: min(max(budget/bytesPerEntry, shortSection), maxEntries),
		skip:        map[string]bool{},
		wholeNotes:  map[string]string{},
	}
}

// add adds a section, unless it is empty.
func (c *composer) add(s section) {
	if len(s.entries) > 0 {
		c.sections = append(c.sections, s)
	}
}

// addRecords adds a section of the first records among ids. Given more ids than most, the brief says that it was cut.
// A record is decoded only if the layout comes to it.
func (c *composer) addRecords(ctx context.Context, heading string, most int, ids []string) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return c.skip[id] })
	s := section{heading: heading, hasMore: len(ids) > most}
	if s.hasMore {
		ids = ids[:most]
	}

	load := c.tx.Loader(ids)
	for _, id := range ids {
		if c.skip[id] {
			continue
		}
		c.skip[id] = true

		s.entries = append(s.entries, func() (entry, error) {
			r, err := load(id)
			if err != nil || r == nil {
				return entry{}, err
			}
			e := entryOf(ctx, c.ws, r, c.tx.Now)
			isShort := max(len(r.Get(record.Title)), len(r.Get(record.Body))) <= maxText
			if isShort && r.Kind.Family == record.Notes {
				c.wholeNotes[id] = e.full()
			}
			return e, nil
		})
	}
	c.add(s)
}

// toFetch returns how many records fill a section and show that there are more, even if some are skipped.
func (c *composer) toFetch(most int) int { return most + 1 + len(c.skip) }

// firstIDs returns enough of what a query selects to fill a section and show that there is more.
func (c *composer) firstIDs(q store.Query, most int) ([]string, error) {
	q.Limit = c.toFetch(most)
	return c.tx.IDsWhere(q, most+1, func(id string) bool { return !c.skip[id] })
}

// addQuery adds a section of the first records that a query selects.
func (c *composer) addQuery(ctx context.Context, heading string, most int, q store.Query) error {
	ids, err := c.firstIDs(q, most)
	if err != nil {
		return err
	}

	c.addRecords(ctx, heading, most, ids)
	return nil
}

// addNewest adds a section of the latest current records of some kinds, which take turns.
func (c *composer) addNewest(ctx context.Context, heading string, most int, kinds ...string) error {
	idsByKind := make([][]string, len(kinds))
	for i, kind := range kinds {
		ids, err := c.firstIDs(newestOfKind(c.tx, kind), most)
		if err != nil {
			return err
		}
		idsByKind[i] = ids
	}

	c.addRecords(ctx, heading, most, interleave(idsByKind))
	return nil
}

// interleave returns the first of each list, then the second of each, and so on.
func interleave(lists [][]string) []string {
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}

	var mixed []string
	for turn := range longest {
		for _, list := range lists {
			if turn < len(list) {
				mixed = append(mixed, list[turn])
			}
		}
	}
	return mixed
}

func idsOf(records []*record.Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids
}
