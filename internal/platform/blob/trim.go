package blob

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Worth says how long a version outlasts others.
type Worth int

// The worths, from the least.
const (
	Ordinary Worth = iota // it goes when it is old, or among the first when room is short
	Precious              // it goes only when room is short, and last
	Pinned                // it stays
)

// Policy says what a trim keeps.
type Policy struct {
	Since  time.Time // of the last use of an ordinary version
	Bytes  int64
	Worth  map[string]Worth // by hash
	DryRun bool
}

// Trimmed is what a trim took away, and what it left. The bytes are compressed ones.
type Trimmed struct {
	Versions    int
	Bytes, Left int64
}

// bookkeeping is about what a version costs beside its chunks.
const bookkeeping = 150

// entry is a version with its key.
type entry struct {
	version
	sum string
}

// Trim removes versions, the oldest first. Later versions use the room; Compact gives it back to the disk.
func (s Store) Trim(ctx context.Context, policy Policy) (Trimmed, error) {
	if s.Size() == 0 {
		return Trimmed{}, nil
	}

	transact := s.Update
	if policy.DryRun {
		transact = s.View
	}

	var trimmed Trimmed
	err := transact(ctx, func(tx *kv.Tx) error {
		all, err := entries(tx)
		if err != nil {
			return err
		}

		kept, going := policy.choose(all)
		trimmed = measure(kept, going)
		if policy.DryRun {
			return nil
		}
		return remove(tx, kept, going)
	})
	return trimmed, err
}

func entries(tx *kv.Tx) ([]entry, error) {
	var all []entry
	err := versions.Each(tx, "", func(sum string, v version) error {
		all = append(all, entry{version: v, sum: sum})
		return nil
	})
	return all, err
}

// choose fills the room with the most valuable versions, and among those with the latest.
func (p Policy) choose(all []entry) (kept, going []entry) {
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(p.Worth[b.sum], p.Worth[a.sum]), cmp.Compare(b.Used, a.Used))
	})

	counted := chunkSet{}
	room := p.Bytes
	for _, e := range all {
		worth := p.Worth[e.sum]
		cost := counted.missingBytes(e) + bookkeeping
		isOld := worth == Ordinary && e.Used < p.Since.UnixNano()
		if worth != Pinned && (isOld || cost > room) {
			going = append(going, e)
			continue
		}

		room -= cost
		counted.add(e)
		kept = append(kept, e)
	}
	return kept, going
}

// chunkSet holds chunks by their numbers.
type chunkSet map[uint64]bool

// missingBytes returns the size of those of a version's chunks that are not in the set.
func (s chunkSet) missingBytes(e entry) int64 {
	var size int64
	for _, r := range e.Chunks {
		if !s[r.Num] {
			size += r.Size
		}
	}
	return size
}

// add takes in a version's chunks, and returns the size of the new ones.
func (s chunkSet) add(e entry) int64 {
	var size int64
	for _, r := range e.Chunks {
		if !s[r.Num] {
			s[r.Num] = true
			size += r.Size
		}
	}
	return size
}

func measure(kept, going []entry) Trimmed {
	trimmed := Trimmed{Versions: len(going)}
	counted := chunkSet{}
	for _, e := range kept {
		trimmed.Left += counted.add(e)
	}
	for _, e := range going {
		trimmed.Bytes += counted.add(e)
	}
	return trimmed
}

// remove deletes versions, and every chunk that no kept version has.
func remove(tx *kv.Tx, kept, going []entry) error {
	live := chunkSet{}
	for _, e := range kept {
		live.add(e)
	}

	var candidates []ref
	for _, e := range going {
		if err := versions.Delete(tx, e.sum); err != nil {
			return err
		}
		candidates = append(candidates, e.Chunks...)
	}

	// This also finds the chunks of a large version whose writer died.
	err := shared.DeleteFunc(tx, "", func(_ string, r ref) bool {
		candidates = append(candidates, r)
		return !live[r.Num]
	})
	if err != nil {
		return err
	}

	for _, r := range candidates {
		if live[r.Num] {
			continue
		}
		if err := chunks.Delete(tx, r.key()); err != nil {
			return err
		}
	}
	return nil
}
