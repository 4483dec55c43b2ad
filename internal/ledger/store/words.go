package store

import (
	"encoding/json"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// maxWords is how many different words of a text narrow a list.
const maxWords = 256

// WithAllWords selects the records of a kind that the index of search has under every word of a text. A text without
// words selects none.
func (tx *Tx) WithAllWords(text string, kind *record.Kind) (Query, error) {
	if err := tx.flushIndex(); err != nil {
		return Query{}, err
	}

	words := terms.Weigh(text, maxWords)
	wordsIn := map[uint32]int{} // by the records' numbers
	for _, word := range words {
		t := Weighed{Term: word}
		if err := tx.readLists(&t, []string{kind.Name}); err != nil {
			return Query{}, err
		}
		for _, list := range t.lists {
			for i := range list.count() {
				wordsIn[list.at(i).num]++
			}
		}
	}

	nums := []uint32{}
	for num, count := range wordsIn {
		if count == len(words) {
			nums = append(nums, num)
		}
	}
	return tx.withNumbers(nums)
}

// withNumbers passes the numbers as one argument, since there may be more of them than a statement can have arguments.
func (tx *Tx) withNumbers(nums []uint32) (Query, error) {
	list, err := json.Marshal(nums)
	if err != nil {
		return Query{}, err
	}

	each := "SELECT j.value FROM json_each(?) AS j"
	if tx.store.isOnServer() {
		each = "SELECT CAST(j AS BIGINT) FROM json_array_elements_text(CAST(CAST(? AS TEXT) AS JSON)) AS j"
	}
	return Query{Where: "records.num IN (" + each + ")", Args: []any{string(list)}}, nil
}

// HasAllWords is WithAllWords for one record, which need not be in the index.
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
