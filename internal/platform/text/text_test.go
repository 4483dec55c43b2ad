package text_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/belay-dev/belay/internal/platform/text"
)

func TestDecode(t *testing.T) {
	tests := []struct{ name, saved, want string }{
		{name: "empty"},
		{name: "one byte", saved: "a", want: "a"},
		{name: "line endings stay", saved: "é\r\n", want: "é\r\n"},
		{name: "a BOM", saved: text.BOM + "é", want: "é"},
		{name: "only a BOM", saved: text.BOM},
		{name: "UTF-16, little end first", saved: "\xff\xfea\x00\xe9\x00", want: "aé"},
		{name: "UTF-16, big end first", saved: "\xfe\xff\x00a\x00\xe9", want: "aé"},
		{name: "UTF-16 that is cut short", saved: "\xff\xfea\x00b", want: "a\ufffd"},
		{
			name:  "UTF-16 that grows",
			saved: "\xff\xfe" + strings.Repeat("\xac\x20", 5000),
			want:  strings.Repeat("€", 5000),
		},
		{name: "other bytes stay", saved: "caf\xe9", want: "caf\xe9"},
		{name: "other bytes stay after a BOM", saved: text.BOM + "caf\xe9", want: "caf\xe9"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := text.Decode([]byte(tt.saved)); string(got) != tt.want {
				t.Errorf("Decode gave %q, want %q", got, tt.want)
			}

			got, err := io.ReadAll(text.NewReader(iotest.OneByteReader(strings.NewReader(tt.saved))))
			if err != nil || string(got) != tt.want {
				t.Errorf("NewReader gave %q, %v, want %q", got, err, tt.want)
			}
		})
	}
}

func TestDisplay(t *testing.T) {
	tests := []struct{ name, got, want string }{
		{name: "what fits is not clipped", got: text.Clip("abcd", 4), want: "abcd"},
		{name: "the mark counts", got: text.Clip("abcdef", 5), want: "ab…"},
		{name: "no character is split", got: text.Clip("aéééé", 5), want: "a…"},
		{name: "no room for the mark", got: text.Clip("abc", 2), want: ""},
		{name: "an escape", got: text.Safe("\x1b[2J\tx\r\n"), want: "\\u001b[2J\tx\n"},
		{name: "a change of direction", got: text.Safe("a\u202eb\u2066"), want: `a\u202eb\u2066`},
		{name: "a byte that is no character", got: text.Safe("a\xff"), want: "a\ufffd"},
		{name: "one line", got: text.Line(" a\n\tb "), want: "a b"},
		{name: "one of a thing", got: text.Count(1, "file"), want: "1 file"},
		{name: "none of a thing", got: text.Count(0, "file"), want: "0 files"},
		{name: "whole MiB", got: text.Size(2 << 20), want: "2 MiB"},
		{name: "other sizes", got: text.Size(1<<20 + 1), want: "1048577 bytes"},
		{name: "all items", got: text.Some([]string{"a", "b"}, 2), want: "a, b"},
		{name: "some items", got: text.Some([]string{"a", "b", "c"}, 1), want: "a and 2 more"},
	}
	for _, tt := range tests {
		if tt.got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, tt.got, tt.want)
		}
	}
}

func TestHeadline(t *testing.T) {
	tests := []struct{ name, given, title, body string }{
		{name: "a short line", given: " Fix it\n", title: "Fix it"},
		{name: "two lines", given: "Fix it \nsoon", title: "Fix it", body: "Fix it \nsoon"},
		{name: "a long line", given: "Fix it very soon", title: "Fix it …", body: "Fix it very soon"},
	}
	for _, tt := range tests {
		title, body := text.Headline(tt.given, 10)
		if title != tt.title || body != tt.body {
			t.Errorf("%s: got %q and %q", tt.name, title, body)
		}
	}
}

func TestSuggest(t *testing.T) {
	options := []string{"lists", "list", "status", "dispatch"}
	tests := []struct{ name, word, want string }{
		{name: "swapped letters", word: "Stauts", want: "; did you mean status?"},
		{name: "the start of an option", word: "dis", want: "; did you mean dispatch?"},
		{name: "the same length wins a tie", word: "liss", want: "; did you mean list?"},
		{name: "too short a start", word: "di"},
		{name: "nothing near", word: "banana"},
		{name: "no word"},
	}
	for _, tt := range tests {
		if got := text.Suggest(tt.word, options); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAbridgeKeepsTheEnd(t *testing.T) {
	for _, c := range []struct {
		text string
		n    int
		want string
	}{
		{"short", 5, "short"},
		{"status 1: and so on, until the cause", 24, "sta…n, until the cause"},
		{"ééééééééééééé", 17, "…ééééééé"},
		{"ééééééééééééé", 16, "…éééééé"},
	} {
		if got := text.Abridge(c.text, c.n); got != c.want {
			t.Errorf("Abridge(%q, %d) = %q, want %q", c.text, c.n, got, c.want)
		}
	}
}
