package blob_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
)

func newStore(t *testing.T) blob.Store {
	return blob.Store{DB: kv.DB(filepath.Join(t.TempDir(), "copies", "db"))}
}

// noise returns bytes that do not compress.
func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return data
}

func put(t *testing.T, s blob.Store, data []byte) string {
	t.Helper()
	sum := fsx.Sum(data)
	if _, err := s.Put(t.Context(), []blob.Blob{{Sum: sum, Data: data}}); err != nil {
		t.Fatal(err)
	}
	return sum
}

func has(t *testing.T, s blob.Store, sum string) bool {
	t.Helper()
	_, err := s.Get(t.Context(), sum)
	if err != nil && !errors.Is(err, blob.ErrLost) {
		t.Fatal(err)
	}
	return err == nil
}

func TestVersionsComeBackWhole(t *testing.T) {
	s := newStore(t)
	for _, data := range [][]byte{{}, []byte("x"), noise(1, 13<<10), bytes.Repeat([]byte{0}, 1<<20), noise(2, 9<<20)} {
		got, err := s.Get(t.Context(), put(t, s, data))
		if err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes came back as %d: %v", len(data), len(got), err)
		}
	}
}

func TestNearVersionsShareTheirBytes(t *testing.T) {
	s := newStore(t)
	data := noise(1, 200<<10)
	for i := range 100 {
		data = slices.Insert(data, i*2000, 'x')
		put(t, s, data)
	}
	if s.Size() > 2<<20 {
		t.Errorf("100 edits of 200 KB take %d bytes", s.Size())
	}
}

func TestTrimTakesTheOldestFirstAndThePreciousLast(t *testing.T) {
	const size = 100 << 10
	s := newStore(t)
	var sums []string
	for i := range byte(5) {
		sums = append(sums, put(t, s, noise(i, size)))
	}
	worth := map[string]blob.Worth{sums[0]: blob.Pinned, sums[1]: blob.Precious}

	// Each step trims what the one before has left.
	for _, c := range []struct {
		policy blob.Policy
		want   []bool
	}{
		{policy: blob.Policy{Bytes: 0, DryRun: true}, want: []bool{true, true, true, true, true}},
		{policy: blob.Policy{Bytes: size * 9 / 2}, want: []bool{true, true, false, true, true}},
		{policy: blob.Policy{Bytes: size * 7 / 2}, want: []bool{true, true, false, false, true}},
		{policy: blob.Policy{Bytes: size * 9, Since: time.Now()}, want: []bool{true, true, false, false, false}},
		{policy: blob.Policy{Bytes: 0}, want: []bool{true, false, false, false, false}},
	} {
		c.policy.Worth = worth
		if _, err := s.Trim(t.Context(), c.policy); err != nil {
			t.Fatal(err)
		}
		for i, sum := range sums {
			if has(t, s, sum) != c.want[i] {
				t.Errorf("with %d bytes, version %d is kept: %t", c.policy.Bytes, i, !c.want[i])
			}
		}
	}
}

func TestEraseLeavesNoTrace(t *testing.T) {
	s := newStore(t)
	secret := noise(9, 40) // deflate stores noise as it is
	clean := noise(1, 100<<10)
	kept := put(t, s, clean)
	put(t, s, slices.Insert(slices.Clone(clean), 50<<10, secret...))
	inFile := func() bool {
		data, err := os.ReadFile(string(s.DB))
		if err != nil {
			t.Fatal(err)
		}
		return bytes.Contains(data, secret)
	}

	sums, err := s.Holding(t.Context(), string(secret))
	if err != nil || len(sums) != 1 || !inFile() {
		t.Fatalf("the secret is in %v: %v", sums, err)
	}

	if err := s.Erase(t.Context(), sums); err != nil {
		t.Fatal(err)
	}
	if inFile() || !has(t, s, kept) {
		t.Errorf("the secret is in the file: %t; its neighbour is kept: %t", inFile(), has(t, s, kept))
	}
}

func TestAnUnreadableFileIsSetAside(t *testing.T) {
	s := newStore(t)
	put(t, s, []byte("before"))
	if err := os.WriteFile(string(s.DB), noise(1, 64<<10), 0o600); err != nil {
		t.Fatal(err)
	}
	if !has(t, s, put(t, s, []byte("after"))) {
		t.Error("the store did not begin anew")
	}
	if _, err := os.Stat(s.SetAside()); err != nil {
		t.Error(err)
	}
}
