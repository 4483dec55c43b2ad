package patch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestPlacingHunksIsLinear(t *testing.T) {
	const count = 300
	const unified, codex = "--- a/f\n+++ b/f\n%s", "*** Begin Patch\n*** Update File: f\n%s*** End Patch\n"

	// In a hunk, N is its number and LINE the line that it changes.
	tests := []struct{ name, frame, hunk string }{
		{"numbered, with a section", unified, "@@ -LINE +LINE @@ func fN() {\n-\tsame\n+\tnew\n"},
		{"with a section that is cut short", unified, "@@ -LINE +LINE @@ func fN(\n-\tsame\n+\tnew\n"},
		{"without numbers", unified, "@@\n func fN() {\n-\tsame\n+\tnew\n"},
		{"indented otherwise", unified, "@@\n func fN() {\n-same\n+\tnew\n"},
		{"told apart by an anchor", codex, "@@ fN(\n-\tsame\n+\tnew\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var file, hunks strings.Builder
			for n := range count {
				fmt.Fprintf(&file, "func f%d() {\n\tsame\n}\n", n)
				hunks.WriteString(strings.NewReplacer("LINE", fmt.Sprint(3*n+2), "N", fmt.Sprint(n)).Replace(tt.hunk))
			}
			files, err := Parse(fmt.Sprintf(tt.frame, hunks.String()))
			if err != nil {
				t.Fatal(err)
			}

			target := newTarget([]byte(file.String()), files[0].Hunks)
			patched, _, errs := target.apply(t.Context(), files[0].Hunks)
			if string(patched) != strings.ReplaceAll(file.String(), "same", "new") {
				t.Errorf("the result is wrong: %v", errs)
			}
			if target.compared > 5*count {
				t.Errorf("%d places were tried for %d hunks", target.compared, count)
			}
		})
	}
}

func TestApplyGivesUp(t *testing.T) {
	hunks := make([]Hunk, 100)
	for i := range hunks {
		hunks[i].Lines = []Line{{Op: Removed, Text: "missing"}}
	}

	_, _, errs := Apply(t.Context(), []byte("a\n"), hunks)
	if len(errs) != maxMisfits+1 {
		t.Errorf("%d errors for hunks that all fail", len(errs))
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, errs = Apply(ctx, []byte("a\n"), hunks)
	if len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		t.Errorf("errors after an interrupt: %v", errs)
	}
}
