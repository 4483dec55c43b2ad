package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// soaking reports whether the slowest tests should run at full size, as `make soak` asks.
func soaking() bool { return os.Getenv("BELAY_SOAK") != "" }

// skipOnServer skips a test that is about the store's own file, or about clones that each have one.
func skipOnServer(t *testing.T) {
	if database(t) != nil {
		t.Skip("the store is on a server")
	}
}

// skipIfShort skips a test in the runs that repeat the suite, with the race detector or on a server.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
}

// sharedData returns a path in the public data sets, which are not part of this repository.
func sharedData(t *testing.T, path string) string {
	t.Helper()
	name, err := filepath.Abs(filepath.Join("../../shared/data", path))
	check(t, err)

	_, err = os.Stat(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return name
}

// needsSystem skips a test that is slow, or needs other people's large programs, unless `make test-system` runs it.
func needsSystem(t *testing.T, programs ...string) {
	t.Helper()
	if os.Getenv("BELAY_TEST_SYSTEM") == "" {
		t.Skip("make test-system runs it")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatal(err)
		}
	}
}

func needsRelease(t *testing.T) {
	if os.Getenv("BELAY_TEST_RELEASE") == "" {
		t.Skip("make test-release builds what it needs")
	}
}
