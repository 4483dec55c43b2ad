package store

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// The search index is a plain table, so every database ranks alike. For each term and kind it has a list of postings.
// This file gathers the changes to those lists, and index_rows.go writes them.

const (
	// titleWeight is how many words of the rest one word of a title counts for.
	titleWeight = 3

	// flushAt is the number of postings that a transaction holds in memory. A word takes about as much as wordCost do.
	flushAt  = 6 << 20
	wordCost = 16
)

// document is the text of a record that search can find. The zero document is none.
type document struct {
	kind, title, rest string
}

// documentOf returns a record's document. r may be nil.
func documentOf(r *record.Record) document {
	if r == nil || r.Kind.Unlisted || r.Retired || r.IsAbsent() {
		return document{}
	}
	status := r.Get(record.Status)
	if status == record.Pending || status == record.Rejected {
		return document{}
	}
	return document{kind: indexable(r.Kind.Name), title: r.Get(record.Title), rest: strings.Join(r.Searchable(), "\n")}
}

// indexBuffer gathers a transaction's postings, so that an import writes each
// list once instead of once for each record.
type indexBuffer struct {
	byTerm   map[string]*pendingTerm
	byWord   map[string]*pendingTerm // so that each word is stemmed once
	postings int

	documents, words int // what to add to the project's totals
}

// pendingTerm is the updates to one term's lists.
type pendingTerm struct {
	text   string
	lists  []pendingList
	weight int // in the document that is being read
}

// pendingList is the updates to one list.
type pendingList struct {
	listName
	updates []posting
}

type listName struct{ term, kind string }

// replace has the index hold one document for a record instead of another.
func (b *indexBuffer) replace(tx *Tx, num int64, old, now document) error {
	if old == now {
		return nil
	}
	if b.byTerm == nil {
		b.byTerm = map[string]*pendingTerm{}
		b.byWord = map[string]*pendingTerm{}
	}

	if old.kind != "" {
		b.remove(num, old)
	}
	if now.kind != "" {
		b.add(num, now)
	}

	if b.postings+wordCost*len(b.byWord) > flushAt {
		return b.flush(tx)
	}
	return nil
}

func (b *indexBuffer) add(num int64, d document) {
	found, length := b.weigh(d)
	packed := packLength(length)
	for _, t := range found {
		t.post(d.kind, posting{num: uint32(num), weight: byte(min(t.weight, math.MaxUint8)), length: packed})
	}

	b.postings += len(found)
	b.documents++
	b.words += length
}

func (b *indexBuffer) remove(num int64, d document) {
	found, length := b.weigh(d)
	for _, t := range found {
		t.post(d.kind, posting{num: uint32(num)})
	}

	b.postings += len(found)
	b.documents--
	b.words -= length
}

// weigh returns a document's terms and its length. Each term holds its weight until it is posted.
func (b *indexBuffer) weigh(d document) (found []*pendingTerm, length int) {
	found = make([]*pendingTerm, 0, 128)
	count := func(text string, weight int) {
		for _, word := range terms.Words(text) {
			t := b.termOf(word)
			if t.weight == 0 {
				found = append(found, t)
			}
			t.weight += weight
			length += weight
		}
	}

	count(d.title, titleWeight)
	count(d.rest, 1)
	return found, length
}

// termOf clones what it keeps, since a word would otherwise keep its whole text alive.
func (b *indexBuffer) termOf(word string) *pendingTerm {
	if t, ok := b.byWord[word]; ok {
		return t
	}

	term := new(terms.Stemmer).Term(word)
	t := b.byTerm[term]
	if t == nil {
		t = &pendingTerm{text: strings.Clone(term)}
		b.byTerm[t.text] = t
	}
	b.byWord[strings.Clone(word)] = t
	return t
}

// post adds an update to the term's list for a kind, and makes the term ready for the next document.
func (t *pendingTerm) post(kind string, p posting) {
	i := slices.IndexFunc(t.lists, func(l pendingList) bool { return l.kind == kind })
	if i < 0 {
		i = len(t.lists)
		t.lists = append(t.lists, pendingList{listName: listName{term: t.text, kind: kind}})
	}
	t.lists[i].updates = append(t.lists[i].updates, p)
	t.weight = 0
}

// flush writes what the buffer holds, and empties it.
func (b *indexBuffer) flush(tx *Tx) error {
	if b.byTerm == nil {
		return nil
	}

	delete(b.byTerm, "") // the words that have no term
	lists := make([]pendingList, 0, len(b.byTerm))
	for _, term := range slices.Sorted(maps.Keys(b.byTerm)) {
		lists = append(lists, b.byTerm[term].lists...)
	}
	if err := writeLists(tx, lists); err != nil {
		return err
	}

	err := tx.Exec("UPDATE project SET documents = documents + ?, words = words + ?", b.documents, b.words)
	*b = indexBuffer{}
	return err
}
