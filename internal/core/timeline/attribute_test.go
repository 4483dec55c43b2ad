package timeline

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestWhoIsTakenToHaveChangedAFile(t *testing.T) {
	const path, result = "src/a.go", "sum"
	call := func(agent string, c Call) *Call {
		c.Agent, c.Began = Agent{ID: agent, Name: agent}, fsx.Uptime()
		return &c
	}
	script, naming := Call{Kind: Running}, Call{Kind: Running, Names: []string{path}}
	server := Call{Kind: Running, Background: true}
	edit := Call{Kind: Editing, Writes: []Write{{Path: path, Expected: result}}}
	otherEdit := Call{Kind: Editing, Writes: []Write{{Path: path, Expected: "other"}}}

	for name, c := range map[string]struct {
		calls     []*Call
		author    string
		certainty Certainty
	}{
		"no call":                      {nil, Outside, Unknown},
		"a read":                       {[]*Call{call("red", Call{})}, Outside, Unknown},
		"an edit":                      {[]*Call{call("red", edit)}, "red", Sure},
		"an edit beside a command":     {[]*Call{call("blue", naming), call("red", edit)}, "red", Sure},
		"an edit that has not run":     {[]*Call{call("red", otherEdit)}, Outside, Unknown},
		"a script":                     {[]*Call{call("red", script)}, "red", Likely},
		"two scripts of one agent":     {[]*Call{call("red", script), call("red", script)}, "red", Likely},
		"two agents' scripts":          {[]*Call{call("red", script), call("blue", script)}, "blue or red", Unknown},
		"one of them names the file":   {[]*Call{call("red", naming), call("blue", script)}, "red", Sure},
		"both name the file":           {[]*Call{call("red", naming), call("blue", naming)}, "blue or red", Unknown},
		"one removes its folder":       {[]*Call{call("red", Call{Kind: Running, Folders: []string{"src"}})}, "red", Sure},
		"a server":                     {[]*Call{call("red", server)}, "red", Unknown},
		"a script beside a server":     {[]*Call{call("red", server), call("blue", script)}, "blue", Likely},
		"a script in another worktree": {[]*Call{call("red", Call{Kind: Running, Indirect: true})}, Outside, Unknown},
	} {
		d := &diff{sighting: &sighting{File: File{Path: path}}}
		d.after.Version = Version{Sum: result, Mode: "0644"}
		l := &look{Recorder: &Recorder{calls: c.calls}}
		if got, _ := l.authorOf(d); got.Name() != c.author || got.Certainty != c.certainty {
			t.Errorf("%s: the author is %s, and %s", name, got.Name(), got.Certainty)
		}
	}
}
