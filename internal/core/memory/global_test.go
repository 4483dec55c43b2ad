package memory

import (
	"slices"
	"strings"
	"testing"
)

func TestEachItemOrParagraphIsOneInstruction(t *testing.T) {
	for file, want := range map[string][]string{
		"":                                  nil,
		"# Mine\n":                          nil,
		"- Be brief\n* Ask first\n":         {"Be brief", "Ask first"},
		"- Be brief,\r\n  and plain\r\n":    {"Be brief, and plain"},
		"Be brief,\nand plain\n\nAsk first": {"Be brief, and plain", "Ask first"},
		"Be brief\n## More\nAsk first":      {"Be brief", "Ask first"},
	} {
		if got := parseInstructions([]byte(file)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func FuzzParseInstructions(f *testing.F) {
	f.Add([]byte("# Mine\n- Be brief,\n  and plain\n\nAsk first"))

	f.Fuzz(func(t *testing.T, file []byte) {
		for _, line := range parseInstructions(file) {
			if line == "" || strings.Contains(line, "\n") {
				t.Errorf("%q is not one line", line)
			}
		}
	})
}
