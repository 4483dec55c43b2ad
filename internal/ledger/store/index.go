package store

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// The search index is a plain table, so every database ranks alike. For each term and
// kind it has a list of records, sorted by number, in rows that are named by their first.

const (
	postingSize = 6   // bytes: the record's number (4), the term's weight, the document's length
	perRow      = 150 // which SQLite still keeps within one page
	titleWeight = 3
	flushAt     = 6 << 20 // postings held in memory
)

// document is the text of a record that search can find.
type document struct {
	kind, title, rest string
}

func documentOf(r *record.Record) document {
	if r == nil || r.Kind.Unlisted || r.Retired || r.IsAbsent() || r.Get(record.Status) == record.Pending || r.Get(record.Status) == record.Rejected {
		return document{}
	}
	return document{kind: key(r.Kind.Name), title: r.Get(record.Title), rest: strings.Join(r.Searchable(), "\n")}
}

// A length is stored as a logarithm, which keeps it within 5%.
func packLength(n int) byte       { return byte(min(math.Round(12*math.Log(float64(n+1))), 255)) }
func unpackLength(b byte) float64 { return math.Expm1(float64(b) / 12) }

// posting is one entry of a list. A weight of zero removes the entry.
type posting struct {
	num            uint32
	weight, length byte
}

func postingAt(list []byte) posting { return posting{binary.BigEndian.Uint32(list), list[4], list[5]} }

// indexBuffer gathers a transaction's postings, so that an import writes each
// list once instead of once for each record.
type indexBuffer struct {
	byWord, byTerm   map[string]*pendingTerm
	size             int
	documents, words int
}

type pendingTerm struct {
	text   string
	lists  []pendingList
	weight int // in the document that is being read
}

type listName struct{ term, kind string }

type pendingList struct {
	listName
	updates []posting
}

func (b *indexBuffer) termOf(word string) *pendingTerm {
	t := b.byWord[word]
	if t == nil {
		term := new(terms.Stemmer).Term(word)
		if t = b.byTerm[term]; t == nil {
			t = &pendingTerm{text: strings.Clone(term)}
			b.byTerm[t.text] = t
		}
		b.byWord[strings.Clone(word)] = t // or it would keep its whole text alive
	}
	return t
}

func (b *indexBuffer) replace(tx *Tx, num int64, old, now document) error {
	if old == now {
		return nil
	}
	if b.byTerm == nil {
		b.byWord, b.byTerm = map[string]*pendingTerm{}, map[string]*pendingTerm{}
	}
	b.add(num, old, -1)
	if b.add(num, now, 1); b.size+16*len(b.byWord) > flushAt {
		return b.flush(tx)
	}
	return nil
}

func (b *indexBuffer) add(num int64, d document, sign int) {
	if d.kind == "" {
		return
	}
	met, length := make([]*pendingTerm, 0, 128), 0
	count := func(text string, weight int) {
		for _, word := range terms.Words(text) {
			t := b.termOf(word)
			if t.weight == 0 {
				met = append(met, t)
			}
			t.weight, length = t.weight+weight, length+weight
		}
	}
	count(d.title, titleWeight)
	count(d.rest, 1)
	b.documents, b.words, b.size = b.documents+sign, b.words+sign*length, b.size+len(met)
	packed := packLength(length)
	for _, t := range met {
		i := slices.IndexFunc(t.lists, func(l pendingList) bool { return l.kind == d.kind })
		if i < 0 {
			i, t.lists = len(t.lists), append(t.lists, pendingList{listName: listName{t.text, d.kind}})
		}
		t.lists[i].updates, t.weight = append(t.lists[i].updates, posting{uint32(num), byte(min(max(sign*t.weight, 0), 255)), packed}), 0
	}
}

