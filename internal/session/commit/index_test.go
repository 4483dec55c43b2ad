package commit

import (
	"strings"
	"testing"
)

func TestMergeStaged(t *testing.T) {
	// Each letter is a line.
	split := func(letters string) (text []string) {
		for _, letter := range letters {
			text = append(text, string(letter)+"\n")
		}
		return text
	}
	for name, c := range map[string]struct {
		base, staged, committed, inTree, want string
		isContested                           bool
	}{
		"apart":                  {base: "abcde", staged: "Sbcde", committed: "abcdC", want: "SbcdC"},
		"side by side":           {base: "abcd", staged: "aScd", committed: "abCd", want: "aSCd"},
		"beside a removal":       {base: "abcd", staged: "acd", committed: "abCDd", want: "aCDd"},
		"staged with the commit": {base: "abcd", staged: "aSCDd", committed: "abCDd", want: "aSCDd"},
		"a part of the commit":   {base: "ab", staged: "aCb", committed: "aCDb", want: "aCDb"},
		"staged above":           {base: "a", staged: "aS", committed: "aC", inTree: "aSC", want: "aSC"},
		"staged below":           {base: "a", staged: "aS", committed: "aC", inTree: "aCS", want: "aCS"},
		"inserted before":        {base: "ab", staged: "aSb", committed: "aC", want: "aSC"},
		"the same line":          {base: "abc", staged: "aSc", committed: "aCD", want: "aSD", isContested: true},
	} {
		inTree := strings.Join(split(c.inTree), "")
		got, isClean := mergeStaged(split(c.base), split(c.staged), split(c.committed), inTree)
		if got != strings.Join(split(c.want), "") || isClean == c.isContested {
			t.Errorf("%s: got %q, clean %v; want %s", name, got, isClean, c.want)
		}
	}
}
