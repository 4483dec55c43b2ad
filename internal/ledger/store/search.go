package store

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// BM25's usual constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// In a large store, a query reads its rarest terms first, and passes over those that would take it past so many rows.
const (
	largeStore = 20_000 // documents
	rowBudget  = 800
)

// Scored is a record's number, and how well it fits.
type Scored struct {
	Num   int
	Score float64
}

// Ranking is the best records for a query. Among equals, the later arrival comes first.
type Ranking struct {
	Top   []Scored
	Total int
	Terms []Weighed

	damping [256]float32
}

// Weighed is what a term counts for.
type Weighed struct {
	terms.Term
	Rarity  float64
	Records int  // that have it
	Skipped bool // as too common

	lists [][]byte
}

func (r *Ranking) part(t *Weighed, p posting) float32 {
	return float32(t.Rarity*t.Weight) * float32(p.weight) * (saturation + 1) / (float32(p.weight) + r.damping[p.length])
}

// Parts returns what each term adds to a record's score.
func (r *Ranking) Parts(num int) []float64 {
	parts := make([]float64, len(r.Terms))
	for i := range r.Terms {
		for _, list := range r.Terms[i].lists {
			at := postingSize * sort.Search(len(list)/postingSize, func(j int) bool { return int(postingAt(list[j*postingSize:]).num) >= num })
			if at+postingSize <= len(list) && int(postingAt(list[at:]).num) == num {
				parts[i] = float64(r.part(&r.Terms[i], postingAt(list[at:])))
			}
		}
	}
	return parts
}

// Rank scores by BM25 the records that hold any of the terms, and keeps the best. Without kinds it takes all.
func (tx *Tx) Rank(query []terms.Term, kinds []string, keep int) (*Ranking, error) {
	r := &Ranking{}
	var documents, words, last int
	err := cmp.Or(tx.index.flush(tx), tx.Each("SELECT documents, words, (SELECT COALESCE(MAX(num), 0) FROM records) FROM project",
		nil, []any{&documents, &words, &last}, func() error { return nil }))
	for packed := range r.damping {
		relative := unpackLength(byte(packed)) * float64(documents) / float64(max(words, 1))
		r.damping[packed] = float32(saturation * (1 - lengthWeight + lengthWeight*relative))
	}
	for _, t := range query {
		r.Terms = append(r.Terms, Weighed{Term: t})
	}
	if err == nil && documents > largeStore {
		err = tx.ration(r.Terms)
	}
	scores := make([]float32, last+1)
	for i := 0; i < len(r.Terms) && err == nil; i++ {
		t := &r.Terms[i]
		if !t.Skipped {
			err = tx.readLists(t, kinds)
		}
		t.Rarity = math.Log1p((float64(max(documents-t.Records, 0)) + 0.5) / (float64(t.Records) + 0.5))
		for _, list := range t.lists {
			for ; len(list) >= postingSize; list = list[postingSize:] {
				if p := postingAt(list); int(p.num) <= last {
					scores[p.num] += r.part(t, p)
				}
			}
		}
	}
	r.pick(scores, keep)
	return r, err
}

func (tx *Tx) readLists(t *Weighed, kinds []string) error {
	var (
		kind string
		list []byte
	)
	t.Records = 0
	return tx.Each("SELECT kind, list FROM postings WHERE term = ?", []any{t.Text}, []any{&kind, &list}, func() error {
		list = tx.withoutHidden(list)
		if t.Records += len(list) / postingSize; len(kinds) == 0 || slices.Contains(kinds, kind) {
			t.lists = append(t.lists, list)
		}
		return nil
	})
}

func (tx *Tx) ration(all []Weighed) error {
	order := make([]*Weighed, len(all))
	for i := range all {
		rows, err := One[int](tx, "SELECT COUNT(*) FROM (SELECT 1 FROM postings WHERE term = ? LIMIT ?) AS counted", all[i].Text, rowBudget)
		if err != nil {
			return err
		}
		order[i], all[i].Records = &all[i], rows*perRow
	}
	slices.SortStableFunc(order, func(a, b *Weighed) int { return a.Records - b.Records })
	spent := 0
	for _, t := range order {
		const rare = 10 * perRow
		t.Skipped = spent > 0 && t.Records > rare && spent+t.Records > rowBudget*perRow
		spent += t.Records
	}
	return nil
}

// pick gathers candidates, and trims them to the best whenever they pile up.
func (r *Ranking) pick(scores []float32, keep int) {
	var floor float32
	trim := func() {
		slices.SortFunc(r.Top, func(a, b Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Num-a.Num) })
		if len(r.Top) >= keep {
			r.Top, floor = r.Top[:keep], float32(r.Top[keep-1].Score)
		}
	}
	for num, score := range slices.Backward(scores) {
		r.Total += flag(score > 0)
		if score > floor {
			if r.Top = append(r.Top, Scored{num, float64(score)}); len(r.Top) > 4*keep {
				trim()
			}
		}
	}
	trim()
}

// Numbered returns the record with a number, or nil.
func (tx *Tx) Numbered(num int) (*record.Record, error) {
	found, err := tx.Records(Query{Where: "num = ?", Args: []any{num}})
	return append(found, nil)[0], err
}

// Search returns the records that best fit a short text.
func (tx *Tx) Search(text string, kinds []string, limit int) (records []*record.Record, err error) {
	const maxTerms = 24
	ranking, err := tx.Rank(terms.Weigh(text, maxTerms), kinds, limit)
	for i := 0; i < len(ranking.Top) && err == nil; i++ {
		var r *record.Record
		if r, err = tx.Numbered(ranking.Top[i].Num); r != nil {
			records = append(records, r)
		}
	}
	return records, err
}
