package store

import (
	"math"
	"slices"
	"sort"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// maxWords is how many different words of a text narrow a list.
const maxWords = 256

// Words finds the records of a kind that the index of search has under every word of a text. A text without words
// finds none.
type Words struct {
	tx    *Tx
	lists []*listReader
}

// Words returns the finder for a text.
func (tx *Tx) Words(text string, kind *record.Kind) (Words, error) {
	if err := tx.flushIndex(); err != nil {
		return Words{}, err
	}

	waiting, err := tx.readBacklog()
	if err != nil {
		return Words{}, err
	}

	w := Words{tx: tx}
	for _, word := range terms.Weigh(text, maxWords) {
		w.lists = append(w.lists, &listReader{
			listName: listName{term: word.Text, kind: kind.Name},
			updates:  waiting.byKind(word.Text)[kind.Name],
		})
	}
	return w, nil
}

// Latest returns the numbers of at most limit records, the latest arrival first. Each list in turn jumps back to where
// the one before it stands, so the cost follows the rarest word.
func (w Words) Latest(limit int) ([]int, error) {
	if len(w.lists) == 0 {
		return nil, nil
	}

	var nums []int
	candidate := uint32(math.MaxUint32)
	agreed := 0
	for i := 0; len(nums) < limit; i = (i + 1) % len(w.lists) {
		num, err := w.lists[i].lastUpTo(w.tx, candidate)
		if err != nil || num == 0 {
			return nums, err
		}

		if num < candidate {
			candidate, agreed = num, 0
		}
		agreed++
		if agreed == len(w.lists) {
			nums = append(nums, int(num))
			candidate, agreed = num-1, 0
		}
	}
	return nums, nil
}

// FirstOf returns the numbers of the first records of a query that have the words, at most limit of them. It tests that
// query's records in their order, and so suits words that many have.
func (w Words) FirstOf(q Query, limit int) ([]int, error) {
	var found []int
	q.Offset, q.Limit = 0, 16*limit
	for {
		page, err := w.tx.paged(q)
		if err != nil {
			return nil, err
		}
		nums, err := Column[int](w.tx, page.sql("records.num"), page.Args...)
		if err != nil {
			return nil, err
		}

		for _, num := range nums {
			isFound, err := w.areIn(uint32(num))
			if err != nil {
				return nil, err
			}
			if isFound {
				found = append(found, num)
			}
			if len(found) == limit {
				return found, nil
			}
		}

		if len(nums) < q.Limit {
			return found, nil
		}
		q.Offset += q.Limit
		q.Limit *= 4
	}
}

func (w Words) areIn(num uint32) (bool, error) {
	for _, list := range w.lists {
		last, err := list.lastUpTo(w.tx, num)
		if err != nil || last != num {
			return false, err
		}
	}
	return len(w.lists) > 0, nil
}

// listReader reads those rows of a list that it is asked about.
type listReader struct {
	listName
	updates  []posting // from the backlog
	row      postings
	from, to uint32 // the numbers for which row has the answer
}

// lastUpTo returns the highest number in the list that is not above num, or 0.
func (l *listReader) lastUpTo(tx *Tx, num uint32) (uint32, error) {
	for {
		if num < l.from || num > l.to {
			if err := l.seek(tx, num); err != nil {
				return 0, err
			}
		}

		after := sort.Search(l.row.count(), func(i int) bool { return l.row.at(i).num > num })
		if after > 0 {
			return l.row.at(after - 1).num, nil
		}
		if l.from == 0 {
			return 0, nil
		}
		num = l.from - 1 // the backlog has removed the row's first records
	}
}

func (l *listReader) seek(tx *Tx, num uint32) error {
	const query = `SELECT
		(SELECT list FROM postings WHERE term = ? AND kind = ? AND start <= ? ORDER BY start DESC LIMIT 1),
		COALESCE((SELECT start - 1 FROM postings WHERE term = ? AND kind = ? AND start > ? ORDER BY start LIMIT 1), ?)`

	var row []byte
	var to int64
	args := []any{l.term, l.kind, int64(num), l.term, l.kind, int64(num), int64(math.MaxUint32)}
	if err := tx.Scan(query, args, &row, &to); err != nil {
		return err
	}

	l.from, l.to = 0, uint32(to)
	if len(row) > 0 {
		l.from = postings(row).start()
	}
	l.row = postings(row).merged(updatesWithin(l.updates, l.from, l.to))
	return nil
}

// HasAllWords is Words for one record, which need not be in the index.
func HasAllWords(r *record.Record, text string) bool {
	var stemmer terms.Stemmer
	missing := terms.Weigh(text, maxWords)
	if len(missing) == 0 {
		return false
	}

	for _, part := range append(r.Searchable(), r.Get(record.Title)) {
		for _, word := range terms.Words(part) {
			term := stemmer.Term(word)
			missing = slices.DeleteFunc(missing, func(t terms.Term) bool { return t.Text == term })
		}
	}
	return len(missing) == 0
}