func (b *indexBuffer) flush(tx *Tx) error {
	if b.byTerm == nil {
		return nil
	}
	delete(b.byTerm, "")
	lists := make([]pendingList, 0, len(b.byTerm))
	for _, term := range slices.Sorted(maps.Keys(b.byTerm)) {
		lists = append(lists, b.byTerm[term].lists...)
	}
	for some := range slices.Chunk(lists, 250) {
		last, err := lastRows(tx, some)
		if err != nil {
			return err
		}
		for _, l := range some {
			if err := l.write(tx, last[l.listName]); err != nil {
				return err
			}
		}
	}
	err := tx.Exec("UPDATE project SET documents = documents + ?, words = words + ?", b.documents, b.words)
	*b = indexBuffer{}
	return err
}

// lastRows reads the ends of some lists in one round trip. A new record needs no other row.
func lastRows(tx *Tx, lists []pendingList) (map[listName][]byte, error) {
	var (
		args = make([]any, 0, 2*len(lists))
		last = make(map[listName][]byte, len(lists))
		name listName
		row  []byte
	)
	for _, l := range lists {
		args = append(args, l.term, l.kind)
	}
	query := "WITH wanted (term, kind) AS (VALUES (?, ?)" + strings.Repeat(", (?, ?)", len(lists)-1) + `)
		SELECT term, kind, (SELECT list FROM postings WHERE term = wanted.term AND kind = wanted.kind ORDER BY start DESC LIMIT 1) FROM wanted`
	return last, tx.Each(query, args, []any{&name.term, &name.kind, &row}, func() error {
		last[name] = row
		return nil
	})
}

const inList = " WHERE term = ? AND kind = ? AND start "

// touched returns the rows in which the sorted updates fall, given the list's last row.
func (l pendingList) touched(tx *Tx, last []byte) (rows [][]byte, err error) {
	first := l.updates[0].num
	if len(last) == 0 {
		return nil, nil
	} else if postingAt(last).num <= first {
		return [][]byte{last}, nil
	}
	var row []byte
	err = tx.Until("SELECT list FROM postings"+inList+"<= ? ORDER BY start DESC", []any{l.term, l.kind, int64(l.updates[len(l.updates)-1].num)}, []any{&row}, func() bool {
		rows = append(rows, row)
		return postingAt(row).num <= first
	})
	slices.Reverse(rows)
	return rows, err
}

// write merges the updates into the rows that they touch, and cuts those anew.
func (l pendingList) write(tx *Tx, last []byte) error {
	slices.SortStableFunc(l.updates, func(a, b posting) int { return cmp.Compare(a.num, b.num) })
	stored, err := l.touched(tx, last)
	old := map[uint32][]byte{}
	for _, row := range stored {
		old[postingAt(row).num] = row
	}
	for row := range slices.Chunk(mergePostings(slices.Concat(stored...), l.updates), perRow*postingSize) {
		start := postingAt(row).num
		if err == nil && old[start] == nil {
			err = tx.Exec("INSERT INTO postings (list, term, kind, start) VALUES (?, ?, ?, ?)", row, l.term, l.kind, int64(start))
		} else if err == nil && !slices.Equal(old[start], row) {
			err = tx.Exec("UPDATE postings SET list = ?"+inList+"= ?", row, l.term, l.kind, int64(start))
		}
		delete(old, start)
	}
	for start := range old {
		err = cmp.Or(err, tx.Exec("DELETE FROM postings"+inList+"= ?", l.term, l.kind, int64(start)))
	}
	return err
}

// mergePostings applies sorted updates to a list. The last update for a record wins.
func mergePostings(list []byte, updates []posting) []byte {
	merged := make([]byte, 0, len(list)+len(updates)*postingSize)
	for i, p := range updates {
		for ; len(list) >= postingSize && postingAt(list).num <= p.num; list = list[postingSize:] {
			if postingAt(list).num < p.num {
				merged = append(merged, list[:postingSize]...)
			}
		}
		if last := i+1 == len(updates) || updates[i+1].num != p.num; last && p.weight > 0 {
			merged = append(binary.BigEndian.AppendUint32(merged, p.num), p.weight, p.length)
		}
	}
	return append(merged, list...)
}
