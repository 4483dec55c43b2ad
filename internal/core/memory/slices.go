package memory

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// firstN returns the first n values, or all if there are fewer.
func firstN[T any](values []T, n int) []T { return values[:min(len(values), n)] }

// distinct returns a sorted copy that has each word once.
func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// without returns the distinct words that the others lack.
func without(words, others []string) []string {
	return slices.DeleteFunc(distinct(words), func(word string) bool { return slices.Contains(others, word) })
}

func containsRecord(records []*record.Record, id string) bool {
	return slices.ContainsFunc(records, func(r *record.Record) bool { return r.ID == id })
}
