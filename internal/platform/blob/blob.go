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

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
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

// Get returns a version, once it has checked its bytes.
func (s Store) Get(ctx context.Context, sum string) ([]byte, error) {
	var parts [][]byte
	err := s.View(ctx, func(tx *kv.Tx) (err error) {
		parts, err = chunksOf(tx, sum)
		return err
	})
	if err != nil {
		return nil, err
	}

	data, err := inflate(parts)
	if err != nil || fsx.Sum(data) != sum {
		return nil, Lost(sum)
	}
	return data, nil
}

// chunksOf returns a version's compressed chunks. One that is missing is empty, and so fails to inflate.
func chunksOf(tx *kv.Tx, sum string) ([][]byte, error) {
	v, found, err := versions.Get(tx, sum)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, Lost(sum)
	}

	parts := make([][]byte, len(v.Chunks))
	for i, r := range v.Chunks {
		parts[i], _, err = chunks.Get(tx, r.key())
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func inflate(parts [][]byte) ([]byte, error) {
	inflater := flate.NewReader(nil)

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
