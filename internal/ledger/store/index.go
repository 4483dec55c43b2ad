package store

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// The search index is a plain table, so every database ranks alike. For each term and kind it has a list of postings.
// This file gathers the changes to those lists. index_rows.go writes them, and backlog.go puts small ones off.

const (
	// titleWeight is how many words of the rest one word of a title counts for.
	titleWeight = 3

	// flushAt is the number of postings that a transaction holds in memory. A word takes about as much as wordCost do.
	flushAt  = 12 << 20
	wordCost = 12

	// readAt is the number of bytes of text that are read together, while the vocabulary is in the processor's cache.
	readAt = 2 << 20
)

// document is the text of a record that search can find. The zero document is none.
type document struct {
	kind, title, rest string
}

// documentOf returns a record's document. r may be nil.
func documentOf(r *record.Record) document {
	if !isIndexed(r) {
		return document{}
	}
	return document{kind: indexable(r.Kind.Name), title: r.Get(record.Title), rest: strings.Join(r.Searchable(), "\n")}
}

// isIndexed reports whether search can find a record, which may be nil.
func isIndexed(r *record.Record) bool {
	if r == nil || !r.Kind.IsSearchable() || r.Retired || r.IsAbsent() {
		return false
	}
	status := r.Get(record.Status)
	return status != record.Pending && status != record.Rejected
}

// indexBuffer gathers a transaction's postings, so that an import writes each list once instead of once for each
// record. They stay with their documents until then: adding each to its list at once costs three cache misses.
type indexBuffer struct {
	unread      []replacement
	unreadBytes int

	vocabulary vocabulary
	byKind     map[string][]pendingDocument
	postings   int

	weights []int32  // by term, in the document that is being read
	found   []termID // the terms that have one

	documents, words int // what to add to the project's totals
}

// replacement is a record's document before and after a change.
type replacement struct {
	num      int64
	old, now document
}

// pendingDocument is the updates for one record.
type pendingDocument struct {
	num     uint32
	length  byte
	terms   []termID
	weights []byte // of those terms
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

	b.unread = append(b.unread, replacement{num: num, old: old, now: now})
	b.unreadBytes += len(old.title) + len(old.rest) + len(now.title) + len(now.rest)
	if b.unreadBytes < readAt {
		return nil
	}

	b.readAll()
	if b.postings+wordCost*b.vocabulary.countWords() > flushAt {
		return b.flush(tx)
	}
	return nil
}

// readAll turns the replacements into postings.
func (b *indexBuffer) readAll() {
	for _, r := range b.unread {
		if r.old.kind != "" {
			removal, length := b.weigh(r.num, r.old)
			clear(removal.weights)
			b.keep(r.old.kind, removal)
			b.documents--
			b.words -= length
		}
		if r.now.kind != "" {
			addition, length := b.weigh(r.num, r.now)
			b.keep(r.now.kind, addition)
			b.documents++
			b.words += length
		}
	}

	b.unread = nil
	b.unreadBytes = 0
}

func (b *indexBuffer) keep(kind string, d pendingDocument) {
	if b.byKind == nil {
		b.byKind = map[string][]pendingDocument{}
	}
	b.byKind[kind] = append(b.byKind[kind], d)
	b.postings += len(d.terms)
}

// weigh returns a document's postings and its length.
func (b *indexBuffer) weigh(num int64, d document) (pendingDocument, int) {
	b.found = b.found[:0]
	length := b.count(d.title, titleWeight) + b.count(d.rest, 1)

	weights := make([]byte, len(b.found))
	for i, term := range b.found {
		weights[i] = byte(min(b.weights[term], math.MaxUint8))
		b.weights[term] = 0
	}
	pending := pendingDocument{
		num:     uint32(num),
		length:  packLength(length),
		terms:   slices.Clone(b.found),
		weights: weights,
	}
	return pending, length
}

// count adds a weight to the term of each word of a text, and returns the sum.
func (b *indexBuffer) count(text string, weight int) (length int) {
	for _, word := range terms.Words(text) {
		term := b.vocabulary.termOf(word)
		if int(term) == len(b.weights) {
			b.weights = append(b.weights, 0)
		}
		if b.weights[term] == 0 {
			b.found = append(b.found, term)
		}
		b.weights[term] += int32(weight)
		length += weight
	}
	return length
}

// flush writes what the buffer holds, and empties it.
func (b *indexBuffer) flush(tx *Tx) error {
	b.readAll()
	if b.byKind == nil {
		return nil
	}
	if err := b.write(tx); err != nil {
		return err
	}

	err := tx.Exec("UPDATE project SET documents = documents + ?, words = words + ?", b.documents, b.words)
	*b = indexBuffer{}
	return err
}

func (b *indexBuffer) write(tx *Tx) error {
	if b.postings <= maxPutOff {
		return tx.putOff(b.backlog())
	}

	if err := tx.mergeBacklog(); err != nil { // its updates are older
		return err
	}
	return writeLists(tx, b.lists())
}

// backlog returns the updates by document.
func (b *indexBuffer) backlog() backlog {
	var rows backlog
	for kind, documents := range b.byKind {
		for _, d := range documents {
			row := backlogRow{num: d.num, kind: kind, length: d.length, terms: []byte(termEnd), weights: []byte{}}
			for i, id := range d.terms {
				if term := b.vocabulary.terms[id]; term != "" {
					row.terms = append(row.terms, term+termEnd...)
					row.weights = append(row.weights, d.weights[i])
				}
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// lists returns the updates by list.
func (b *indexBuffer) lists() []pendingList {
	var lists []pendingList
	for kind, documents := range b.byKind {
		for term, updates := range byTerm(documents, len(b.vocabulary.terms)) {
			name := listName{term: b.vocabulary.terms[term], kind: kind}
			if name.term != "" { // some words have none
				lists = append(lists, pendingList{listName: name, updates: updates})
			}
		}
	}
	return lists
}

// byTerm yields each term of some documents with its postings, in their order. It is a counting sort.
func byTerm(documents []pendingDocument, termCount int) iter.Seq2[int, []posting] {
	next := make([]int32, termCount) // where each term's next posting goes
	for _, d := range documents {
		for _, term := range d.terms {
			next[term]++
		}
	}
	var total int32
	for term, count := range next {
		next[term] = total
		total += count
	}

	sorted := make([]posting, total)
	for _, d := range documents {
		for i, term := range d.terms {
			sorted[next[term]] = posting{num: d.num, weight: d.weights[i], length: d.length}
			next[term]++
		}
	}

	return func(yield func(int, []posting) bool) {
		var start int32
		for term, end := range next {
			if end > start && !yield(term, sorted[start:end]) {
				return
			}
			start = end
		}
	}
}
