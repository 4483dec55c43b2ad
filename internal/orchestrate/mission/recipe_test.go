package mission

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
)

// toml returns a recipe with a phase for each string, which has its name and then its other lines, between semicolons.
func toml(phases ...string) string {
	source := "name = 'test'\n"
	for _, p := range phases {
		name, rest, _ := strings.Cut(p, ";")
		source += "[[phase]]\nname = '" + name + "'\ntask = 'Do it.'\n" + strings.ReplaceAll(rest, ";", "\n") + "\n"
	}
	return source
}

const (
	coded   = "; role = 'coder'; done_when = {gate = true}"
	scanned = "; done_when = {engine = 'scan'}"
)

func mustParse(t *testing.T, phases ...string) Recipe {
	t.Helper()
	r, err := parseRecipe("test", toml(phases...))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFaultyRecipes(t *testing.T) {
	for _, tt := range []struct {
		phases []string
		want   string
	}{
		{nil, "is required"},
		{[]string{"a; role = 'coder'; done_when = {fails = true}"}, "could not fail"},
		{[]string{"a; done_when = {gate = true}"}, "nothing would change"},
		{[]string{"a; role = 'coder'; done_when = {judge = 'Coder'}"}, "is the role that does the work"},
		{[]string{"a; role = 'coder'" + scanned}, "the engine does this itself"},
		{[]string{"a; role = 'coder'"}, "done_when"},
		{[]string{"a/b" + coded}, "small letters and digits"},
		{[]string{"a; command = ['make']" + coded}, "a role or a command, and not both"},
		{[]string{"a; command = []; done_when = {gate = true}"}, "names no program"},
		{[]string{"a; done_when = {command = ['true'], run = 'test'}"}, "command or run, and not both"},
		{[]string{"a; role = 'coder'; done_when = {gate = true, fails = true}"}, "goes with command or run"},
		{[]string{"a; role = 'coder'; done_when = {gate = true, by = 5}"}, "goes with engine"},
		{[]string{"a; when = 'sent_back'" + scanned}, "be left out"},
		{[]string{"a; cycles = 2" + coded}, "goes with on_fail"},
		{[]string{"a" + coded, "A" + coded}, "is that of an earlier phase"},
		{[]string{"a; after = ['x']" + coded}, "there is no phase"},
		{[]string{"a; after = ['b']" + coded, "b" + coded}, "leads back to this phase"},
		{[]string{"a; on_fail = 'b'" + coded, "b" + coded}, "one that comes before it"},
		{[]string{"a; when = 'findings'" + coded}, "needs a scan before it"},
		{[]string{"a; when = 'sent_back'; on_fail = 'a'" + coded}, "would never hold"},
		{[]string{"a; role = 'coder'; done_when = {engine = 'improved'}"}, "needs a baseline"},
		{[]string{"a" + coded, "b; done_when = {engine = 'baseline'}"}, "before any work"},
		{[]string{"a" + scanned, "b" + scanned}, "more than once"},
		{[]string{"a; on_fail = 'a'" + scanned}, "more than once"},
		{[]string{"a" + coded, "b" + scanned, "c; on_fail = 'a'" + coded}, "more than once"},
	} {
		_, err := parseRecipe("test", toml(tt.phases...))
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q: the error is %v, want one with %q", tt.phases, err, tt.want)
		}
	}
}

func TestOnlyAStepWithNothingBesideItRunsAlone(t *testing.T) {
	r := mustParse(t, "top"+coded, "left"+coded, "right; after = ['Top']"+coded, "end; after = ['left', 'right']"+coded)

	for name, want := range map[string]bool{"top": true, "left": false, "right": false, "end": true} {
		if got := r.runsAlone(name); got != want {
			t.Errorf("runsAlone(%s) = %t", name, got)
		}
	}
}

func TestTheShippedRecipesLoad(t *testing.T) {
	ws := wstest.New(t)
	for _, name := range strings.Fields("implement review review-symmetric ideate research debug security benchmark") {
		r, _, err := findRecipe(ws, name)
		if err != nil || r.Name != name {
			t.Errorf("%s loads as %q, %v", name, r.Name, err)
		}
	}
}

func FuzzParseRecipe(f *testing.F) {
	f.Add(toml("a"+coded, "b; on_fail = 'a'"+coded))
	f.Add(toml("a; after = ['b']"+coded, "b"+coded))
	f.Fuzz(func(t *testing.T, source string) {
		r, err := parseRecipe("test", source)
		if err == nil && len(Mission{recipe: r}.dueSteps()) == 0 {
			t.Errorf("no step of this recipe could begin:\n%s", source)
		}
	})
}
