package mcp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestACallRunsOnlyInsideTheRoots(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"root/inner", "root-too"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(top, "root-too"), filepath.Join(top, "root/link")); err != nil {
		t.Fatal(err)
	}

	r, err := newRoots(top, []string{"root"})
	if err != nil {
		t.Fatal(err)
	}

	for cwd, want := range map[string]string{"": "root", "inner": "root/inner", "inner/..": "root"} {
		got, err := r.enter(cwd)
		if err != nil || got != filepath.Join(top, want) {
			t.Errorf("%q leads to %s (%v), want %s", cwd, got, err, want)
		}
	}

	refused := map[string]fault.Code{
		"..":          fault.Refused,
		"../root-too": fault.Refused,
		"link":        fault.Refused,
		"missing":     fault.Invalid,
	}
	for cwd, want := range refused {
		if _, err := r.enter(cwd); !fault.Is(err, want) {
			t.Errorf("%q gives %v, want %s", cwd, err, want)
		}
	}
}
