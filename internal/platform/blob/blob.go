// Package blob keeps versions of files by their SHA-256. A version is cut into
// compressed chunks at places that its content chooses, so versions that are
// nearly the same share nearly all their bytes.
package blob

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
)

const (
	// batchBytes bounds one transaction, and so how long others wait for it.
	batchBytes = 4 << 20
	batchBlobs = 1000

	// A version's time of use is coarse, so that most uses write nothing.
	useGrain = time.Hour
)

// ErrLost means that a version cannot be had, now or later.
var ErrLost = errors.New("was pruned or is damaged")

// Lost returns ErrLost for one version.
func Lost(sum string) error { return fmt.Errorf("the copy of version %.12s %w", sum, ErrLost) }

// version lists the chunks of one content.
type version struct {
	Used   int64 `cbor:"1,keyasint"` // Unix nanoseconds
	Chunks []ref `cbor:"2,keyasint"`
}

// ref names a chunk. Chunks are numbered so that new ones are appended, which fills the file's pages.
type ref struct {
	_    struct{} `cbor:",toarray"`
	Num  uint64
	Size int64 // compressed
}

func (r ref) key() string { return string(binary.BigEndian.AppendUint64(nil, r.Num)) }

const (
	versions = kv.Table[version]("versions") // by SHA-256 in hex
	chunks   = kv.Table[[]byte]("chunks")    // by number
	shared   = kv.Table[ref]("shared")       // by the chunk's own hash, for versions of more than one
)

// Store is a file of versions.
type Store struct{ kv.DB }

// Blob is a version to keep.
type Blob struct {
	Sum  string // of Data
	Data []byte
}

// Put makes versions durable, and counts as a use of them and of those that it is told to keep using.
// It returns the bytes that the store uses, or 0 if there was nothing to write.
func (s Store) Put(ctx context.Context, blobs []Blob, stillUsed ...string) (used int64, err error) {
	missing, aged, err := s.survey(ctx, blobs, stillUsed)
	if err != nil {
		return 0, err
	}
	size := 0
	for _, b := range missing {
		size += len(b.Data)
	}
	w := writer{isSmall: size < leastDeflated}
	for len(missing)+len(aged) > 0 {
		var batch []Blob
		batch, missing = nextBatch(missing)
		if used, err = s.write(ctx, &w, batch, aged); err != nil {
			return 0, err
		}
		aged = nil
	}
	return used, nil
}

// survey finds the versions that the store lacks, and those whose time of use is old.
func (s Store) survey(ctx context.Context, blobs []Blob, stillUsed []string) (missing []Blob, aged []string, err error) {
	if len(blobs)+len(stillUsed) == 0 {
		return nil, nil, nil
	}
	err = s.View(ctx, func(tx *kv.Tx) error {
		has := func(sum string) (bool, error) {
			v, found, err := versions.Get(tx, sum)
			if found && time.Since(time.Unix(0, v.Used)) > useGrain {
				aged = append(aged, sum)
			}
			return found, err
		}
		for _, b := range blobs {
			found, err := has(b.Sum)
			if err != nil {
				return err
			}
			if !found {
				missing = append(missing, b)
			}
		}
		for _, sum := range stillUsed {
			if _, err := has(sum); err != nil {
				return err
			}
		}
		return nil
	})
	return missing, aged, err
}

func nextBatch(blobs []Blob) (batch, rest []Blob) {
	size := 0
	for i, b := range blobs {
		size += len(b.Data)
		if i > 0 && (size > batchBytes || i == batchBlobs) {
			return blobs[:i], blobs[i:]
		}
	}
	return blobs, nil
}

func (s Store) write(ctx context.Context, w *writer, batch []Blob, aged []string) (used int64, err error) {
	pieces := make([][]piece, len(batch))
	for i, b := range batch {
		if pieces[i], err = w.cut(b.Data); err != nil {
			return 0, err
		}
		if err := s.writeAhead(ctx, w, pieces[i]); err != nil {
			return 0, err
		}
	}

	now := time.Now().UnixNano()
	w.written = 0
	err = s.Update(ctx, func(tx *kv.Tx) error {
		for i, b := range batch {
			if versions.Has(tx, b.Sum) {
				continue
			}
			refs, err := w.store(tx, pieces[i])
			if err != nil {
				return err
			}
			if err := versions.Put(tx, b.Sum, version{Used: now, Chunks: refs}); err != nil {
				return err
			}
		}
		used = tx.Used() + w.written
		return markUsed(tx, aged, now)
	})
	return used, err
}

// writeAhead stores a large version's chunks in short transactions, so that the one which names it finds them.
func (s Store) writeAhead(ctx context.Context, w *writer, pieces []piece) error {
	const most = batchBytes / usualChunk
	for ; len(pieces) > most; pieces = pieces[most:] {
		err := s.Update(ctx, func(tx *kv.Tx) error {
			_, err := w.store(tx, pieces[:most])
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

// Get returns a version, once it has checked its bytes.
func (s Store) Get(ctx context.Context, sum string) ([]byte, error) {
	var parts [][]byte
	err := s.View(ctx, func(tx *kv.Tx) error {
		v, found, err := versions.Get(tx, sum)
		if err != nil {
			return err
		}
		if !found {
			return Lost(sum)
		}
		parts = make([][]byte, len(v.Chunks))
		for i, r := range v.Chunks {
			if parts[i], _, err = chunks.Get(tx, r.key()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	data, err := inflate(flate.NewReader(nil), parts)
	if err != nil || fsx.Sum(data) != sum {
		return nil, Lost(sum)
	}
	return data, nil
}

func inflate(inflater io.Reader, parts [][]byte) ([]byte, error) {
	var data bytes.Buffer
	for _, part := range parts {
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(part), nil); err != nil {
			return nil, err
		}
		if _, err := data.ReadFrom(inflater); err != nil {
			return nil, err
		}
	}
	return data.Bytes(), nil
}
