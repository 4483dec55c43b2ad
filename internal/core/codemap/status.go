package codemap

import (
	"fmt"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type state struct {
	Fresh     bool           `json:"fresh"`
	Outdated  int            `json:"outdated"`
	Files     int            `json:"files"`
	Symbols   int            `json:"symbols"`
	Languages map[string]int `json:"languages"`
	Missing   map[string]int `json:"missing"` // files that this build cannot read, by language
	Faults    []faulty       `json:"faults"`
	FaultsAll int            `json:"faults_total"`
}

type faulty struct {
	Path  string `json:"path"`
	Fault string `json:"fault"`
}

func (s state) Print(p *term.Page) {
	var languages []string
	for _, name := range slices.Sorted(maps.Keys(s.Languages)) {
		languages = append(languages, fmt.Sprint(s.Languages[name], " ", name))
	}
	p.Line("The map has %s in %s.", text.Count(s.Symbols, "symbol"), text.Count(s.Files, "file"))
	p.Field("languages", text.Some(languages, 20))
	if s.Fresh {
		p.Line("It is fresh.")
	} else {
		p.Line("It is out of date for %s: `belay code refresh`.", text.Count(s.Outdated, "file"))
	}
	for _, f := range s.Faults {
		p.Line("%s: %s", f.Path, f.Fault)
	}
}

func status(c *action.Call, _ struct{}) (state, error) {
	x, err := open(c.Ctx, c.Repo)
	if err != nil {
		return state{}, err
	}
	defer x.Close()
	s, err := x.survey(c.Ctx, c.Repo)
	s.warn(c.Console)
	out := state{Outdated: len(s.changed) + len(s.gone), Files: len(s.known), Languages: map[string]int{}, Missing: s.unread, Faults: []faulty{}}
	for _, path := range slices.Sorted(maps.Keys(s.known)) {
		e := s.known[path]
		out.Symbols += e.count
		if out.Languages[symbols.Language(path)]++; e.fault == "" {
			continue
		}
		if out.FaultsAll++; len(out.Faults) < 20 {
			out.Faults = append(out.Faults, faulty{path, e.fault})
		}
	}
	out.Fresh = out.Outdated == 0
	return out, err
}
