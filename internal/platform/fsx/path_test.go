package fsx

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInside(t *testing.T) {
	for path, want := range map[string]bool{
		"/repo":          true,
		"/repo/a/b":      true,
		"/repo/..a":      true,
		"/repository":    false,
		"/repo/../other": false,
		"/":              false,
	} {
		if got := Inside("/repo", path); got != want {
			t.Errorf("%s is inside: %t", path, got)
		}
	}
}

func TestResolve(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(dir, "real", "deep"), 0o777))
	for link, target := range map[string]string{
		"short":        "real/deep",
		"dangling":     filepath.Join(dir, "gone"),
		"real/deep/up": "../gone",
		"circle":       "circle",
	} {
		check(t, os.Symlink(target, filepath.Join(dir, link)))
	}

	tests := []struct{ name, path, want string }{
		{name: "nothing exists", path: "a/b", want: "a/b"},
		{name: "a new file behind a link", path: "short/new/file", want: "real/deep/new/file"},
		{name: "a link to nothing", path: "dangling/file", want: "gone/file"},
		{name: "a relative link starts from its real folder", path: "short/up", want: "real/gone"},
		{name: "a circle ends", path: "circle/file", want: "circle/file"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Resolve(filepath.Join(dir, tt.path)); got != filepath.Join(dir, tt.want) {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

var writablePaths = []struct{ name, path, want, refusal string }{
	{name: "plain", path: "src/a.go", want: "src/a.go"},
	{name: "untidy", path: "./src//a.go", want: "src/a.go"},
	{name: "it only starts like .git", path: ".github/x", want: ".github/x"},
	{name: "it only starts like a device", path: "com10", want: "com10"},
	{name: "the root", path: "", refusal: "folder"},
	{name: "a folder", path: "src/", refusal: "folder"},
	{name: "absolute", path: "/a", refusal: "absolute"},
	{name: "on a drive", path: `C:\a`, refusal: "absolute"},
	{name: "up and down again", path: "a/../b", refusal: `".."`},
	{name: "a line break", path: "a\nb", refusal: "control"},
	{name: "a long path", path: strings.Repeat("a/", maxPath/2) + "a", refusal: "4096"},
	{name: "a long name", path: strings.Repeat("a", maxName+1), refusal: "255"},
	{name: "not UTF-8", path: "a\xff", refusal: "UTF-8"},
	{name: "a backslash", path: `a\b`, refusal: "backslash"},
	{name: "a wildcard", path: "a*", refusal: "one of"},
	{name: "a dot at the end", path: "a./b", refusal: "ends in a dot"},
	{name: ".git in capitals", path: "sub/.GIT/config", refusal: ".git"},
	{name: ".git with an invisible character", path: ".g\u200cit/config", refusal: ".git"},
	{name: "the short name of .belay", path: "BELAY~1/x", refusal: ".belay"},
	{name: "a device with an extension", path: "NUL .txt", refusal: "device"},
	{name: "a port", path: "com¹", refusal: "device"},
}

func TestWritable(t *testing.T) {
	for _, tt := range writablePaths {
		t.Run(tt.name, func(t *testing.T) {
			got, err := Writable(tt.path)
			if got != tt.want {
				t.Fatalf("got %q, %v; want %q", got, err, tt.want)
			}
			if err != nil && !strings.Contains(err.Error(), tt.refusal) {
				t.Errorf("the reason is %q, want one with %q", err, tt.refusal)
			}
		})
	}
}

func FuzzWritable(f *testing.F) {
	for _, tt := range writablePaths {
		f.Add(tt.path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		clean, err := Writable(path)
		if err != nil {
			return
		}
		if !filepath.IsLocal(clean) || strings.Contains("/"+Fold(clean)+"/", "/.git/") {
			t.Errorf("%q may be written", clean)
		}
	})
}

func TestFoldJoinsTheSpellingsOfOneName(t *testing.T) {
	for _, name := range []string{"CAFÉ", "cafe\u0301", "ca\u200dfé"} {
		if got := Fold(name); got != "café" {
			t.Errorf("%q gives %q", name, got)
		}
	}
}
