package codemap

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
)

type findInput struct {
	Query string `json:"query" is:"required line" doc:"A name such as Refresh or Token.Refresh, or some of its words"`
	action.Paging
}

type definition struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	In   string `json:"in,omitempty"`
	Path string `json:"path"`
	Line int    `json:"line"`

	fit int // lower is better
}

func (d definition) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%s:%d", d.Path, d.Line), d.Kind, strings.TrimPrefix(d.In+"."+d.Name, "."))
}

func find(_ *action.Call, x index, in findInput) (action.List[definition], error) {
	found, err := x.find(in.Query)
	return action.PageOf(found, in.Paging), err
}

// How well a name fits a query.
const (
	exact = iota
	butForCase
	starts
	holds
)

func (x index) find(query string) (found []definition, err error) {
	query = strings.TrimSuffix(query, "()")
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return strings.ContainsRune(" ._:#-", r) })
	if len(words) == 0 {
		words = []string{query}
	}
	joined := strings.Join(words, "")
	err = x.definitions(words[len(words)-1], func(file string, s symbols.Symbol) {
		d := definition{Name: s.Name, Kind: s.Kind, In: s.In, Path: file, Line: s.Line}
		lower := strings.ToLower(s.Name)
		if !strings.Contains(lower, words[len(words)-1]) {
			return
		}
		switch plain, full := strings.ReplaceAll(lower, "_", ""), strings.ToLower(s.Full()); {
		case s.Is(query):
			d.fit = exact
		case plain == joined:
			d.fit = butForCase
		case strings.HasPrefix(plain, joined):
			d.fit = starts
		case !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(full, word) }):
			d.fit = holds
		default:
			return
		}
		found = append(found, d)
	})
	minor := func(d definition) int { // a definition comes before its declaration, and before tests and others' code
		return count(isTest(d.Path), d.Kind == "declaration" || d.Kind == "variable", symbols.IsVendored(d.Path))
	}
	slices.SortStableFunc(found, func(a, b definition) int { return cmp.Or(a.fit-b.fit, minor(a)-minor(b), len(a.Name)-len(b.Name)) })
	return found, err
}

func count(facts ...bool) int {
	return len(slices.DeleteFunc(facts, func(is bool) bool { return !is }))
}

// subject returns a file's name without what marks it as a test.
func subject(file string) (name string, marked bool) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	name = strings.TrimPrefix(stem, "test_")
	for _, mark := range []string{"_test", ".test", "_spec", ".spec", "Tests", "Test"} {
		name = strings.TrimSuffix(name, mark)
	}
	return name, name != stem
}

func isTest(file string) bool {
	_, marked := subject(file)
	return marked || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains([]string{"test", "tests", "__tests__", "spec", "testdata"}, dir)
	})
}
