package vm

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorktree(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{"a": {Data: []byte("1")}, "d/b": {Data: []byte("2")}, "z": {}}))
	return dir
}

func mustList(t *testing.T, dir string) listing {
	t.Helper()
	all, err := list(dir)
	check(t, err)
	return all
}

func TestTheGuestsChangesComeBack(t *testing.T) {
	for name, change := range map[string]func(guest *os.Root) error{
		"nothing":          func(*os.Root) error { return nil },
		"an edit":          func(guest *os.Root) error { return guest.WriteFile("a", []byte("3"), 0o644) },
		"a mode":           func(guest *os.Root) error { return guest.Chmod("a", 0o755) },
		"a link":           func(guest *os.Root) error { return guest.Symlink("d/b", "link") },
		"a deleted folder": func(guest *os.Root) error { return guest.RemoveAll("d") },
		"a folder that became a file": func(guest *os.Root) error {
			if err := guest.RemoveAll("d"); err != nil {
				return err
			}
			return guest.Rename("a", "d")
		},
	} {
		t.Run(name, func(t *testing.T) {
			host := newWorktree(t)
			guest := newWorktree(t)
			before := mustList(t, guest)
			root, err := os.OpenRoot(guest)
			check(t, err)
			defer root.Close()
			check(t, change(root))

			var changes bytes.Buffer
			check(t, pack(&changes, guest, before))
			check(t, unpack(&changes, host))

			got := mustList(t, host)
			want := mustList(t, guest)
			if !maps.Equal(got, want) {
				t.Errorf("the host has %v, and the guest %v", got, want)
			}
		})
	}
}

func TestAWalkThatFailsDeletesNothingOnTheHost(t *testing.T) {
	host := newWorktree(t)
	guest := newWorktree(t)
	before := mustList(t, guest)
	if err := os.Mkdir(filepath.Join(guest, "b\xff"), 0o777); err != nil { // a walk cannot enter it
		t.Skip("this file system takes only names in UTF-8")
	}
	w := newWire(&bytes.Buffer{})

	sendErr := w.sendStream(worktreeStream, func(out io.Writer) error { return pack(out, guest, before) })
	receiveErr := w.receiveFiles(worktreeStream, dropFrame, host)

	if sendErr == nil || !errors.Is(receiveErr, io.ErrUnexpectedEOF) {
		t.Errorf("the guest got %v, and the host %v", sendErr, receiveErr)
	}
	if _, err := os.Stat(filepath.Join(host, "z")); err != nil {
		t.Errorf("a file that the walk did not reach is gone: %v", err)
	}
}

func TestAnEntryStaysInsideTheWorktreeAndOutOfGit(t *testing.T) {
	for name, want := range map[string]string{
		"./new/file":      "new/file",
		"/absolute":       "absolute",
		"../above":        "above",
		".git/config":     "",
		"sub/.GIT/config": "",
	} {
		t.Run(name, func(t *testing.T) {
			var data bytes.Buffer
			archive := tar.NewWriter(&data)
			check(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644}))
			check(t, archive.Close())
			dir := filepath.Join(t.TempDir(), "worktree")
			check(t, os.Mkdir(dir, 0o777))

			check(t, unpack(&data, dir))

			var expected []string // with none, the folder must be empty
			if want != "" {
				expected = append(expected, want)
			}
			check(t, fstest.TestFS(os.DirFS(dir), expected...))
		})
	}
}
