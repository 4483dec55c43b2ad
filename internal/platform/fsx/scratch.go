package fsx

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveScratch deletes a folder that a program has worked in, with the read-only folders that some caches make.
func RemoveScratch(dir string) error {
	if err := os.RemoveAll(dir); err == nil {
		return nil
	}

	// What this cannot open up, RemoveAll reports.
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// SizeOnDisk sums up a file, or the files in a folder. Only a count depends on it, so it passes over failures.
func SizeOnDisk(name string) int64 {
	var size int64
	_ = filepath.Walk(name, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}
