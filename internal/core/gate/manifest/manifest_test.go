package manifest

import (
	"bytes"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// edit returns a step between two texts. "" is no file.
func edit(path, before, after string) tree.Step {
	file := func(text string) tree.File {
		if text == "" {
			return tree.File{}
		}
		return tree.NewFile([]byte(text), tree.DefaultMode)
	}
	return tree.Step{Path: path, Before: file(before), After: file(after)}
}

func encode(t *testing.T, by Agent, steps ...tree.Step) []byte {
	t.Helper()
	files := tree.Files(steps)
	statement := Statement{
		Type:          statementType,
		Subject:       subjects(files),
		PredicateType: predicateType,
		Predicate:     Change{Digest: tree.Digest(files), Agent: by, Files: files},
	}

	data, err := statement.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAccount(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + fsx.Sum([]byte("large")) + "\nsize 5\n"
	cases := []struct {
		name     string
		branch   tree.Step
		stated   []tree.Step // each in a manifest of its own
		byPerson bool
		gap      string
	}{
		{name: "one manifest", branch: edit("a", "1", "2"), stated: []tree.Step{edit("a", "1", "2")}},
		{name: "a chain", branch: edit("a", "1", "3"), stated: []tree.Step{edit("a", "2", "3"), edit("a", "1", "2")}},
		{name: "a deletion", branch: edit("a", "1", ""), stated: []tree.Step{edit("a", "1", "")}},
		{name: "git stores LF", branch: edit("a", "", "1\n"), stated: []tree.Step{edit("a", "", "1\r\n")}},
		{name: "git stores a pointer", branch: edit("a", "", pointer), stated: []tree.Step{edit("a", "", "large")}},
		{name: "an exempt file", branch: edit("docs/a", "1", "2")},
		{name: "no manifest", branch: edit("a", "1", "2"), gap: "is changed, and no manifest names it"},
		{
			name:   "another start",
			branch: edit("a", "0", "2"),
			stated: []tree.Step{edit("a", "1", "2")},
			gap:    "has manifests, but none starts from its version at the base",
		},
		{
			name:   "a later edit",
			branch: edit("a", "1", "3"),
			stated: []tree.Step{edit("a", "1", "2")},
			gap:    "has been changed further than its manifests lead",
		},
		{
			name:   "the config, by an agent",
			branch: edit(config.Path, "1", "2"),
			stated: []tree.Step{edit(config.Path, "1", "2")},
			gap:    "is one of Belay's own files, and no person has recorded its change",
		},
		{
			name:     "the config, by a person",
			branch:   edit(config.Path, "1", "2"),
			stated:   []tree.Step{edit(config.Path, "1", "2")},
			byPerson: true,
		},
		{
			name:   "a manifest that is none",
			branch: edit(Dir+"/x.json", "", "{}"),
			gap:    "is not a valid manifest: its type is not one that this Belay knows",
		},
	}
	for _, c := range cases {
		steps := []tree.Step{c.branch}
		for _, s := range c.stated {
			data := encode(t, Agent{Person: c.byPerson}, s)
			steps = append(steps, edit(Dir+"/"+fsx.Sum(data)+".json", "", string(data)))
		}

		var gaps []string
		for _, gap := range Account(steps, []string{"docs"}).Gaps {
			gaps = append(gaps, gap.Why)
		}
		if got := strings.Join(gaps, "; "); got != c.gap {
			t.Errorf("%s: got the gaps %q, want %q", c.name, got, c.gap)
		}
	}
}

func TestParseRefusesPartsThatDisagree(t *testing.T) {
	whole := encode(t, Agent{}, edit("a", "1", "2"))
	cases := []struct{ old, edited, want string }{
		{`"path":"a"`, `"path":"b"`, "its files do not match its digest"},
		{`"name":"a"`, `"name":"b"`, "its files do not match its subjects"},
		{`change/v1`, `change/v9`, "its type is not one that this Belay knows"},
	}
	for _, c := range cases {
		_, err := Parse(bytes.Replace(whole, []byte(c.old), []byte(c.edited), 1))

		if err == nil || err.Error() != c.want {
			t.Errorf("with %s: got %v, want %q", c.edited, err, c.want)
		}
	}
}
