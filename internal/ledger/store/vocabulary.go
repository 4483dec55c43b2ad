package store

import (
	"strings"

	"github.com/belay-dev/belay/internal/platform/terms"
)

// termID is a term's place in a vocabulary.
type termID uint32

// shortWord is a word and the zeros that follow it. As a key it needs no second look into memory, as a string does, and
// gives the collector nothing to follow.
type shortWord [12]byte

// vocabulary numbers terms as they are met, and stems each word once. Its zero value is ready for use.
type vocabulary struct {
	terms   []string
	byTerm  map[string]termID
	byShort map[shortWord]termID
	byLong  map[string]termID
}

func (v *vocabulary) countWords() int { return len(v.byShort) + len(v.byLong) }

func (v *vocabulary) termOf(word string) termID {
	if v.byTerm == nil {
		v.byTerm = map[string]termID{}
		v.byShort = map[shortWord]termID{}
		v.byLong = map[string]termID{}
	}

	var short shortWord
	if copy(short[:], word) == len(word) {
		id, isMet := v.byShort[short]
		if !isMet {
			id = v.stem(word)
			v.byShort[short] = id
		}
		return id
	}

	id, isMet := v.byLong[word]
	if !isMet {
		id = v.stem(word)
		v.byLong[strings.Clone(word)] = id
	}
	return id
}

// stem clones what it keeps, since a word would otherwise keep its whole text alive.
func (v *vocabulary) stem(word string) termID {
	term := terms.Stem(word)
	id, isMet := v.byTerm[term]
	if !isMet {
		id = termID(len(v.terms))
		v.terms = append(v.terms, strings.Clone(term))
		v.byTerm[v.terms[id]] = id
	}
	return id
}
