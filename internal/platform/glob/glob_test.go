package glob_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 1000) }

func TestOverlap(t *testing.T) {
	overlap := glob.Overlapper(fstest.MapFS{"main.go": {}, "src/a.go": {}})
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src", "src/a.go", true},
		{"src", "srcs", false},
		{".", "any/thing", true},
		{"src/*.go", "src/a*", true},
		{"src/*.go", "src/*.ts", false},
		{"src/**", "**/*.md", true},
		{"*.go", "src/a.go", false},
		{"src/*", "src/deep/a.go", false},
		{"{api,web}/**", "web/x", true},
		{"[a-c]*.go", "[d-f]*.go", false},
		{"main.go", "**/*.md", false}, // a file has nothing under it
		{"src", "**/*.md", true},
		{"src/*", "src/*/a.go", false},
		{"app/[id]", "app/[id]/page.tsx", true},
	} {
		if overlap(c.a, c.b) != c.want || overlap(c.b, c.a) != c.want {
			t.Errorf("%s and %s: want %t", c.a, c.b, c.want)
		}
	}
}

// Two globs overlap exactly if some file matches both. These globs are short
// enough that, if any file does, one of the listed files does.
func TestOverlapAgreesWithMatching(t *testing.T) {
	names := []string{"a", "b", "ab", "ba", "aa", "bb"}
	files := slices.Clone(names)
	for i := 0; strings.Count(files[i], "/") < 3; i++ {
		for _, name := range names {
			files = append(files, files[i]+"/"+name)
		}
	}
	pattern := rapid.Custom(func(t *rapid.T) string {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*", "**", "a*", "*b", "?", "[ab]", "[!a]", "{a,ab}", "?a"}), 1, 3).Draw(t, "parts")
		clean, err := glob.Clean(strings.Join(parts, "/"))
		if err != nil {
			t.Fatal(err)
		}
		return clean
	}).Filter(func(p string) bool { return !glob.IsPlain(p) })
	rapid.Check(t, func(t *rapid.T) {
		a, b := pattern.Draw(t, "a"), pattern.Draw(t, "b")
		want := slices.ContainsFunc(files, func(file string) bool { return glob.Covers(a, file) && glob.Covers(b, file) })
		spelled := strings.ContainsAny(a+b, "[{") // it may also be the name of a folder
		if got := glob.Overlapper(fstest.MapFS{})(a, b); got != want && (want || !spelled) {
			t.Fatalf("%s and %s: got %t", a, b, got)
		}
	})
}
