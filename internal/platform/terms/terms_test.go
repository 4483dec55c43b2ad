package terms_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/terms"
)

func TestWords(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{name: "prose", text: "Fix it, now.", want: "Fix it now"},
		{name: "capitals", text: "parseHTTPConfig", want: "parseHTTPConfig parse HTTP Config"},
		{name: "underscores", text: "_max__size_", want: "_max__size_ max size"},
		{name: "the plural of an acronym", text: "userIDs", want: "userIDs user IDs"},
		{name: "a script without spaces", text: "go日本語", want: "go 日 日本 本 本語 語"},
		{name: "an emoji", text: "ship🚀 ©", want: "ship 🚀"},
		{name: "bytes that are no text", text: "a\xffb", want: "a b"},
	}
	for _, tt := range tests {
		var words []string
		for _, word := range terms.Words(tt.text) {
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("parseHTTPConfig max_size 日本語 🚀 \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for at, word := range terms.Words(text) {
			if word == "" || !strings.HasPrefix(text[at:], word) {
				t.Errorf("%q is not at %d of %q", word, at, text)
			}
		}
	})
}

func TestQuery(t *testing.T) {
	tests := []struct {
		name, query string
		want        []string
	}{
		{name: "forms of a word are one term", query: "Running runs", want: []string{"run"}},
		{name: "accents go", query: "CAFÉ", want: []string{"cafe"}},
		{name: "stop words go", query: "where is the lock", want: []string{"lock"}},
		{name: "unless there is nothing else", query: "to be", want: []string{"to", "be"}},
		{name: "the limit", query: "red green blue pink", want: []string{"red", "green", "blue"}},
		{name: "a long run is cut", query: strings.Repeat("7", 80), want: []string{strings.Repeat("7", 64)}},
		{name: "no word", query: "_ ?"},
	}
	for _, tt := range tests {
		if got := terms.Query(tt.query, 3); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestTheFirstLineAndRepeatsCountForMore(t *testing.T) {
	got := terms.Weigh("title\ntwice twice once", 10)

	if len(got) != 3 || got[0].Weight <= got[1].Weight || got[1].Weight <= got[2].Weight {
		t.Errorf("got %+v, want falling weights", got)
	}
}
