package e2e

import (
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// The files in testdata/format1 are never written again: every later release must open them.
func TestFormatOneStillOpens(t *testing.T) {
	t.Parallel()
	inFiles(t)
	const digest = "10296bcb0c3c890b7ae9afcfb7906db440bddd3d8bdb686015ec4bc2942cfc58"
	p := newProject(t)
	bundle, err := filepath.Abs("testdata/format1/repository.bundle")
	check(t, err)
	p.git("clone", "--quiet", "--mirror", bundle, "../origin.git")
	for _, from := range []string{"log", "store"} {
		p.git("clone", "--quiet", "--branch", "main", "../origin.git", "../"+from)
		clone := p
		if clone.dir = filepath.Join(p.home, from); from == "log" {
			clone.ok("init", "none")
			clone.ok("sync")
		} else {
			packed, err := os.Open("testdata/format1/store.gz")
			check(t, err)
			unpacked, err := gzip.NewReader(packed)
			check(t, err)
			data, err := io.ReadAll(unpacked)
			check(t, cmp.Or(err, packed.Close(), fsx.Save(filepath.Join(clone.dir, ".git/belay/belay.db"), data)))
		}
		if got := clone.ok("doctor", "--strict").Data.StateDigest; got != digest {
			t.Errorf("from the %s, the state is %s", from, got)
		}
		contains(t, clone.ok("task", "ready").whole, "Refresh tokens")
		contains(t, clone.ok("search", "hour").whole, "Tokens last an hour")
		contains(t, clone.ok("mission", "list").whole, `"recipe":"ideate"`)
		contains(t, clone.ok("skill", "show", "tidy").whole, "Sweep.")
		clone.ok("verify", "HEAD~")
		clone.ok("task", "add", "It still takes writes")
	}
}
