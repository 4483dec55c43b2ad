//go:build !darwin

package fsx

import "errors"

// cloneBlocks leaves it to the copy. On Linux that is copy_file_range, with which Btrfs, XFS and ZFS share blocks.
func cloneBlocks(_, _ string) error { return errors.ErrUnsupported }
