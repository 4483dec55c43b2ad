package codemap

import (
	"cmp"
	"context"
	"fmt"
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

	fit fit
}

func (d definition) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%s:%d", d.Path, d.Line), d.Kind, strings.TrimPrefix(d.In+"."+d.Name, "."))
}

// penalty counts the reasons to list a definition after others that fit as well.
func (d definition) penalty() int {
	penalty := 0
	if isTest(d.Path) {
		penalty++
	}
	if d.Kind == "declaration" || d.Kind == "variable" {
		penalty++
	}
	if symbols.IsVendored(d.Path) {
		penalty++
	}
	return penalty
}

func find(c *action.Call, in findInput) (action.List[definition], error) {
	x, err := openFreshIndex(c.Ctx, c.Repo, c.Console)
	if err != nil {
		return action.List[definition]{}, err
	}
	defer x.close()

	found, err := x.find(c.Ctx, in.Query)
	if err != nil {
		return action.List[definition]{}, err
	}
	return action.PageOf(found, in.Paging), c.Ctx.Err() // an interrupted refresh leaves the answer incomplete
}

// find returns the definitions that fit a query, best first.
func (x index) find(ctx context.Context, query string) ([]definition, error) {
	wanted := parseNameQuery(query)

	var found []definition
	err := x.eachSymbolNear(ctx, wanted.lastWord(), func(file string, s symbols.Symbol) {
		if fit := wanted.fitOf(s); fit != noFit {
			found = append(found, definition{Name: s.Name, Kind: s.Kind, In: s.In, Path: file, Line: s.Line, fit: fit})
		}
	})
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(found, func(a, b definition) int {
		return cmp.Or(cmp.Compare(a.fit, b.fit), a.penalty()-b.penalty(), len(a.Name)-len(b.Name))
	})
	return found, nil
}

// fit is how well a symbol's name fits a query. Lower is better.
type fit int

const (
	exactFit    fit = iota
	spellingFit     // the same but for letter case and what parts the words
	prefixFit       // it starts with the query
	wordsFit        // its full name holds each word of the query
	noFit
)

// nameQuery is what someone typed to find a symbol.
type nameQuery struct {
	name   string
	words  []string // in lower case; there is at least one
	joined string   // the words, with nothing between them
}

func parseNameQuery(query string) nameQuery {
	name := strings.TrimSuffix(query, "()")
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" ._:#-", r) })
	if len(words) == 0 {
		words = []string{name}
	}
	return nameQuery{name: name, words: words, joined: strings.Join(words, "")}
}

// lastWord must be in the symbol's own name. The others may be in the name of what it is in.
func (q nameQuery) lastWord() string { return q.words[len(q.words)-1] }

func (q nameQuery) fitOf(s symbols.Symbol) fit {
	lower := strings.ToLower(s.Name)
	if !strings.Contains(lower, q.lastWord()) {
		return noFit
	}

	joined := strings.ReplaceAll(lower, "_", "")
	switch {
	case s.Is(q.name):
		return exactFit
	case joined == q.joined:
		return spellingFit
	case strings.HasPrefix(joined, q.joined):
		return prefixFit
	}

	full := strings.ToLower(s.Full())
	for _, word := range q.words {
		if !strings.Contains(full, word) {
			return noFit
		}
	}
	return wordsFit
}
