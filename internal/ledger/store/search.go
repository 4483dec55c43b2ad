package store

import (
	"cmp"
	"math"
	"slices"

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
	rareRows   = 10 // a term with no more is always read

	// If even the rarest term is past the budget, it is read only for the latest records of each kind.
	rowsPerKind = 250
)

// Scored is a record's number, and how well it fits.
type Scored struct {
	Num   int
	Score float64
}

// bestFirst orders by score. Among equals, the later arrival comes first.
func bestFirst(a, b Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Num-a.Num) }

// Ranking is the best records for a query. Among equals, the later arrival comes first.
type Ranking struct {
	Top   []Scored
	Total int
	IsCut bool // more records match than Total says
	Terms []Weighed

	damping [256]float32 // how much a text's length holds its score down, by packed length
}

// Weighed is what a term counts for.
type Weighed struct {
	terms.Term
	Rarity  float64
	Records int  // that have it
	Skipped bool // as too common

	lists []postings
	isCut bool // they lack its earlier records
}

// Search returns the records that best fit a short text.
func (tx *Tx) Search(text string, kinds []string, limit int) ([]*record.Record, error) {
	return tx.SearchWhere(text, kinds, limit, func(*record.Record) bool { return true })
}

// SearchWhere is Search among the records that pass a test.
func (tx *Tx) SearchWhere(
	text string, kinds []string, limit int, passes func(*record.Record) bool,
) ([]*record.Record, error) {
	const maxTerms = 24
	return tx.BestWhere(terms.Weigh(text, maxTerms), kinds, limit, passes)
}

// BestWhere returns the best records for some terms among those that pass a test. It ranks more of them for as long as
// too few have passed.
func (tx *Tx) BestWhere(
	query []terms.Term, kinds []string, limit int, passes func(*record.Record) bool,
) ([]*record.Record, error) {
	var records []*record.Record
	tried := 0
	for keep := 2 * limit; len(records) < limit; keep *= 8 {
		ranking, err := tx.Rank(query, kinds, keep)
		if err != nil {
			return nil, err
		}

		for ; tried < len(ranking.Top) && len(records) < limit; tried++ {
			r, err := tx.Numbered(ranking.Top[tried].Num)
			if err != nil {
				return nil, err
			}
			if r != nil && passes(r) {
				records = append(records, r)
			}
		}
		if len(ranking.Top) < keep {
			break
		}
	}
	return records, nil
}

// Rank scores by BM25 the records that hold any of the terms, and keeps the best. Without kinds it takes all
// but mail.
func (tx *Tx) Rank(query []terms.Term, kinds []string, keep int) (*Ranking, error) {
	if err := tx.flushIndex(); err != nil {
		return nil, err
	}

	const totals = "SELECT documents, words, (SELECT COALESCE(MAX(num), 0) FROM records) FROM project"
	var documents, words, lastNum int
	if err := tx.Scan(totals, nil, &documents, &words, &lastNum); err != nil {
		return nil, err
	}

	waiting, err := tx.readBacklog()
	if err != nil {
		return nil, err
	}

	r := newRanking(query, documents, words)
	if documents > largeStore {
		if err := tx.skipCommon(r.Terms, waiting); err != nil {
			return nil, err
		}
	}

	scores := make([]float32, lastNum+1) // by the records' numbers
	for i := range r.Terms {
		t := &r.Terms[i]
		if err := tx.readTerm(t, kinds, waiting); err != nil {
			return nil, err
		}
		t.Rarity = math.Log1p((float64(max(documents-t.Records, 0)) + 0.5) / (float64(t.Records) + 0.5))
		r.IsCut = r.IsCut || t.isCut
		r.addScores(scores, t)
	}

	r.keepBest(scores, keep)
	return r, nil
}

// flushIndex lets a search find what this transaction has written.
func (tx *Tx) flushIndex() error {
	if err := tx.endRun(); err != nil { // which may add to the index
		return err
	}
	return tx.index.flush(tx)
}

func newRanking(query []terms.Term, documents, words int) *Ranking {
	r := &Ranking{}
	for _, t := range query {
		r.Terms = append(r.Terms, Weighed{Term: t})
	}
	for packed := range r.damping {
		relative := unpackLength(byte(packed)) * float64(documents) / float64(max(words, 1))
		r.damping[packed] = float32(saturation * (1 - lengthWeight + lengthWeight*relative))
	}
	return r
}

