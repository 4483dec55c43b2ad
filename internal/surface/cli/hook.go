package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/surface/hook"
)

var hookSpec = action.Spec{
	Name: "hook", Args: []string{"harness"}, Summary: "Answer one event of a harness, read from stdin.",
	Help: "`belay init` installs it. It always exits 0, since any other status could block the harness.",
}

type hookInput struct {
	Harness string `json:"harness" doc:"Whose dialect to speak, such as claude"`
}

func (r *run) hook(cmd *cobra.Command, line commandLine) error {
	r.acted = true
	given, _ := line.fields.Get("harness")
	name, _ := given.(schema.Typed)
	h := harness.Find(cmp.Or(name...))
	if h == nil || isTerminal(r.In) {
		fmt.Fprintln(r.Err, "belay: hook takes a harness's name, and its event on stdin. `belay init` installs it.")
		return nil
	}
	reply := hook.Hook{App: r.App, Harness: h, Dir: r.dir, Label: cmp.Or(r.agent, r.Getenv("BELAY_AGENT")), Getenv: r.Getenv}.Answer(cmd.Context(), r.In)
	_, _ = r.Out.Write(reply) // the harness has gone
	return nil
}

// takePipedSession reads what Claude Code pipes to a status line. A pipe that stays silent is not waited for.
func (r *run) takePipedSession() {
	type piped struct {
		Session string `json:"session_id"`
		Cwd     string `json:"cwd"`
	}
	if isTerminal(r.In) {
		return
	}
	read := make(chan piped, 1)
	go func() {
		var p piped
		_ = json.NewDecoder(io.LimitReader(r.In, schema.MaxText)).Decode(&p) // anything else says nothing
		read <- p
	}()
	select {
	case p := <-read:
		if r.dir = cmp.Or(r.dir, p.Cwd); p.Session != "" {
			r.session = cmp.Or(r.session, harness.Session{Harness: "claude", ID: p.Session}.Stamp())
		}
	case <-time.After(200 * time.Millisecond):
	}
}
