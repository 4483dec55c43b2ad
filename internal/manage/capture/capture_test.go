package capture

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

func TestALabelNamesALinesKind(t *testing.T) {
	for _, c := range []struct{ line, kind, rest string }{
		{"trap: the cache is shared", "trap", "the cache is shared"},
		{"Gotcha: the cache is shared", "trap", "the cache is shared"},
		{"TODO: split the parser", "task", "split the parser"},
		{"rule: amounts are integers", "constraint", "amounts are integers"},
		{"lease: it lasts an hour", "fact", "lease: it lasts an hour"},
		{"Billing: amounts must be integers", "constraint", "Billing: amounts must be integers"},
	} {
		kind, rest := kindOfLine(c.line)
		if kind.Name != c.kind || rest != c.rest {
			t.Errorf("%q: got %s %q, want %s %q", c.line, kind.Name, rest, c.kind, c.rest)
		}
	}
}

func TestTheTagsAndPathsInALine(t *testing.T) {
	repo := git.Repo{Root: t.TempDir()}
	if err := fsx.Save(repo.Path("docs/guide.md"), nil); err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct{ line, tags, paths string }{
		{"Slow on #windows, see #12 and # and #größe.", "windows größe", ""},
		{"It is in `docs/guide.md`.", "", "docs/guide.md"},
		{"See (docs/guide.md#Setup), or docs/", "", "docs/guide.md#Setup docs"},
		{"The docs lack missing.md . and ../outside", "", ""},
	} {
		tags := strings.Join(tagsIn(c.line), " ")
		paths := strings.Join(pathsIn(repo, c.line), " ")
		if tags != c.tags || paths != c.paths {
			t.Errorf("got the tags %q and the paths %q, want %+v", tags, paths, c)
		}
	}
}