// skipCommon marks the terms that the budget has no room for. It estimates each term's records from its rows.
func (tx *Tx) skipCommon(all []Weighed, waiting backlog) error {
	rarestFirst := make([]*Weighed, len(all))
	for i := range all {
		rows, err := tx.countRows(all[i].Term, waiting.byKind(all[i].Text))
		if err != nil {
			return err
		}
		all[i].Records = rows * postingsPerRow
		rarestFirst[i] = &all[i]
	}
	slices.SortStableFunc(rarestFirst, func(a, b *Weighed) int { return a.Records - b.Records })

	spent := 0
	for _, t := range rarestFirst {
		rows := t.Records / postingsPerRow
		t.Skipped = spent > 0 && rows > rareRows && spent+rows > rowBudget
		spent += rows
	}
	return nil
}

// countRows returns how many rows a term has, up to the budget. The backlog may have a rare one's first record, or
// remove its last, and that decides whether common terms are read.
func (tx *Tx) countRows(term terms.Term, updates map[string][]posting) (int, error) {
	const query = "SELECT COUNT(*) FROM (SELECT 1 FROM postings WHERE term = ? LIMIT ?) AS counted"
	rows, err := One[int](tx, query, term.Text, rowBudget)
	if err != nil || rows > rareRows || len(updates) == 0 {
		return rows, err
	}

	rare := Weighed{Term: term}
	err = tx.readLists(&rare, nil, updates)
	return (rare.Records + postingsPerRow - 1) / postingsPerRow, err
}

// readTerm fetches as many of a term's postings as the budget has room for.
func (tx *Tx) readTerm(t *Weighed, kinds []string, waiting backlog) error {
	switch {
	case t.Skipped:
		return nil
	case t.Records >= rowBudget*postingsPerRow:
		return tx.readLatest(t, kinds, waiting.byKind(t.Text))
	default:
		return tx.readLists(t, kinds, waiting.byKind(t.Text))
	}
}

// readLists fetches a term's postings for some kinds, and counts its records among all.
func (tx *Tx) readLists(t *Weighed, kinds []string, updates map[string][]posting) error {
	t.Records = 0
	add := func(kind string, list postings) {
		list = tx.withoutHidden(list)
		t.Records += list.count()
		if isAmong(kinds, kind) {
			t.lists = append(t.lists, list)
		}
	}

	for kind := range updates {
		add(kind, postings{}.merged(updates[kind]))
	}

	var kind string
	var row []byte
	return tx.Each("SELECT kind, list FROM postings WHERE term = ?", []any{t.Text}, []any{&kind, &row}, func() error {
		add(kind, postings(row).without(updates[kind]))
		return nil
	})
}

// readLatest is readLists for a term that is too common to read whole. Its count stays an estimate.
func (tx *Tx) readLatest(t *Weighed, kinds []string, updates map[string][]posting) error {
	const query = "SELECT list FROM postings WHERE term = ? AND kind = ? ORDER BY start DESC LIMIT ?"

	for _, kind := range record.KindNames((*record.Kind).IsSearchable) {
		if !isAmong(kinds, kind) {
			continue
		}
		rows, err := Column[[]byte](tx, query, t.Text, kind, rowsPerKind)
		if err != nil {
			return err
		}

		t.lists = append(t.lists, tx.withoutHidden(postings{}.merged(updates[kind])))
		for _, row := range rows {
			t.lists = append(t.lists, tx.withoutHidden(postings(row).without(updates[kind])))
		}
		t.isCut = t.isCut || len(rows) == rowsPerKind
	}
	return nil
}

func (r *Ranking) addScores(scores []float32, t *Weighed) {
	for _, list := range t.lists {
		for i := range list.count() {
			p := list.at(i)
			if int(p.num) < len(scores) {
				scores[p.num] += r.part(t, p)
			}
		}
	}
}

// part returns what a term adds to the score of a record that has it.
func (r *Ranking) part(t *Weighed, p posting) float32 {
	weight := float32(p.weight)
	return float32(t.Rarity*t.Weight) * weight * (saturation + 1) / (weight + r.damping[p.length])
}

// Parts returns what each term adds to a record's score.
func (r *Ranking) Parts(num int) []float64 {
	parts := make([]float64, len(r.Terms))
	for i := range r.Terms {
		t := &r.Terms[i]
		for _, list := range t.lists {
			if p, found := list.find(uint32(num)); found {
				parts[i] = float64(r.part(t, p))
			}
		}
	}
	return parts
}

// keepBest gathers candidates, and trims them to the best whenever they pile up.
func (r *Ranking) keepBest(scores []float32, keep int) {
	var floor float32 // what a record must beat
	trim := func() {
		slices.SortFunc(r.Top, bestFirst)
		if len(r.Top) >= keep {
			r.Top = r.Top[:keep]
			floor = float32(r.Top[keep-1].Score)
		}
	}

	for num, score := range slices.Backward(scores) {
		r.Total += oneIf(score > 0)
		if score <= floor {
			continue
		}
		r.Top = append(r.Top, Scored{Num: num, Score: float64(score)})
		if len(r.Top) > 4*keep {
			trim()
		}
	}
	trim()
}
