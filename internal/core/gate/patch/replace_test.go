package patch_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/platform/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 500) }

func TestReplace(t *testing.T) {
	for name, c := range map[string]struct{ file, old, new, want, refusal string }{
		"LF text in a CRLF file":     {file: "a\r\nb\r\n", old: "a\nb", new: "a\nx\nb", want: "a\r\nx\r\nb\r\n"},
		"a last line with no ending": {file: "a\r\nb", old: "b", new: "b\nc", want: "a\r\nb\r\nc"},
		"mixed endings in context":   {file: "a\r\nb\nc\r\n", old: "a\nb\nc\n", new: "a\nB\nc\n", want: "a\r\nB\nc\r\n"},
		"a line break is removed":    {file: "a\r\nb\r\n", old: "\nb", new: "", want: "a\r\n"},
		"CR given on purpose":        {file: "a\r\nb\r\n", old: "a\r\n", new: "a\n", want: "a\nb\r\n"},
		"overlapping occurrences":    {file: "aaa", old: "aa", new: "b", refusal: "more than once"},
		"twice, but for endings":     {file: "x\r\ny\nx\n", old: "x\n", new: "", refusal: "lines 1, 3"},
		"already made":               {file: "a\nnew\n", old: "old", new: "new", refusal: "the new text is, at line 2"},
		"wrong indentation":          {file: "a\n\tcall()\n", old: "    call()", new: "", refusal: `"call()" is at line 2`},
	} {
		got, err := patch.Replace([]byte(c.file), c.old, c.new)
		if string(got) != c.want || (err == nil) != (c.refusal == "") ||
			err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestReplaceIsTheSameForBothLineEndings(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab\né")))
	rapid.Check(t, func(t *rapid.T) {
		before, after := "\n"+text.Draw(t, "before"), text.Draw(t, "after")
		old, replacement := text.Draw(t, "start")+"#"+text.Draw(t, "end"), text.Draw(t, "new")
		for _, ending := range []string{"\n", "\r\n"} {
			saved := func(s string) string { return strings.ReplaceAll(s, "\n", ending) }
			got, err := patch.Replace([]byte(saved(before+old+after)), old, replacement)
			if want := saved(before + replacement + after); string(got) != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}

func TestReplaceAllIsTheLibrarysForBothLineEndings(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab\n")))
	rapid.Check(t, func(t *rapid.T) {
		old := rapid.StringOfN(rapid.RuneFrom([]rune("ab\n")), 1, 3, -1).Draw(t, "old")
		file := "\n" + text.Draw(t, "before") + old + text.Draw(t, "after")
		replacement := text.Draw(t, "new")
		for _, ending := range []string{"\n", "\r\n"} {
			saved := func(s string) string { return strings.ReplaceAll(s, "\n", ending) }
			got, err := patch.ReplaceAll([]byte(saved(file)), old, replacement, 1<<20)
			if want := saved(strings.ReplaceAll(file, old, replacement)); err != nil || string(got) != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}

func TestReplaceAllKeepsEachLinesEndingAndItsLimit(t *testing.T) {
	file := []byte("x x\r\nx\n")
	if got, err := patch.ReplaceAll(file, "x", "a\nb", 100); string(got) != "a\r\nb a\r\nb\r\na\nb\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := patch.ReplaceAll(file, "x", "long", 10); err == nil {
		t.Error("the file grew past the limit")
	}
}
