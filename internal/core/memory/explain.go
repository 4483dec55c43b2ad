package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// explanation is how a hit's score came about.
type explanation struct {
	Terms      []termScore `json:"terms"`
	BM25       float64     `json:"bm25"`
	Thread     float64     `json:"thread,omitempty"`     // what its neighbours lend it
	Similarity float64     `json:"similarity,omitempty"` // the cosine, if the record is among the nearest
	Factor     float64     `json:"factor"`

	covered float64 // the share of the query's weight that the record has
}

// termScore is what one word of the query adds to a score.
type termScore struct {
	Word    string  `json:"word"`
	Term    string  `json:"term"`
	Records int     `json:"records"`
	Score   float64 `json:"score"`
	Skipped bool    `json:"skipped,omitempty"` // as too common
}

func (e *explanation) summary() string {
	var scores []string
	for _, t := range e.Terms {
		scores = append(scores, fmt.Sprintf("%s %.2f", t.Term, t.Score))
	}
	words := fmt.Sprintf("BM25 %.2f (%s)", e.BM25, text.Some(scores, 12))
	if e.Thread > 0 {
		words += fmt.Sprintf(", from its thread %.2f", e.Thread)
	}
	return fmt.Sprintf("%s, similarity %.2f, times %.1f", words, e.Similarity, e.Factor)
}

// has reports whether a term of the query counts as found.
func (e *explanation) has(wanted terms.Term) bool {
	return slices.ContainsFunc(e.Terms, func(t termScore) bool { return t.Term == wanted.Text })
}

// explain takes apart the score of the record with a number.
func explain(ranking *store.Ranking, num int, cosine, factor float64) *explanation {
	found := []termScore{}
	var bm25, foundWeight, wholeWeight float64

	for i, score := range ranking.Parts(num) {
		t := ranking.Terms[i]
		bm25 += score

		if score > 0 || t.Skipped {
			foundWeight += t.Rarity
			found = append(found, termScore{
				Word:    strings.ToLower(t.Word),
				Term:    t.Text,
				Records: t.Records,
				Score:   rounded(score),
				Skipped: t.Skipped,
			})
		}

		// In a small store, the true rarity of a word that no record has would outweigh all that is found.
		if t.Records == 0 {
			wholeWeight += highestRarity(ranking)
		} else {
			wholeWeight += t.Rarity
		}
	}

	return &explanation{
		Terms:      found,
		BM25:       rounded(bm25),
		Similarity: rounded(cosine),
		Factor:     factor,
		covered:    foundWeight / max(wholeWeight, 1e-9),
	}
}

// highestRarity returns the rarity of the query's rarest word that some record has.
func highestRarity(ranking *store.Ranking) float64 {
	highest := 0.0
	for _, t := range ranking.Terms {
		if t.Records > 0 {
			highest = max(highest, t.Rarity)
		}
	}
	return highest
}
