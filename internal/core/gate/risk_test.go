package gate

import (
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestRiskOf(t *testing.T) {
	plain := record.Image{SHA256: "1", Mode: "0644"}
	script := record.Image{SHA256: "2", Mode: "0755"}
	cases := []struct {
		file record.File
		want risk
	}{
		{record.File{Path: "new", After: plain}, lowRisk},
		{record.File{Path: "edited", Before: plain, After: plain}, mediumRisk},
		{record.File{Path: "edited-script", Before: script, After: script}, mediumRisk},
		{record.File{Path: "made-executable", Before: plain, After: script}, highRisk},
		{record.File{Path: "deleted", Before: plain}, highRisk},
		{record.File{Path: "web/package.json", After: plain}, highRisk},
		{record.File{Path: ".github/workflows/ci.yml", After: plain}, highRisk},
	}
	for _, c := range cases {
		if got := riskOf([]record.File{c.file}); got != c.want {
			t.Errorf("%s: got %s, want %s", c.file.Path, got, c.want)
		}
	}
}
