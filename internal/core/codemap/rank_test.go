package codemap

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestTheReadingListForATarget(t *testing.T) {
	ws := wstest.New(t)
	for file, content := range map[string]string{
		"go.mod":          "module m\n",
		"db/pool.go":      "package db\n\nimport \"m/log\"\n\nfunc Open() {}\n",
		"db/pool_test.go": "package db\n",
		"log/log.go":      "package log\n",
		"cmd/main.go":     "package main\n\nimport \"m/db\"\n",
		"other/other.go":  "package other\n",
	} {
		wstest.WriteFile(t, ws, file, content)
	}
	x := mustOpenFresh(t, ws)

	around := []string{"db/pool_test.go tests it", "cmd/main.go imports it", "log/log.go is imported by it"}
	for target, first := range map[string]string{
		"db/pool.go":      "db/pool.go is asked for",
		"db":              "db/pool.go is asked for",
		"open":            "db/pool.go defines Open",
		"db/pool.go#Open": "db/pool.go defines Open",
	} {
		ranked, err := rankFiles(t.Context(), x, ws.Repo, target)
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		for _, r := range ranked.sorted() {
			got = append(got, r.Path+" "+strings.Join(r.Why, "; "))
		}
		if want := append([]string{first}, around...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}

	for _, target := range []string{"Ope", "log/log.go#Open", "missing.go"} {
		if _, err := rankFiles(t.Context(), x, ws.Repo, target); !fault.Is(err, fault.NotFound) {
			t.Errorf("%s: got %v, want not found", target, err)
		}
	}
}
