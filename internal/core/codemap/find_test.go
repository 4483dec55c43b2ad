package codemap

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/symbols"
)

func TestHowWellANameFitsAQuery(t *testing.T) {
	symbol := symbols.Symbol{Name: "RefreshAll", In: "Token"}
	for query, want := range map[string]fit{
		"RefreshAll":         exactFit,
		"Token.RefreshAll()": exactFit,
		"Token::RefreshAll":  exactFit,
		"refresh_all":        spellingFit,
		"refresh":            prefixFit,
		"token all":          wordsFit,
		"all token":          noFit,
		"session refresh":    noFit,
		"...":                noFit,
	} {
		if got := parseNameQuery(query).fitOf(symbol); got != want {
			t.Errorf("%q: got fit %d, want %d", query, got, want)
		}
	}
}

func FuzzNameQuery(f *testing.F) {
	f.Add("Token.Refresh()")
	f.Add("._")

	f.Fuzz(func(t *testing.T, query string) {
		if len(parseNameQuery(query).words) == 0 {
			t.Errorf("%q has no last word", query)
		}
	})
}
