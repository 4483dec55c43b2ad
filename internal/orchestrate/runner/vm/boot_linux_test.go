package vm

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAPortIsOpenedOnceItsDriverAllows(t *testing.T) {
	dir := t.TempDir()
	ready := filepath.Join(dir, "ready")
	check(t, os.Symlink(ready, filepath.Join(dir, "vport0p1")))
	time.AfterFunc(50*time.Millisecond, func() { _ = os.WriteFile(ready, nil, 0o600) }) // or else the test fails

	port, err := openPort(filepath.Join(dir, "vport*"))
	check(t, err)
	check(t, port.Close())
}
