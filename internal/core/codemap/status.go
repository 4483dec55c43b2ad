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

const maxFaultsListed = 20

type mapStatus struct {
	Fresh       bool           `json:"fresh"`
	Outdated    int            `json:"outdated"`
	Files       int            `json:"files"`
	Symbols     int            `json:"symbols"`
	Languages   map[string]int `json:"languages"`
	Missing     map[string]int `json:"missing"` // files that this build cannot parse, by language
	Faults      []faultyFile   `json:"faults"`
	FaultsTotal int            `json:"faults_total"`
}

type faultyFile struct {
	Path  string `json:"path"`
	Fault string `json:"fault"`
}

func (s mapStatus) Print(p *term.Page) {
	var languages []string
	for _, name := range slices.Sorted(maps.Keys(s.Languages)) {
		languages = append(languages, fmt.Sprintf("%d %s", s.Languages[name], name))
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

func status(c *action.Call, _ struct{}) (mapStatus, error) {
	x, err := openIndex(c.Ctx, c.Repo)
	if err != nil {
		return mapStatus{}, err
	}
	defer x.close()

	diff, err := x.compare(c.Ctx, c.Repo)
	if err != nil {
		return mapStatus{}, err
	}
	diff.warnOfUnparsable(c.Console)
	return statusOf(diff), nil
}

func statusOf(diff difference) mapStatus {
	out := mapStatus{
		Fresh:     diff.outdated() == 0,
		Outdated:  diff.outdated(),
		Files:     len(diff.known),
		Languages: map[string]int{},
		Missing:   diff.unparsable,
		Faults:    []faultyFile{},
	}

	for _, file := range slices.Sorted(maps.Keys(diff.known)) {
		e := diff.known[file]
		out.Symbols += e.symbolCount
		out.Languages[symbols.Language(file)]++
		if e.fault == "" {
			continue
		}

		out.FaultsTotal++
		if len(out.Faults) < maxFaultsListed {
			out.Faults = append(out.Faults, faultyFile{Path: file, Fault: e.fault})
		}
	}
	return out
}
