package blob

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"

	"github.com/restic/chunker"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// An edit costs about one chunk, so chunks are small. At this size deflate
// does as well as zstd, and adds nothing to each start of the program.
const (
	minChunk    = 2 << 10
	averageBits = 12
	usualChunk  = minChunk + 1<<averageBits
	maxChunk    = 32 << 10

	// Setting up the compressor costs a megabyte, which makes a short command collect garbage.
	// A few small files are not worth it.
	minDeflated = 24 << 10 // bytes in one write

	// Any irreducible polynomial serves, but with another one new versions share nothing with the kept ones.
	polynomial = chunker.Pol(0x3DA3358B4DC173)
)

// piece is a chunk before it is stored.
type piece struct {
	data []byte
	hash string // empty for a version of one chunk, which shares nothing
}

// writer holds the buffers that cutting and compressing need. They are large, so it makes them on first use.
type writer struct {
	cutter   *chunker.Chunker
	deflater *flate.Writer
	isSmall  bool  // all that it is to write is too little to be worth compressing
	written  int64 // compressed bytes
}

func (w *writer) cut(data []byte) ([]piece, error) {
	if len(data) <= 2*usualChunk {
		return []piece{{data: data}}, nil
	}

	if w.cutter == nil {
		w.cutter = chunker.New(nil, polynomial)
	}
	w.cutter.ResetWithBoundaries(bytes.NewReader(data), polynomial, minChunk, maxChunk)
	w.cutter.SetAverageBits(averageBits)

	var pieces []piece
	buffer := make([]byte, maxChunk)
	for {
		chunk, err := w.cutter.Next(buffer)
		if errors.Is(err, io.EOF) {
			return pieces, nil
		}
		if err != nil {
			return nil, err
		}

		// The piece points into data, since the next chunk overwrites the buffer.
		hash := sha256.Sum256(chunk.Data)
		pieces = append(pieces, piece{data: data[chunk.Start : chunk.Start+chunk.Length], hash: string(hash[:])})
	}
}

// store keeps the pieces that are new, and names them all.
func (w *writer) store(tx *kv.Tx, pieces []piece) ([]ref, error) {
	refs := make([]ref, len(pieces))
	for i, p := range pieces {
		stored, err := w.findOrAdd(tx, p)
		if err != nil {
			return nil, err
		}
		refs[i] = stored
	}
	return refs, nil
}

func (w *writer) findOrAdd(tx *kv.Tx, p piece) (ref, error) {
	known, found, err := shared.Get(tx, p.hash)
	if err != nil {
		return ref{}, err
	}
	if found {
		return known, nil
	}
	return w.add(tx, p)
}

func (w *writer) add(tx *kv.Tx, p piece) (ref, error) {
	packed, err := w.deflate(p.data)
	if err != nil {
		return ref{}, err
	}
	num, err := chunks.Next(tx)
	if err != nil {
		return ref{}, err
	}

	added := ref{Num: num, Size: int64(len(packed))}
	w.written += added.Size
	if err := chunks.Put(tx, added.key(), packed); err != nil {
		return ref{}, err
	}

	if p.hash == "" {
		return added, nil
	}
	return added, shared.Put(tx, p.hash, added)
}

func (w *writer) deflate(data []byte) ([]byte, error) {
	if w.isSmall {
		return uncompressedBlock(data), nil
	}

	var packed bytes.Buffer
	if w.deflater == nil {
		w.deflater, _ = flate.NewWriter(&packed, flate.BestSpeed) // the level is valid
	} else {
		w.deflater.Reset(&packed)
	}

	if _, err := w.deflater.Write(data); err != nil {
		return nil, err
	}
	if err := w.deflater.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// uncompressedBlock returns data as one deflate block that is not compressed (RFC 1951, 3.2.4).
func uncompressedBlock(data []byte) []byte {
	const lastStoredBlock = 1
	block := binary.LittleEndian.AppendUint16([]byte{lastStoredBlock}, uint16(len(data)))
	block = binary.LittleEndian.AppendUint16(block, ^uint16(len(data)))
	return append(block, data...)
}
