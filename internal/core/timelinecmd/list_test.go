package timelinecmd

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestWhichStepsAListAdmits(t *testing.T) {
	files := []timeline.Change{{Path: "src/a.go"}}
	either := timeline.Step{
		Files:  files,
		Author: timeline.Author{Agents: []timeline.Agent{{Name: "blue"}, {Name: "red"}}},
	}
	outside := timeline.Step{Files: files}

	tests := map[string]struct {
		in   listInput
		step timeline.Step
		want bool
	}{
		"no filter":             {listInput{}, either, true},
		"one of the candidates": {listInput{Author: "red"}, either, true},
		"another agent":         {listInput{Author: "green"}, either, false},
		"outside":               {listInput{Author: "outside"}, outside, true},
		"not outside":           {listInput{Author: "outside"}, either, false},
		"its folder":            {listInput{Paths: []string{"src"}}, either, true},
		"its agent, elsewhere":  {listInput{Author: "red", Paths: []string{"docs"}}, either, false},
	}
	for name, test := range tests {
		if got := test.in.admits(test.step); got != test.want {
			t.Errorf("%s: admits is %v", name, got)
		}
	}
}
