package vm

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/belay-dev/belay/internal/platform/proc"
)

func TestTheHostGetsTheFollowedLogsAndNoMore(t *testing.T) {
	long := strings.Repeat("line\n", maxFrame)
	home := t.TempDir()
	check(t, os.CopyFS(home, fstest.MapFS{
		"logs/deep/a.jsonl": {Data: []byte(long)},
		"logs/login.json":   {Data: []byte("x")},
		"other/b.jsonl":     {Data: []byte("x")},
	}))

	w := newWire(&bytes.Buffer{})
	finish := w.followLogs(home, "logs")
	finish()
	check(t, w.sendJSON(resultStream, result{Fault: "it has no files to send"}))

	m := Machine{HomeCopy: filepath.Join(t.TempDir(), "home")}
	_, err := m.receiveResult(w, proc.Command{})
	check(t, err)

	got, err := os.ReadFile(filepath.Join(m.HomeCopy, "logs/deep/a.jsonl"))
	if err != nil || string(got) != long {
		t.Errorf("the host has %d bytes of %d: %v", len(got), len(long), err)
	}
	if all := mustList(t, m.HomeCopy); len(all) != 3 { // with its two folders
		t.Errorf("the host has %v", all)
	}
}

func TestALogStaysInItsFolder(t *testing.T) {
	if err := writeLogPiece(filepath.Join(t.TempDir(), "home"), []byte(`{"Name": "../a.jsonl"}`)); err == nil {
		t.Error("it was written outside")
	}
}
