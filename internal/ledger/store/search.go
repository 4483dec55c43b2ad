package store

import (
	"cmp"
	"math"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// BM25's usual constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// Hit is a record that a search found.
type Hit struct {
	*record.Record
	Score float64
}

// Search ranks by BM25 the records that hold any of the terms, and returns
// one page of them and their number. Without kinds it takes all. Among equals
// the later arrival comes first.
func (tx *Tx) Search(terms, kinds []string, limit, offset int) (hits []Hit, total int, err error) {
	scores, err := tx.score(terms, kinds)
	if err != nil {
		return nil, 0, err
	}
	type ranked struct {
		num   int
		score float32
	}
	// Gather candidates, and trim them to the best whenever they pile up.
	var (
		best  []ranked
		floor float32
	)
	keep := limit + offset
	trim := func() {
		slices.SortFunc(best, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.score, a.score), b.num-a.num) })
		if len(best) >= keep {
			best, floor = best[:keep], best[keep-1].score
		}
	}
	for num, score := range slices.Backward(scores) {
		total += flag(score > 0)
		if score > floor {
			if best = append(best, ranked{num, score}); len(best) > 4*keep {
				trim()
			}
		}
	}
	trim()
	for _, r := range best[min(offset, len(best)):] {
		found, err := tx.Records(Query{Where: "num = ?", Args: []any{r.num}})
		if err != nil {
			return nil, 0, err
		}
		for _, record := range found {
			hits = append(hits, Hit{Record: record, Score: float64(r.score)})
		}
	}
	return hits, total, nil
}

// score returns each record's score, by its number.
func (tx *Tx) score(terms, kinds []string) ([]float32, error) {
	if err := tx.index.flush(tx); err != nil {
		return nil, err
	}
	var documents, words, last int
	err := tx.Each("SELECT documents, words, (SELECT COALESCE(MAX(num), 0) FROM records) FROM project",
		nil, []any{&documents, &words, &last}, func() error { return nil })
	if err != nil || words == 0 {
		return nil, err
	}
	var damping [256]float32
	for packed := range damping {
		relative := unpackLength(byte(packed)) * float64(documents) / float64(words)
		damping[packed] = float32(saturation * (1 - lengthWeight + lengthWeight*relative))
	}

	scores := make([]float32, last+1)
	for _, term := range terms {
		var (
			lists     [][]byte
			list      []byte
			kind      string
			frequency float64
		)
		err := tx.Each("SELECT kind, list FROM postings WHERE term = ?", []any{term}, []any{&kind, &list}, func() error {
			if frequency += float64(len(list) / postingSize); len(kinds) == 0 || slices.Contains(kinds, kind) {
				lists = append(lists, list)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		rarity := float32(math.Log1p((float64(documents) - frequency + 0.5) / (frequency + 0.5)))
		for _, list := range lists {
			for ; len(list) >= postingSize; list = list[postingSize:] {
				if p := postingAt(list); int(p.num) <= last {
					scores[p.num] += rarity * float32(p.weight) * (saturation + 1) / (float32(p.weight) + damping[p.length])
				}
			}
		}
	}
	return scores, nil
}
