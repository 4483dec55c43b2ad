package blob

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

const (
	// batchBytes bounds one transaction, and so how long others wait for it.
	batchBytes = 4 << 20
	batchBlobs = 1000

	// A version's time of use is coarse, so that most uses write nothing.
	useResolution = time.Hour
)

// Put makes versions durable, and counts as a use of them and of those that it is told to keep using.
// It returns the bytes that the store uses, or 0 if there was nothing to write.
func (s Store) Put(ctx context.Context, blobs []Blob, stillUsed ...string) (int64, error) {
	todo, err := s.findWork(ctx, blobs, stillUsed)
	if err != nil {
		return 0, err
	}

	var used int64
	w := writer{isSmall: totalSize(todo.missing) < minDeflated}
	for len(todo.missing) > 0 || len(todo.aged) > 0 {
		batch, rest := nextBatch(todo.missing)
		used, err = s.write(ctx, &w, batch, todo.aged)
		if err != nil {
			return 0, err
		}
		todo = work{missing: rest}
	}
	return used, nil
}

// work is what a Put has to write.
type work struct {
	missing []Blob   // the versions that the store lacks
	aged    []string // the sums of those whose time of use is old
}

// findWork only reads, so that a Put which brings nothing new does not wait for the disk.
func (s Store) findWork(ctx context.Context, blobs []Blob, stillUsed []string) (work, error) {
	var todo work
	if len(blobs) == 0 && len(stillUsed) == 0 {
		return todo, nil
	}

	err := s.View(ctx, func(tx *kv.Tx) error {
		for _, b := range blobs {
			found, err := todo.lookUp(tx, b.Sum)
			if err != nil {
				return err
			}
			if !found {
				todo.missing = append(todo.missing, b)
			}
		}
		for _, sum := range stillUsed {
			if _, err := todo.lookUp(tx, sum); err != nil {
				return err
			}
		}
		return nil
	})
	return todo, err
}

// lookUp reports whether the store has a version, and notes it if its time of use is old.
func (w *work) lookUp(tx *kv.Tx, sum string) (bool, error) {
	v, found, err := versions.Get(tx, sum)
	if err != nil {
		return false, err
	}
	if found && time.Since(time.Unix(0, v.Used)) > useResolution {
		w.aged = append(w.aged, sum)
	}
	return found, nil
}

func totalSize(blobs []Blob) int {
	size := 0
	for _, b := range blobs {
		size += len(b.Data)
	}
	return size
}

// nextBatch takes as many blobs as one transaction may hold, and at least one.
func nextBatch(blobs []Blob) (batch, rest []Blob) {
	size := 0
	for i, b := range blobs {
		size += len(b.Data)
		isFull := size > batchBytes || i == batchBlobs
		if isFull && i > 0 {
			return blobs[:i], blobs[i:]
		}
	}
	return blobs, nil
}

// write stores one batch, renews the time of use of the aged versions, and returns the bytes that the store uses.
func (s Store) write(ctx context.Context, w *writer, batch []Blob, aged []string) (int64, error) {
	piecesOf := make([][]piece, len(batch))
	for i, b := range batch {
		pieces, err := w.cut(b.Data)
		if err != nil {
			return 0, err
		}
		if err := s.writeAhead(ctx, w, pieces); err != nil {
			return 0, err
		}
		piecesOf[i] = pieces
	}

	var used int64
	now := time.Now().UnixNano()
	w.written = 0
	err := s.Update(ctx, func(tx *kv.Tx) error {
		for i, b := range batch {
			if err := addVersion(tx, w, b.Sum, piecesOf[i], now); err != nil {
				return err
			}
		}
		used = tx.Used() + w.written
		return markUsed(tx, aged, now)
	})
	return used, err
}

func addVersion(tx *kv.Tx, w *writer, sum string, pieces []piece, now int64) error {
	if versions.Has(tx, sum) { // another process was first, or it was given twice
		return nil
	}

	refs, err := w.store(tx, pieces)
	if err != nil {
		return err
	}
	return versions.Put(tx, sum, version{Used: now, Chunks: refs})
}

// writeAhead stores a large version's chunks in short transactions, so that the one which names it finds them.
func (s Store) writeAhead(ctx context.Context, w *writer, pieces []piece) error {
	const perTransaction = batchBytes / usualChunk

	for ; len(pieces) > perTransaction; pieces = pieces[perTransaction:] {
		err := s.Update(ctx, func(tx *kv.Tx) error {
			_, err := w.store(tx, pieces[:perTransaction])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func markUsed(tx *kv.Tx, sums []string, now int64) error {
	for _, sum := range sums {
		v, found, err := versions.Get(tx, sum)
		if err != nil {
			return err
		}
		if !found {
			continue
		}

		v.Used = now
		if err := versions.Put(tx, sum, v); err != nil {
			return err
		}
	}
	return nil
}
