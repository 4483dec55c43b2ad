package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// The search index is a plain table, so every database ranks alike and a
// query reads a few rows for each term however common it is. A row lists the
// records of one kind, within one block of numbers, that hold a term.

const (
	blockSize   = 1024
	postingSize = 4 // bytes: the place in the block (2), the term's weight, the document's length
	titleWeight = 3
	flushAt     = 1 << 20 // postings held in memory
)

// document is the text of a record that search can find.
type document struct {
	kind, title, rest string
}

func documentOf(r *record.Record) document {
	if r == nil || r.Kind.Unlisted || r.Retired || r.IsRemoved() {
		return document{}
	}
	return document{kind: r.Kind.Name, title: r.Get(record.Title), rest: strings.Join(r.Searchable(), "\n")}
}

// weigh returns each term's weighted count, and their sum.
func (d document) weigh(stemmer *terms.Stemmer) (weights map[string]int, length int) {
	weights = map[string]int{}
	count := func(text string, weight int) {
		for _, word := range terms.Words(text) {
			weights[stemmer.Term(word)] += weight
			length += weight
		}
	}
	count(d.title, titleWeight)
	count(d.rest, 1)
	delete(weights, "")
	return weights, length
}

// A length is stored as a logarithm, which keeps it within 5%.
func packLength(n int) byte       { return byte(min(math.Round(12*math.Log(float64(n+1))), 255)) }
func unpackLength(b byte) float64 { return math.Expm1(float64(b) / 12) }

type listKey struct {
	term, kind string
	block      int64
}

// posting is one entry of a list. A weight of zero removes the entry.
type posting struct {
	place          uint16
	weight, length byte
}

// indexBuffer gathers a transaction's postings, so that an import writes each
// list once instead of once for each record.
type indexBuffer struct {
	stemmer          terms.Stemmer
	pending          map[listKey][]posting
	size             int
	documents, words int
}

func (b *indexBuffer) replace(tx *Tx, num int64, old, now document) error {
	if old == now {
		return nil
	}
	if b.pending == nil {
		b.pending = map[listKey][]posting{}
	}
	for _, side := range []struct {
		document
		sign int
	}{{old, -1}, {now, 1}} {
		if side.kind == "" {
			continue
		}
		weights, length := side.weigh(&b.stemmer)
		b.documents, b.words, b.size = b.documents+side.sign, b.words+side.sign*length, b.size+len(weights)
		packed := packLength(length)
		for term, weight := range weights {
			key := listKey{term, side.kind, num / blockSize}
			b.pending[key] = append(b.pending[key], posting{uint16(num % blockSize), byte(min(max(side.sign*weight, 0), 255)), packed})
		}
	}
	if b.size > flushAt {
		return b.flush(tx)
	}
	return nil
}

func (b *indexBuffer) flush(tx *Tx) error {
	if b.pending == nil {
		return nil
	}
	keys := slices.SortedFunc(maps.Keys(b.pending), func(a, b listKey) int {
		return cmp.Or(strings.Compare(a.term, b.term), strings.Compare(a.kind, b.kind), cmp.Compare(a.block, b.block))
	})
	const where = " WHERE term = ? AND kind = ? AND block = ?"
	for _, key := range keys {
		old, err := One[[]byte](tx, "SELECT list FROM postings"+where, key.term, key.kind, key.block)
		if err != nil {
			return err
		}
		switch list := mergePostings(old, b.pending[key]); {
		case len(list) == 0:
			err = tx.Exec("DELETE FROM postings"+where, key.term, key.kind, key.block)
		case len(old) == 0:
			err = tx.Exec("INSERT INTO postings (list, term, kind, block) VALUES (?, ?, ?, ?)", list, key.term, key.kind, key.block)
		case !slices.Equal(old, list):
			err = tx.Exec("UPDATE postings SET list = ?"+where, list, key.term, key.kind, key.block)
		}
		if err != nil {
			return err
		}
	}
	err := tx.Exec("UPDATE project SET documents = documents + ?, words = words + ?", b.documents, b.words)
	*b = indexBuffer{}
	return err
}

func postingAt(list []byte) posting {
	return posting{uint16(list[0])<<8 | uint16(list[1]), list[2], list[3]}
}

// mergePostings applies updates to a list that is sorted by place. The last
// update for a place wins.
func mergePostings(list []byte, updates []posting) []byte {
	slices.SortStableFunc(updates, func(a, b posting) int { return cmp.Compare(a.place, b.place) })
	merged := make([]byte, 0, len(list)+len(updates)*postingSize)
	for i, p := range updates {
		for ; len(list) >= postingSize && postingAt(list).place <= p.place; list = list[postingSize:] {
			if postingAt(list).place < p.place {
				merged = append(merged, list[:postingSize]...)
			}
		}
		if last := i+1 == len(updates) || updates[i+1].place != p.place; last && p.weight > 0 {
			merged = append(merged, byte(p.place>>8), byte(p.place), p.weight, p.length)
		}
	}
	return append(merged, list...)
}
