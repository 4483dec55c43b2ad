package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

type root string

func (r root) Hold(path string) bool { return fsx.Inside(string(r), path) }

func TestWhichFilesACallerMayName(t *testing.T) {
	inside, outside := fsx.Resolve(t.TempDir()), fsx.Resolve(t.TempDir())
	if err := os.Symlink(outside, filepath.Join(inside, "link")); err != nil {
		t.Fatal(err)
	}

	tests := []struct {
		name    string
		surface workspace.Surface
		path    string
		want    string // empty if it is refused
	}{
		{"the command line, anywhere", workspace.CommandLine, "link/new.txt", filepath.Join(outside, "new.txt")},
		{"the command line, a pipe", workspace.CommandLine, "/dev/stdin", "/dev/stdin"},
		{"MCP, a file yet to be made", workspace.MCP, "a/b/new.txt", filepath.Join(inside, "a", "b", "new.txt")},
		{"MCP, outside", workspace.MCP, outside, ""},
		{"MCP, through a link", workspace.MCP, "link/new.txt", ""},
		{"MCP, a pipe", workspace.MCP, "/dev/stdin", ""},
		{"HTTP", workspace.HTTP, "new.txt", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			origin := workspace.Origin{Surface: tt.surface, Dir: inside, Roots: root(inside)}
			got, err := origin.Locate("file", tt.path)
			if got != tt.want || fault.Is(err, fault.Refused) != (tt.want == "") {
				t.Errorf("got %q and %v, want %q", got, err, tt.want)
			}
		})
	}
}

func TestWarningsAreSaidOnceAndBounded(t *testing.T) {
	console := workspace.NewConsole(workspace.Unwatched{})
	for i := range 200 {
		console.Warn("warning %d", i/2)
	}

	got := console.Warnings()
	if len(got) != 51 || got[1] != "warning 1" || !strings.Contains(got[50], "left out") {
		t.Errorf("got %d warnings: %q", len(got), got)
	}
}
