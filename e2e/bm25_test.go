package e2e

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// bm25 is the textbook ranking, as a baseline: lower-case words, no stems, no stop words and no fields.
type bm25 struct {
	words  map[string][]string       // by document
	counts map[string]map[string]int // by word, then document
	mean   float64
}

func newBM25(texts map[string]string) bm25 {
	x := bm25{words: map[string][]string{}, counts: map[string]map[string]int{}}
	for id, text := range texts {
		x.words[id] = strings.FieldsFunc(strings.ToLower(text), isSeparator)
		for _, word := range x.words[id] {
			if x.counts[word] == nil {
				x.counts[word] = map[string]int{}
			}
			x.counts[word][id]++
		}
		x.mean += float64(len(x.words[id])) / float64(len(texts))
	}
	return x
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// best returns the n other documents that fit one best.
func (x bm25) best(id string, n int) []string {
	const k1, b = 1.2, 0.75
	scores := map[string]float64{}
	for _, word := range x.words[id] {
		having := float64(len(x.counts[word]))
		rarity := math.Log(1 + (float64(len(x.words))-having+0.5)/(having+0.5))
		for other, count := range x.counts[word] {
			damping := k1 * (1 - b + b*float64(len(x.words[other]))/x.mean)
			scores[other] += rarity * float64(count) * (k1 + 1) / (float64(count) + damping)
		}
	}

	delete(scores, id)
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a, b))
	})
	return ranked[:min(n, len(ranked))]
}
