//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// disk is the folder of a tmpfs that is small only while it is meant to be full. No fixed
// size would do: the slower one clone is, the more the others write while it is awaited.
type disk string

// ample bounds a run's memory. A tmpfs takes only as much as it holds.
const ample = 2 << 30

func (d disk) mount() error {
	if err := os.Mkdir(string(d), 0o777); err != nil {
		return err
	}
	return d.setSize(0, ample)
}

func (d disk) unmount() error { return syscall.Unmount(string(d), syscall.MNT_DETACH) }

// shrink leaves room for so many more bytes.
func (d disk) shrink(room int64) (err error) {
	for range 100 {
		var now syscall.Statfs_t
		if err := syscall.Statfs(string(d), &now); err != nil {
			return err
		}
		err = d.setSize(syscall.MS_REMOUNT, int64(now.Blocks-now.Bfree)*now.Bsize+room)
		if !errors.Is(err, syscall.EINVAL) { // which says that the agents have outgrown that size meanwhile
			break
		}
	}
	return err
}

func (d disk) restore() error { return d.setSize(syscall.MS_REMOUNT, ample) }

func (d disk) setSize(flags uintptr, size int64) error {
	if err := syscall.Mount("none", string(d), "tmpfs", flags, fmt.Sprint("size=", size)); err != nil {
		return fmt.Errorf("a tmpfs of %d bytes at %s: %w", size, d, err)
	}
	return nil
}
