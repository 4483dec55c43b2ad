package store

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// posting says that a record has a term. In an update, a weight of zero removes it.
type posting struct {
	num    uint32 // the record's
	weight byte   // how often it has the term, where the title counts for more
	length byte   // of its text; see packLength
}

// postingSize is the number of bytes of a stored posting.
const postingSize = 6

// packLength stores a length as a logarithm, which keeps it within 5%.
func packLength(n int) byte { return byte(min(math.Round(12*math.Log(float64(n+1))), 255)) }

func unpackLength(b byte) float64 { return math.Expm1(float64(b) / 12) }

// postings is a list as it is stored, sorted by the records' numbers.
type postings []byte

func (ps postings) count() int { return len(ps) / postingSize }

func (ps postings) at(i int) posting {
	raw := ps[i*postingSize:][:postingSize]
	return posting{num: binary.BigEndian.Uint32(raw), weight: raw[4], length: raw[5]}
}

// start returns the number of the first record, by which the list's row is named.
func (ps postings) start() uint32 { return ps.at(0).num }

// with appends a posting.
func (ps postings) with(p posting) postings {
	ps = binary.BigEndian.AppendUint32(ps, p.num)
	return append(ps, p.weight, p.length)
}

// find returns the posting of a record.
func (ps postings) find(num uint32) (posting, bool) {
	i := sort.Search(ps.count(), func(i int) bool { return ps.at(i).num >= num })
	if i == ps.count() || ps.at(i).num != num {
		return posting{}, false
	}
	return ps.at(i), true
}

// sortUpdates orders updates by their records. Those of one record stay in the order in which they were made.
func sortUpdates(updates []posting) {
	slices.SortStableFunc(updates, func(a, b posting) int { return cmp.Compare(a.num, b.num) })
}

// updatesWithin returns those of some sorted updates whose records are from one number to another.
func updatesWithin(updates []posting, from, to uint32) []posting {
	first := sort.Search(len(updates), func(i int) bool { return updates[i].num >= from })
	end := sort.Search(len(updates), func(i int) bool { return updates[i].num > to })
	return updates[first:end]
}

// without returns the list but for the records that some sorted updates concern.
func (ps postings) without(updates []posting) postings {
	if ps.count() == 0 {
		return ps
	}
	removals := slices.Clone(updatesWithin(updates, ps.start(), ps.at(ps.count()-1).num))
	if len(removals) == 0 {
		return ps
	}

	for i := range removals {
		removals[i].weight = 0
	}
	return ps.merged(removals)
}

// merged returns the list with some sorted updates. The last update for a record wins.
func (ps postings) merged(updates []posting) postings {
	merged := make(postings, 0, len(ps)+len(updates)*postingSize)
	rest := ps
	for i, update := range updates {
		isOverruled := i+1 < len(updates) && updates[i+1].num == update.num
		if isOverruled {
			continue
		}

		for rest.count() > 0 && rest.start() <= update.num {
			if rest.start() < update.num {
				merged = append(merged, rest[:postingSize]...)
			}
			rest = rest[postingSize:]
		}
		if update.weight > 0 {
			merged = merged.with(update)
		}
	}
	return append(merged, rest...)
}
