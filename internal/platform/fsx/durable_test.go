package fsx

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSaveWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	link := filepath.Join(dir, "link")
	check(t, Create(file, 0o750, Bytes([]byte("old"))))
	check(t, os.Symlink("file", link))

	check(t, Save(link, []byte("longer than before")))

	data, err := Read(file, int64(len("old")))
	check(t, err)
	info, err := os.Stat(file)
	check(t, err)
	if string(data) != "longer than before" || info.Mode().Perm() != 0o750 {
		t.Errorf("the file holds %q, with the mode %v", data, info.Mode())
	}
}

func TestAFailedReplaceLeavesOnlyTheOldFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	check(t, Save(file, []byte("old")))
	failure := errors.New("no more")

	err := Replace(file, 0o644, func(io.Writer) error { return failure })
	if !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}

	data, err := os.ReadFile(file)
	check(t, err)
	entries, err := os.ReadDir(dir)
	check(t, err)
	if string(data) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, and its folder %v", data, entries)
	}
}

func TestOnlyARegularFileHasASum(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "empty"), nil, 0o666))
	check(t, os.Symlink("empty", filepath.Join(dir, "link")))

	for name, want := range map[string]string{
		"empty":       "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"link":        "",
		".":           "",
		"missing":     "",
		"empty/below": "",
	} {
		got, err := SumFile(filepath.Join(dir, name))
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
