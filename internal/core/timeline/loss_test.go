package timeline

import (
	"os"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
)

func TestWhoseWorkACommandLoses(t *testing.T) {
	ws := wstest.New(t)
	line := Of(ws.Repo, ws.Config)
	red := Agent{ID: "red", Name: "red"}
	blue := Agent{ID: "blue", Name: "blue"}
	const first, second = "func first() {}\n", "var second = 2\n"

	// Each command finds what the one before it left.
	commands := []struct {
		name        string
		agent       Agent
		path, text  string
		wantOwners  []string
		wantNotices int // for red
	}{
		{"red writes a line", red, "a.go", first, nil, 0},
		{"blue adds one", blue, "a.go", first + second, nil, 0},
		{"blue moves its own up", blue, "a.go", second + first, nil, 0},
		{"blue takes its own out", blue, "a.go", first, nil, 0},
		{"blue replaces red's", blue, "a.go", second, []string{"red"}, 1},
		{"blue writes another file", blue, "b.go", "package b\n", []string{"red"}, 0},
		{"blue puts red's back", blue, "a.go", first, nil, 0},
	}
	for _, c := range commands {
		err := line.With(t.Context(), func(r *Recorder) error {
			call := &Call{ID: c.name, Agent: c.agent, Kind: Running, Names: []string{c.path}}
			wstest.WriteFile(t, ws, c.path, c.text)
			r.Ending(call, false)
			defer r.End(call)
			return r.LookAfter(t.Context(), call)
		})
		if err != nil {
			t.Fatal(err)
		}

		lost, err := line.Losses(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var owners []string
		for _, loss := range lost {
			owners = append(owners, loss.Owner.Name())
		}
		if !slices.Equal(owners, c.wantOwners) {
			t.Errorf("%s: the work of %q is lost, want %q", c.name, owners, c.wantOwners)
		}

		said, err := line.TakeNotices(t.Context(), red, 1000)
		if err != nil {
			t.Fatal(err)
		}
		if len(said) != c.wantNotices {
			t.Errorf("%s: red is told %q", c.name, said)
		}
	}
}

// Linux gives a file that is written again within one tick of its coarse clock a stamp that is ahead of that clock.
func TestADiscardJustBeforeALookIsALoss(t *testing.T) {
	const committed = "func first() {}\n"
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, "a.go", committed)
	wstest.Git(t, ws, "add", "a.go")
	wstest.Git(t, ws, "commit", "--quiet", "--message=Start")
	wstest.WriteFile(t, ws, "a.go", committed+"var second = 2\n")
	line := Of(ws.Repo, ws.Config)
	if err := line.Look(t.Context()); err != nil {
		t.Fatal(err)
	}

	err := line.With(t.Context(), func(r *Recorder) error {
		call := &Call{ID: "discard", Agent: Agent{ID: "blue", Name: "blue"}, Kind: Running}
		r.Ending(call, false)
		defer r.End(call)

		wstest.WriteFile(t, ws, "a.go", "")
		if _, err := os.Stat(ws.Repo.Path("a.go")); err != nil { // only a stamp that was read is made exact
			return err
		}
		wstest.WriteFile(t, ws, "a.go", committed)
		return r.LookAfter(t.Context(), call)
	})
	if err != nil {
		t.Fatal(err)
	}

	lost, err := line.Losses(t.Context())
	if err != nil || len(lost) != 1 || lost[0].By.Name() != "blue" {
		t.Errorf("the losses are %+v, %v; want one to blue's command", lost, err)
	}
}
