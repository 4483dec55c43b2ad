package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxTerms    = 256 // of one query
	excerptSize = 200
	excerptLead = 40 // bytes kept before the first match
)

// searchKind is input that names a kind which search covers.
type searchKind string

func (searchKind) Choices() []string {
	return record.KindNames(func(k *record.Kind) bool { return !k.Unlisted })
}

type searchInput struct {
	Query  string       `json:"query" is:"required content" doc:"Any text"`
	Kinds  []searchKind `json:"kinds" doc:"Only these kinds"`
	Linked bool         `json:"linked" doc:"Also all linked projects"`
	action.Paging
}

type hit struct {
	record.Item
	Score   float64 `json:"score"`
	Excerpt string  `json:"excerpt"`
	Stale   bool    `json:"stale,omitempty"`
	Project string  `json:"project,omitempty"` // if it is another
}

func (h hit) Print(p *term.Page) {
	if h.Excerpt != h.Title {
		h.Title += " · " + text.Clip(h.Excerpt, 120)
	}
	if h.Stale {
		h.Title = "(stale) " + h.Title
	}
	if h.Project != "" {
		h.Title = "[" + h.Project + "] " + h.Title
	}
	h.Item.Print(p)
}

func search(c *action.Call, tx *store.Tx, in searchInput) (action.List[hit], error) {
	wanted := terms.Query(in.Query, maxTerms+1)
	switch {
	case len(wanted) == 0:
		c.Warn("the query has no words to look for")
	case len(wanted) > maxTerms:
		wanted = wanted[:maxTerms]
		c.Warn("only the first %d different words of the query were used", maxTerms)
	}
	var kinds []string
	for _, kind := range in.Kinds {
		kinds = append(kinds, string(kind))
	}
	links, err := c.Projects.Links(c, in.Linked)
	if links = slices.DeleteFunc(links, func(l action.Link) bool { return !l.Org && !in.Linked }); len(links) == 0 || err != nil {
		list, searchErr := hits(c, tx, wanted, kinds, in.Paging)
		return list, cmp.Or(err, searchErr)
	}
	top := action.Paging{Limit: in.Offset + in.Limit}
	all, err := hits(c, tx, wanted, kinds, top)
	for _, l := range links {
		err := c.Visit(l, func(other *action.Call) error {
			return other.View(func(tx *store.Tx) error {
				theirs, err := hits(other, tx, wanted, kinds, top)
				for _, h := range theirs.Items {
					h.Project = l.Name
					all.Items = append(all.Items, h)
				}
				all.Total += theirs.Total
				return err
			})
		})
		if err != nil {
			c.Warn("not searched: %v", err)
		}
	}
	slices.SortStableFunc(all.Items, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	all.Items = action.PageOf(all.Items, in.Paging).Items
	return all, err
}

func hits(c *action.Call, tx *store.Tx, wanted, kinds []string, page action.Paging) (action.List[hit], error) {
	found, total, err := tx.Search(wanted, kinds, page.Limit, page.Offset)
	list := action.List[hit]{Items: make([]hit, len(found)), Total: total}
	var stemmer terms.Stemmer
	for i, f := range found {
		list.Items[i] = hit{Item: f.Item(tx.Now), Score: math.Round(f.Score*1000) / 1000, Excerpt: excerpt(f.Record, wanted, &stemmer), Stale: Stale(c, f.Record)}
	}
	return list, err
}

// excerpt returns the text around the first match outside the title, or else
// the start of the body, or else the title.
func excerpt(r *record.Record, wanted []string, stemmer *terms.Stemmer) string {
	for _, part := range r.Searchable() {
		for at, word := range terms.Words(part) {
			if mayMatch(word, wanted) && slices.Contains(wanted, stemmer.Term(word)) {
				return around(part, at)
			}
		}
	}
	if body := r.Get(record.Body); strings.TrimSpace(body) != "" {
		return around(body, 0)
	}
	return around(r.Get(record.Title), 0)
}

// mayMatch saves stemming most words: a stem keeps its word's first letter.
func mayMatch(word string, wanted []string) bool {
	first := rune(word[0])
	return first >= utf8.RuneSelf || first == '_' ||
		slices.ContainsFunc(wanted, func(t string) bool { return rune(t[0]) == unicode.ToLower(first) })
}

func around(s string, at int) string {
	lead := ""
	if at > excerptLead {
		start := at - excerptLead
		if space := strings.IndexAny(s[start:at], " \n"); space >= 0 {
			start += space + 1
		}
		for !utf8.RuneStart(s[start]) {
			start++
		}
		s, lead = s[start:], "…"
	}
	return lead + text.Clip(strings.Join(strings.Fields(text.Clip(s, 4*excerptSize)), " "), excerptSize)
}
