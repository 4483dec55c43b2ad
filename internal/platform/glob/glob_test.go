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

func TestClean(t *testing.T) {
	tests := []struct{ pattern, want, stem, wantErr string }{
		{pattern: "./src//api/", want: "src/api", stem: "src/api"},
		{pattern: "src/api/*.go", want: "src/api/*.go", stem: "src/api"},
		{pattern: `a\*b`, want: `a\*b`, stem: "."},
		{pattern: `src\api`, wantErr: "backslash"},
		{pattern: "src/[a", wantErr: "not closed"},
		{pattern: "../*", wantErr: `".."`},
		{pattern: strings.Repeat("{a,b}", 7), wantErr: "more than 64"},
		{pattern: strings.Repeat("?", 513), wantErr: "longer than"},
	}
	for _, tt := range tests {
		got, err := glob.Clean(tt.pattern)
		if got != tt.want || glob.Stem(got) != tt.stem {
			t.Errorf("%s: got %q with the stem %q", tt.pattern, got, glob.Stem(got))
		}
		if err != nil && !strings.Contains(err.Error(), tt.wantErr) {
			t.Errorf("%s: got %q, want %q", tt.pattern, err, tt.wantErr)
		}
	}
}

func TestCovers(t *testing.T) {
	tests := []struct {
		pattern, file string
		want          bool
	}{
		{pattern: "src", file: "src/deep/a.go", want: true},
		{pattern: "src", file: "srcs/a.go"},
		{pattern: "src/*", file: "src/deep/a.go"},
		{pattern: "src/**", file: "src"},
		{pattern: "{a,b{c,d}}.go", file: "bd.go", want: true},
		{pattern: "{[,],x}", file: ",", want: true},
		{pattern: "app/[id]", file: "app/[id]/page.tsx", want: true},
	}
	for _, tt := range tests {
		if got := glob.Covers(tt.pattern, tt.file); got != tt.want {
			t.Errorf("%s covers %s: %t", tt.pattern, tt.file, got)
		}
	}
}

func TestOverlap(t *testing.T) {
	overlap := glob.Overlapper(fstest.MapFS{"main.go": {}, "src/a.go": {}})
	tests := []struct {
		a, b string
		want bool
	}{
		{a: "src", b: "src/a.go", want: true},
		{a: "src", b: "srcs"},
		{a: ".", b: "any/thing", want: true},
		{a: "src/*.go", b: "src/a*", want: true},
		{a: "src/*.go", b: "src/*.ts"},
		{a: "src/**", b: "**/*.md", want: true},
		{a: "*.go", b: "src/a.go"},
		{a: "src/*", b: "src/deep/a.go"},
		{a: "{api,web}/**", b: "web/x", want: true},
		{a: "[a-c]*.go", b: "[d-f]*.go"},
		{a: "main.go", b: "**/*.md"}, // a file has nothing under it
		{a: "new.go", b: "**/*.md"},
		{a: ".github", b: "**/*.md", want: true},
		{a: "src", b: "**/*.md", want: true},
		{a: "src/*", b: "src/*/a.go"},
		{a: "app/[id]", b: "app/[id]/page.tsx", want: true},
	}
	for _, tt := range tests {
		if overlap(tt.a, tt.b) != tt.want || overlap(tt.b, tt.a) != tt.want {
			t.Errorf("%s and %s: want %t", tt.a, tt.b, tt.want)
		}
	}
}

// Two globs overlap exactly if some file matches both. These globs are short enough that, if any file does, one of
// the listed files does.
func TestOverlapAgreesWithMatching(t *testing.T) {
	files := shortPaths()
	globs := rapid.Custom(shortPattern).Filter(func(pattern string) bool { return !glob.IsPlain(pattern) })

	rapid.Check(t, func(t *rapid.T) {
		a := globs.Draw(t, "a")
		b := globs.Draw(t, "b")
		shareFile := slices.ContainsFunc(files, func(file string) bool {
			return glob.Covers(a, file) && glob.Covers(b, file)
		})
		mayNameFolder := strings.ContainsAny(a+b, "[{")

		got := glob.Overlapper(fstest.MapFS{})(a, b)

		if shareFile && !got {
			t.Fatalf("%s and %s share a file, but do not overlap", a, b)
		}
		if got && !shareFile && !mayNameFolder {
			t.Fatalf("%s and %s overlap, but share no file", a, b)
		}
	})
}

// shortPaths returns every path of up to four short names.
func shortPaths() []string {
	names := []string{"a", "b", "ab", "ba", "aa", "bb"}
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 3; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	return paths
}

func shortPattern(t *rapid.T) string {
	names := rapid.SampledFrom([]string{"a", "b", "*", "**", "a*", "*b", "?", "[ab]", "[!a]", "{a,ab}", "?a"})
	parts := rapid.SliceOfN(names, 1, 3).Draw(t, "parts")

	pattern, err := glob.Clean(strings.Join(parts, "/"))
	if err != nil {
		t.Fatal(err)
	}
	return pattern
}

func FuzzOverlap(f *testing.F) {
	f.Add(`{a,b}/[!c-e\]]*`, "a/**")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, errA := glob.Clean(first)
		b, errB := glob.Clean(second)
		if errA != nil || errB != nil {
			return
		}

		overlap := glob.Overlapper(fstest.MapFS{})
		if overlap(a, b) != overlap(b, a) {
			t.Errorf("the order of %q and %q matters", a, b)
		}
	})
}
