package check

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
)

func TestWhichChecksBearOnWorkInSrc(t *testing.T) {
	overlaps := func(pattern string) bool { return pattern == "src" }
	docs := []string{"docs"}

	tests := []struct {
		check      config.Check
		bears      bool
		onlyOthers bool
	}{
		{check: config.Check{Kind: config.Guard}, bears: true},
		{check: config.Check{Kind: config.Guard, When: "docs"}},
		{check: config.Check{Kind: config.NoDeletes}, bears: true},
		{check: config.Check{Kind: config.PathDeny, Paths: []string{"docs", "src"}}, bears: true},
		{check: config.Check{Kind: config.PathDeny, Paths: docs}},
		{check: config.Check{Kind: config.PathDeny, When: "docs", Paths: []string{"src"}}},
		{check: config.Check{Kind: config.PathAllow, Paths: docs}, bears: true},
		{check: config.Check{Kind: config.FileExists, Paths: docs}, bears: true, onlyOthers: true},
		{check: config.Check{Kind: config.FileExists, Paths: []string{"src"}}, bears: true},
		{check: config.Check{Kind: config.RegexAbsent, Paths: docs}, bears: true, onlyOthers: true},
		{check: config.Check{Kind: config.RegexAbsent, Paths: docs, Scope: config.AddedLines}},
	}
	for _, tt := range tests {
		if got := BearsOn(tt.check, overlaps); got != tt.bears {
			t.Errorf("%+v bears on it: %t, want %t", tt.check, got, tt.bears)
		}
		if got := JudgesOnlyOthers(tt.check, overlaps); got != tt.onlyOthers {
			t.Errorf("%+v judges only others: %t, want %t", tt.check, got, tt.onlyOthers)
		}
	}
}
