package fsx

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"os"
	"syscall"
)

// noPolling is a flag that has no effect on a file or a folder. It spares the five system calls with which Go would
// otherwise find out that they cannot be polled.
const noPolling = syscall.O_NONBLOCK

// Open opens a regular file or a folder for reading.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|noPolling, 0) }

// Read returns the bytes of a regular file whose size is known, though it may have changed since.
func Read(path string, size int64) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(f); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// Sum returns the SHA-256 of data in hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// SumFile returns the SHA-256 of a regular file in hex, or "" if there is no such file at path.
func SumFile(path string) (string, error) {
	info, err := os.Lstat(path)
	if Missing(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", nil
	}
	return SumOf(path, info.Size())
}

// SumOf is SumFile for a file that is known to be regular, and of about this size.
func SumOf(path string, size int64) (string, error) {
	const maxBuffer = 64 << 10

	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()

	hash := sha256.New()
	buffer := make([]byte, min(size+1, maxBuffer))
	// A limit that is never reached keeps the file from choosing its own, larger buffer.
	if _, err := io.CopyBuffer(hash, io.LimitReader(f, math.MaxInt64), buffer); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
