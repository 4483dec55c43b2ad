package merge

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// realConflict is a conflict from a public project's history, with the file as its authors merged it.
type realConflict struct {
	Versions
	name   string
	merged []byte
}

func readRealConflicts(t *testing.T) (all []realConflict) {
	folders, _ := filepath.Glob("../../../../shared/data/merges/cases/*") // the pattern is valid
	if len(folders) == 0 && os.Getenv("CI") != "" {
		t.Fatal("../shared/data/merges is missing")
	}
	if len(folders) == 0 {
		t.Skip("../shared/data/merges is missing")
	}

	for _, folder := range folders {
		read := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		c := realConflict{name: filepath.Base(folder), merged: read("merged")}
		c.Base, c.Ours, c.Theirs = read("base"), read("ours"), read("theirs")
		if err := json.Unmarshal(read("case.json"), &struct{ Path *string }{&c.Path}); err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

// bagOfLines is a text apart from the order and the spacing of its lines.
func bagOfLines(text []byte) (bag []string) {
	for line := range strings.Lines(string(text)) {
		if line = strings.Join(strings.Fields(line), ""); line != "" {
			bag = append(bag, line)
		}
	}
	slices.Sort(bag)
	return bag
}

func TestRealConflicts(t *testing.T) {
	if os.Getenv("BELAY_EVAL") == "" {
		t.Skip("make eval runs it")
	}
	conflicts := readRealConflicts(t)

	goals := []struct {
		name             string
		daring           Daring
		merged, asAuthor int
	}{
		{"by default", Certain, 25, 0},
		{"bold", Bold, 90, 62},
	}
	for _, goal := range goals {
		merged := 0
		var differing []string
		for _, c := range conflicts {
			result, err := Files(t.Context(), c.Versions, goal.daring)
			if err != nil {
				t.Fatal(err)
			}
			if result.Conflict != "" {
				continue
			}
			merged++
			if !slices.Equal(bagOfLines(result.Text), bagOfLines(c.merged)) {
				differing = append(differing, c.name)
			}
		}

		asAuthor := merged - len(differing)
		t.Logf("%s: %d of %d merged, %d as their authors did. Not so: %v",
			goal.name, merged, len(conflicts), asAuthor, differing)
		if merged < goal.merged || asAuthor < goal.asAuthor {
			t.Errorf("%s: the goal is %d and %d", goal.name, goal.merged, goal.asAuthor)
		}
	}
}
