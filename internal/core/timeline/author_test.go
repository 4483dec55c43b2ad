package timeline

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestWhatAnAuthorIsToAnAgent(t *testing.T) {
	red := Agent{ID: "red", Name: "red"}
	blue := Agent{ID: "blue", Name: "blue"}
	helper := Agent{ID: "helper", Name: "helper", Ancestors: []string{"red"}}
	alone, both := []Agent{red}, []Agent{blue, red}
	type relation struct {
		who                          string
		concerns, isLedBy, isPlainly bool
	}

	tests := map[string]struct {
		author Author
		want   relation
	}{
		"no call":       {outside(), relation{"a person", false, false, false}},
		"its edit":      {Author{Agents: alone, Certainty: Sure, Tool: true}, relation{"red", true, true, true}},
		"its script":    {Author{Agents: alone, Certainty: Likely}, relation{"red", true, true, true}},
		"a slow script": {Author{Agents: alone, Certainty: Likely, Slow: true}, relation{"red", true, true, false}},
		"its subagent":  {Author{Agents: []Agent{helper}, Certainty: Sure}, relation{"helper", true, true, false}},
		"another":       {Author{Agents: []Agent{blue}, Certainty: Sure}, relation{"blue", false, false, false}},
		"either of two": {Author{Agents: both, Certainty: Unknown}, relation{"blue or red", true, false, false}},
		"the other only tested": {
			Author{Agents: both, Certainty: Unknown, Idle: []string{"blue"}},
			relation{"blue or red", true, true, false},
		},
		"its build": {
			Author{Agents: alone, Certainty: Likely, Purpose: shell.Build},
			relation{"red", true, true, false},
		},
		"its server": {
			Author{Agents: alone, Certainty: Unknown, Background: true},
			relation{"a person or red", true, false, false},
		},
	}
	for name, test := range tests {
		a := test.author
		if got := (relation{a.Who(), a.Concerns(red), a.IsLedBy(red), a.IsPlainly(red)}); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
