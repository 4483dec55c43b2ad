package lines

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/platform/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 300) }

// text spells a file with | between its lines.
func text(spelled string) []byte {
	if spelled == "" {
		return nil
	}
	return []byte(strings.ReplaceAll(spelled, "|", "\n") + "\n")
}

func TestFollowFindsWhatIsGone(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		formatter           bool
		gone                string
	}{
		{"a deletion", "a|b|c", "a|c", false, "b"},
		{"a move", "a|b|c", "c|a|b", false, ""},
		{"other spacing and quotes", "x=f('a')", `  x = f("a");`, false, ""},
		{"a wrap", "f(a, b)|z", "f(|  a,|  b,|)|z", false, ""},
		{"a join beside an edit", "f(a,|b)|old", "f(a, b)|new", false, "old"},
		{"a longer number", "x = 1", "x = 10", false, "x = 1"},
		{"a line made a comment", "return x", "// return x", false, "return x"},
		{"one of two equal lines", "a|x|b|x", "a|x|b", false, "x"},
		{"a dropped import", "import os|f()", "f()", false, "import os"},
		{"a formatter's dropped import", "import os|f()", "f()", true, ""},
		{"a formatter's rewording", "var total = sum", "const total = sum", true, ""},
		{"a wipe that is called a formatter", "a|my work|b", "a|generated|b", true, "my work"},
	} {
		before := Split(text(c.before))
		trace := Follow("a.py", Version{Lines: before}, Version{Lines: Split(text(c.after))})
		if c.formatter {
			trace.AllowFormatter()
		}
		var gone []string
		for i, line := range before {
			if !trace.Stays[i] && HasSubstance(line) {
				gone = append(gone, line)
			}
		}
		if got := strings.Join(gone, "|"); got != c.gone {
			t.Errorf("%s: %q is gone, want %q", c.name, got, c.gone)
		}
	}
}

func TestALineThatIsBackAsGitHasItIsNotAReformat(t *testing.T) {
	mended := Version{Lines: []string{"f()"}, Committed: []bool{true}}
	trace := Follow("a.py", Version{Lines: []string{"    f()"}}, mended)
	if trace.Stays[0] {
		t.Error("the mended indentation is said to stay")
	}
}

func TestAlignKeepsUpWithThousandsOfEdits(t *testing.T) {
	var before, after []string
	for i := range 10_000 {
		before = append(before, fmt.Sprint("kept ", i), fmt.Sprint("old ", i))
		after = append(after, fmt.Sprint("kept ", i), fmt.Sprint("new ", i))
	}
	if hunks := Hunks(Align(before, after), len(before)); len(hunks) != 10_000 {
		t.Errorf("%d hunks", len(hunks))
	}
}

func TestRevert(t *testing.T) {
	for _, c := range []struct {
		name, before, after, current, want string
		rewritten                          int
	}{
		{"beside another's line", "a|b", "a|mine|b", "a|mine|theirs|b", "a|theirs|b", 0},
		{"around another's line", "a", "a|m1|m2", "a|m1|theirs|m2", "a|theirs", 0},
		{"a replacement", "a|b|c", "a|mine|c", "theirs|mine|c|more", "theirs|b|c|more", 0},
		{"a deletion", "a|b|c", "a|c", "top|a|c", "top|a|b|c", 0},
		{"a deletion at the end", "a|b", "a", "a|theirs", "a|b|theirs", 0},
		{"a line that another rewrote", "a|b|c", "m1|m2|c", "m1|theirs|c", "a|theirs|c", 1},
		{"a line that was reformatted", "a", "a|f(x,y)", "a|f(|  x,|  y|)|theirs", "a|theirs", 0},
		{"a line that was moved", "a|b", "a|mine|b", "a|b|theirs|mine", "a|b|theirs", 0},
		{"what was put back already", "a|b|c", "a|c", "a|b|c", "a|b|c", 0},
		{"what was checked out", "a|b|c", "a|mine|c", "a|b|c", "a|b|c", 0},
		{"a new file", "", "mine", "mine|theirs", "theirs", 0},
	} {
		got, rewritten := Revert("f", text(c.before), text(c.after), text(c.current))
		if string(got) != string(text(c.want)) || rewritten != c.rewritten {
			t.Errorf("%s: %q, with %d rewritten", c.name, got, rewritten)
		}
	}
}

func version(t *rapid.T, label string) []string {
	return rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "ab", "}", ""}), 0, 12).Draw(t, label)
}

func TestAlignPairsEqualLinesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := version(t, "before"), version(t, "after")
		last := None
		for j, i := range Align(before, after) {
			if i == None {
				continue
			}
			if i <= last || before[i] != after[j] {
				t.Fatalf("line %d is paired with %d", j, i)
			}
			last = i
		}
	})
}

func TestRevertKeepsEveryLaterLine(t *testing.T) {
	spell := func(all []string) []byte { return []byte(strings.Join(append(slices.Clone(all), ""), "\n")) }
	rapid.Check(t, func(t *rapid.T) {
		before, after := version(t, "before"), version(t, "after")
		if got, _ := Revert("f", spell(before), spell(after), spell(after)); string(got) != string(spell(before)) {
			t.Fatalf("with nothing later, the result is %q", got)
		}
		current := slices.Insert(slices.Clone(after), rapid.IntRange(0, len(after)).Draw(t, "place"), "theirs")
		got, _ := Revert("f", spell(before), spell(after), spell(current))
		if strings.Count(string(got), "theirs\n") != 1 {
			t.Fatalf("the result is %q", got)
		}
	})
}
