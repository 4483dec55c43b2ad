package git

import (
	"fmt"
	"testing"
)

func TestWhomTrailersName(t *testing.T) {
	for field, want := range map[string]string{
		"id\n1\nAnn\nann@example.com\nFix\n":                                                 "[] []",
		"id\n1\nAnn\nann@example.com\nFix\nBelay-Author: red\nbelay-task: 7\n":               "[red] [7]",
		"id\n1\nAnn\nann@example.com\nFix\nBelay-Author: Ann\nBelay-Author:\n":               "[] []",
		"id\n1\nred\nbelay@localhost\n\nBelay-Author: red\nBelay-Author: b\nBelay-Author: b": "[red b] []",
	} {
		h, _ := parseHeading(field)
		if got := fmt.Sprint(h.Agents, h.Tasks); got != want {
			t.Errorf("%q has %s, want %s", field, got, want)
		}
	}
}

func FuzzHeadingsAndChanges(f *testing.F) {
	f.Add("id\x00:100644 100644 a b R90\x00:old\x00new\x00:0 100644 0 c A\x00added")
	f.Add("id\n1\nAnn\nann@example.com\nFix\nBelay-Author: red\n")
	f.Fuzz(func(t *testing.T, out string) {
		parseHeading(out)
		for _, changes := range parseChanges(splitAtNUL(out)) {
			for _, d := range changes {
				if d.From.Path == "" || d.To.Path == "" {
					t.Errorf("%+v lacks a path", d)
				}
			}
		}
	})
}
