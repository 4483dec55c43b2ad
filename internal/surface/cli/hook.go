package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/surface/hook"
)

var hookSpec = action.Spec{
	Name:    "hook",
	Summary: "Answer one event of a harness, read from stdin.",
	Help:    "`belay init` installs it. It always exits 0, since any other status could block the harness.",
	Args:    []string{"harness"},
}

type hookInput struct {
	Harness string `json:"harness" doc:"Whose dialect to speak, such as claude"`
}

func (r *run) hook(ctx context.Context, line commandLine) error {
	r.recovered = true // the hook sees to that, within its deadline

	name := cmp.Or(line.words("harness")...)
	speaker := harness.Find(name)
	if speaker == nil || isTerminal(r.In) {
		fmt.Fprintln(r.Err, "belay: hook takes a harness's name, and its event on stdin. `belay init` installs it.")
		return nil
	}

	h := hook.Hook{
		Harness: speaker,
		Dir:     r.dir,
		Label:   cmp.Or(r.agent, r.Getenv("BELAY_AGENT")),
		Getenv:  r.Getenv,
	}
	answer := h.Answer(ctx, r.In)
	_, _ = r.Out.Write(answer) // it fails only if the harness has gone
	return nil
}

// pipedSession is what Claude Code pipes to a status line.
type pipedSession struct {
	ID  string `json:"session_id"`
	Cwd string `json:"cwd"`
}

// takePipedSession takes the folder and the session from stdin, unless flags give them.
func (r *run) takePipedSession() {
	if isTerminal(r.In) {
		return
	}

	piped := readPipedSession(r.In)
	if r.dir == "" {
		r.dir = piped.Cwd
	}
	if r.session == "" && piped.ID != "" {
		r.session = harness.Session{Harness: "claude", ID: piped.ID}.Stamp()
	}
}

// readPipedSession does not wait for a pipe that stays silent.
func readPipedSession(in io.Reader) pipedSession {
	const patience = 200 * time.Millisecond

	read := make(chan pipedSession, 1)
	go func() {
		var piped pipedSession
		_ = json.NewDecoder(io.LimitReader(in, schema.MaxText)).Decode(&piped) // anything else says nothing
		read <- piped
	}()

	select {
	case piped := <-read:
		return piped
	case <-time.After(patience):
		return pipedSession{}
	}
}
