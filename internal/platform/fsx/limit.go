package fsx

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// TooLargeError is the refusal of input past a limit. It reads as the end of a sentence about that input.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string { return "is larger than the limit of " + text.Size(e.Limit) }

// IsTooLarge reports whether an error is a TooLargeError.
func IsTooLarge(err error) bool {
	_, found := errors.AsType[TooLargeError](err)
	return found
}

// Limit returns a reader that fails with TooLargeError if r has more than limit bytes: at once if r is a file whose
// size says so, and otherwise at the first byte too many.
func Limit(r io.Reader, limit int) io.Reader {
	return &limited{r: r, limit: limit, isPast: bytesLeft(r) > int64(limit)}
}

// LimitText is Limit for text as people save it, which it decodes as text.NewReader does.
func LimitText(r io.Reader, limit int) io.Reader {
	size := bytesLeft(r)

	var start bytes.Buffer
	_, _ = io.CopyN(&start, r, int64(len(text.BOM))) // the next read fails again
	whole := io.MultiReader(&start, r)
	if !text.HasBOM(start.Bytes()) {
		return &limited{r: whole, limit: limit, isPast: size > int64(limit)}
	}

	leastDecoded := (size - int64(len(text.BOM))) / 2 // UTF-16 takes up to twice the room
	return &limited{r: text.NewReader(whole), limit: limit, isPast: leastDecoded > int64(limit)}
}

// bytesLeft returns how much of a file is still to be read, or 0 where that is not known, as for a pipe.
func bytesLeft(r io.Reader) int64 {
	f, ok := r.(*os.File)
	if !ok {
		return 0
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0
	}
	return info.Size() - offset
}

type limited struct {
	r      io.Reader
	limit  int
	read   int
	isPast bool
}

func (l *limited) Read(p []byte) (int, error) {
	if l.isPast {
		return 0, TooLargeError{l.limit}
	}

	n, err := l.r.Read(p[:min(len(p), l.limit-l.read+1)])
	l.read += n
	l.isPast = l.read > l.limit
	if l.isPast {
		return n - 1, TooLargeError{l.limit}
	}
	return n, err
}

// ReadAll is io.ReadAll for a reader that may be refused. After an error it returns nothing, and so has never held
// what it read twice.
func ReadAll(r io.Reader) ([]byte, error) {
	const largestChunk = 4 << 20

	var chunks [][]byte
	chunk := make([]byte, 0, bytes.MinRead)
	for {
		n, err := r.Read(chunk[len(chunk):cap(chunk)])
		chunk = chunk[:len(chunk)+n]
		switch {
		case errors.Is(err, io.EOF) && chunks == nil:
			return chunk, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(append(chunks, chunk), nil), nil
		case err != nil:
			return nil, err
		case len(chunk) == cap(chunk):
			chunks = append(chunks, chunk)
			chunk = make([]byte, 0, min(2*cap(chunk), largestChunk))
		}
	}
}

// ReadFile is os.ReadFile for a file that someone else writes. It refuses one past a limit as invalid input.
func ReadFile(name string, limit int) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	data, err := ReadAll(Limit(f, limit))
	if IsTooLarge(err) {
		return nil, fault.New(fault.Invalid, "%s %v", name, err)
	}
	return data, err
}
