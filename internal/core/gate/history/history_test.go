package history

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestWritesSeenByHooks(t *testing.T) {
	by := func(name, after string) timeline.Touch {
		author := timeline.Author{Agents: []timeline.Agent{{ID: name, Name: name}}, Certainty: timeline.Sure}
		return timeline.Touch{Author: author, After: after, Kind: timeline.Editing}
	}
	restore := func(after string) timeline.Touch { return timeline.Touch{Kind: timeline.Reverting, After: after} }
	recorded := by("gold", "3")
	recorded.Change = "c1"

	cases := []struct {
		name    string
		touches []timeline.Touch // the latest first
		want    string
	}{
		{"edits", []timeline.Touch{by("blue", "2"), by("red", "1")}, "blue red"},
		{"a change is no hook's", []timeline.Touch{recorded, by("red", "1")}, "red"},
		{"nor is a person's edit", []timeline.Touch{{After: "2"}, by("red", "1")}, "red"},
		{"a restore takes back later edits", []timeline.Touch{restore("1"), by("blue", "2"), by("red", "1")}, "red"},
		{"a restore of another version does not", []timeline.Touch{restore("0"), by("red", "1")}, "red"},
	}
	for _, c := range cases {
		var names []string
		for _, w := range writesSeenByHooks(c.touches) {
			names = append(names, w.Name)
		}

		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestVersionFallsBackOnGit(t *testing.T) {
	ws := wstest.New(t)
	for _, text := range []string{"first\n", "second\n"} {
		wstest.WriteFile(t, ws, "a", text)
		wstest.Git(t, ws, "add", "a")
		wstest.Git(t, ws, "commit", "--quiet", "--message=edit")
	}

	cases := map[string]bool{"first\n": true, "second\n": true, "first\r\n": true, "never\n": false}
	wstest.View(t, ws, func(tx *store.Tx) error {
		past := NewReader(t.Context(), ws, tx)
		defer past.Close()

		for text, want := range cases {
			file, found, err := past.Version(t.Context(), "a", fsx.Sum([]byte(text)))
			if err != nil {
				return err
			}
			if found != want || found && string(file.Data) != text {
				t.Errorf("%q: got %q, found: %t", text, file.Data, found)
			}
		}
		return nil
	})
}
