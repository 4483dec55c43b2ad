//go:build !linux

package fsx

import "os"

// startWriting leaves it all to the sync.
func startWriting(*os.File) {}
