package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// An answer often lacks the question's words. So a search's best hits lend a part of their scores to their neighbours
// in a thread. Since the index holds no borrowed word, none can outlive its record.

const (
	labelTurn     = "turn"     // see turnOf
	labelThreaded = "threaded" // of a record that has a turn, so that no other need be decoded

	maxLenders = 30

	// Together these are below 1, so a record that only borrows ranks below the best that it borrows from.
	shareOfNext     = 0.5
	shareOfPrevious = 0.25
)

// turnOf returns a text that sorts a record into its thread, alike in every clone, or "" if it is in none. Private
// records and those that search cannot find are in none.
func turnOf(r *record.Record) string {
	thread := r.Get(record.Conversation)
	if r.Kind == record.Mail {
		thread = "\n" + cmp.Or(r.Get(record.Thread), r.ID) // which no other thread can be called
	}
	if thread == "" || r.Get(record.Private) != "" || !isIndexed(r) {
		return ""
	}

	const yearZero = 62_167_219_200_000_000 // microseconds before 1970
	at := r.CreatedAt().UnixMicro() + yearZero
	return fmt.Sprintf("%s%018d%010d%s", shortSum(thread), at, r.Int(record.Turn), r.ID)
}

// Borrowed returns, by their numbers, what records get from their neighbours among a ranking's best.
func (tx *Tx) Borrowed(best []Scored, kinds []string) (map[int]float64, error) {
	lenders := best
	if len(best) > maxLenders { // a tie at the cut is left out whole, or the order of arrival would decide
		cut := best[maxLenders].Score
		lenders = best[:slices.IndexFunc(best, func(s Scored) bool { return s.Score == cut })]
	}
	threaded, err := tx.threadedAmong(lenders)
	if err != nil {
		return nil, err
	}

	borrowed := map[int]float64{}
	for _, lender := range lenders {
		if !slices.Contains(threaded, lender.Num) {
			continue
		}
		if err := tx.lend(lender, kinds, borrowed); err != nil {
			return nil, err
		}
	}
	return borrowed, nil
}

func (tx *Tx) threadedAmong(hits []Scored) ([]int, error) {
	if len(hits) == 0 {
		return nil, nil
	}
	nums := make([]int, len(hits))
	for i, hit := range hits {
		nums[i] = hit.Num
	}

	list, args := In(nums)
	const query = "SELECT num FROM labels WHERE name = '" + labelThreaded + "' AND value = '' AND num IN "
	return Column[int](tx, query+list, args...)
}

// lend adds a hit's shares to the records before and after it. Each is one seek, however long the thread is.
func (tx *Tx) lend(lender Scored, kinds []string, borrowed map[int]float64) error {
	r, err := tx.Numbered(lender.Num)
	if err != nil || r == nil || r.StatusAt(tx.Now) == record.Expired {
		return err
	}
	turn := turnOf(r)
	if turn == "" {
		return nil
	}
	thread := turn[:IDLength]

	const between = "SELECT num, (SELECT kind FROM records WHERE records.num = labels.num) FROM labels " +
		"WHERE name = '" + labelTurn + "' AND value > ? AND value < ? ORDER BY value "
	for _, side := range []struct {
		from, to, order string
		share           float64
	}{
		{thread, turn, "DESC", shareOfPrevious},
		{turn, thread + "z", "ASC", shareOfNext},
	} {
		var num int
		var kind string
		err := tx.Each(between+side.order+" LIMIT 1", []any{side.from, side.to}, []any{&num, &kind}, func() error {
			if isAmong(kinds, kind) {
				borrowed[num] += side.share * lender.Score
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// isAmong reports whether a search for some kinds takes one. Without kinds, it takes all but mail.
func isAmong(kinds []string, kind string) bool {
	if len(kinds) == 0 {
		return kind != record.Mail.Name
	}
	return slices.Contains(kinds, kind)
}
