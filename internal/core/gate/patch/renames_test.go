package patch

import (
	"regexp"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
)

func TestRenames(t *testing.T) {
	gone := func(path, data string) tree.Step {
		return tree.Step{Path: path, Before: tree.NewFile([]byte(data), "0644")}
	}
	made := func(path, data string) tree.Step {
		return tree.Step{Path: path, After: tree.NewFile([]byte(data), "0644")}
	}
	header := regexp.MustCompile(`(?m)^diff --git (.*)$`)

	for want, steps := range map[string][]tree.Step{
		"a/same b/new":                 {made("new", "\x00"), gone("same", "\x00")},
		"a/half b/new":                 {gone("half", "a\nb\n"), made("new", "a\nc\n")},
		"a/third b/third, a/new b/new": {gone("third", "a\nb\nc\n"), made("new", "a\nx\ny\n")},
		"a/empty b/empty, a/new b/new": {gone("empty", ""), made("new", "")},
		"a/brace b/brace, a/new b/new": {gone("brace", "a\n}\n\n"), made("new", "b\n}\n\n")},
		"a/once b/one, a/two b/two":    {gone("once", "a\n"), made("one", "a\n"), made("two", "a\n")},
		"a/far b/far, a/near b/new": {
			gone("far", "a\nb\nx\ny\n"), gone("near", "a\nb\nc\ny\n"), made("new", "a\nb\nc\nd\n"),
		},
	} {
		diff, _ := FindRenames(steps).DiffWithin(steps, 1<<20)

		var names []string
		for _, match := range header.FindAllStringSubmatch(diff, -1) {
			names = append(names, match[1])
		}
		if got := strings.Join(names, ", "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
