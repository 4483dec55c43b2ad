package tree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// sampleTree has three files, a nested repository, and symlinks to a file and to a folder.
func sampleTree(t *testing.T) *Tree {
	t.Helper()
	root := t.TempDir()
	for _, path := range []string{"file", "dir/inner", "nested/file", "nested/.git"} {
		name := filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte("text of "+path), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for link, target := range map[string]string{"link": "file", "linkdir": "dir"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	return At(root)
}

func TestReadRefusesWhatMayNotBeWritten(t *testing.T) {
	tree := sampleTree(t)
	cases := map[string]string{
		"../file":       "is not a path that Belay may write",
		".git/config":   "is not a path that Belay may write",
		"dir":           "is a folder",
		"file/below":    "lies under file, which is a file",
		"link":          "leads through the symlink link",
		"linkdir/inner": "leads through the symlink linkdir",
		"nested/file":   "lies in nested, which is another repository",
		"FILE":          "differs from file only in case",
		"Dir/new":       "differs from dir only in case",
	}
	for path, want := range cases {
		_, err := tree.Read(path)
		if !IsObstacle(err) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want the obstacle %q", path, err, want)
		}
	}
}

func TestObserveFindsWhatGitWould(t *testing.T) {
	tree := sampleTree(t)
	cases := map[string]File{
		"file":          NewFile([]byte("text of file"), "0600"),
		"nested/file":   NewFile([]byte("text of nested/file"), "0600"),
		"link":          NewFile([]byte("file"), git.Symlink),
		"linkdir/inner": {},
		"dir":           {},
		"missing/file":  {},
	}
	for path, want := range cases {
		got, err := tree.Observe(path)
		if err != nil || got.Image != want.Image {
			t.Errorf("%s: got %+v, %v; want %+v", path, got.Image, err, want.Image)
		}
	}
}

func TestMissingFolders(t *testing.T) {
	got := sampleTree(t).MissingFolders("dir/a/b/file")

	if want := []string{"dir/a/b", "dir/a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNames(t *testing.T) {
	cases := []struct{ first, second, want string }{
		{"d/a", "d/b", ""},
		{"d/a", "d/a", "is named twice"},
		{"d/a", "D/b", "differs from d only in case"},
		{"\u00e9", "e\u0301", "only in case or Unicode form"},
		{"d", "d/a", "needs d to be both a file and a folder"},
		{"d/a", "d", "needs d to be both a file and a folder"},
	}
	for _, c := range cases {
		var names Names
		if err := names.Add(c.first); err != nil {
			t.Fatal(err)
		}

		got := ""
		if err := names.Add(c.second); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, then %s: got %q, want %q", c.first, c.second, got, c.want)
		}
	}
}

func TestGitMode(t *testing.T) {
	cases := map[string]string{"": "", "0600": "100644", "0655": "100644", "0700": "100755", "120000": "120000"}
	for mode, want := range cases {
		if got := GitMode(record.Image{Mode: mode}); got != want {
			t.Errorf("%q: got %q, want %q", mode, got, want)
		}
	}
}

// Committed manifests hold digests, so the way of making one must never change.
func TestDigestIsFixedAndIgnoresOrder(t *testing.T) {
	const want = "0bab674e4a48590a9376c1ca9bdf9b087ba29e9fea901d786283a87405d0cc87"
	a := Step{Path: "a", After: NewFile([]byte("a"), DefaultMode)}
	b := Step{Path: "b", Before: NewFile([]byte("b"), "0755")}

	for _, steps := range [][]Step{{a, b}, {b, a}} {
		if got := Digest(Files(steps)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
