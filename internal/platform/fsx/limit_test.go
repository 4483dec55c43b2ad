package fsx_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestLimitText(t *testing.T) {
	const limit = 1000
	full := strings.Repeat("x", limit)
	for name, c := range map[string]struct {
		saved, want string
		isRefused   bool
	}{
		"empty":                 {},
		"shorter than a mark":   {saved: "x", want: "x"},
		"at the limit":          {saved: full, want: full},
		"past it":               {saved: full + "x", isRefused: true},
		"a mark is not text":    {saved: "\xef\xbb\xbf" + full, want: full},
		"UTF-16 at the limit":   {saved: "\xff\xfe" + strings.Repeat("x\x00", limit), want: full},
		"UTF-16 past it":        {saved: "\xfe\xff" + strings.Repeat("\x00x", limit+1), isRefused: true},
		"UTF-16 that will grow": {saved: "\xff\xfe" + strings.Repeat("\xac\x20", limit/2), isRefused: true},
	} {
		pipe := iotest.OneByteReader(strings.NewReader(c.saved))
		for _, r := range []io.Reader{pipe, fileWith(t, c.saved)} {
			got, err := fsx.ReadAll(fsx.LimitText(r, limit))
			if string(got) != c.want || fsx.IsTooLarge(err) != c.isRefused || err != nil && !c.isRefused {
				t.Errorf("%s, from %T: %d bytes, %v", name, r, len(got), err)
			}
		}
	}
}

func TestLimitReadsNoMoreThanItMust(t *testing.T) {
	pipe := strings.NewReader(strings.Repeat("x", 100))
	if _, err := fsx.ReadAll(fsx.Limit(pipe, 10)); !fsx.IsTooLarge(err) || pipe.Len() != 89 {
		t.Errorf("%d bytes are left in a pipe: %v", pipe.Len(), err)
	}

	file := fileWith(t, strings.Repeat("x", 100))
	_, err := fsx.ReadAll(fsx.Limit(file, 10))
	if offset, _ := file.Seek(0, io.SeekCurrent); !fsx.IsTooLarge(err) || offset != 0 {
		t.Errorf("%d bytes were read of a file: %v", offset, err)
	}

	if _, err := file.Seek(90, io.SeekStart); err != nil {
		t.Fatal(err)
	}
	if rest, err := fsx.ReadAll(fsx.Limit(file, 10)); len(rest) != 10 {
		t.Errorf("the rest of a file is %q: %v", rest, err)
	}
}

func fileWith(t *testing.T, content string) *os.File {
	t.Helper()
	name := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}
