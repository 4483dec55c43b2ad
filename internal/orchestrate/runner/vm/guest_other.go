//go:build !linux

package vm

import "errors"

// Guest is the first process of a machine, which runs Linux.
func Guest() error { return errors.New("this is only for the first process of a VM") }
