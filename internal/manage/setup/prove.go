package setup

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/hookrule"
)

// Verdict is what a check came to.
type Verdict string

// The verdicts.
const (
	OK         Verdict = "ok"
	Failed     Verdict = "failed"
	Unverified Verdict = "unverified"
)

// Proof is one check of the wiring. The Detail of a fault says what follows from it.
type Proof struct {
	Name, Detail, Hint string
	Verdict            Verdict
}

// installed is a command from one of a harness's settings files.
type installed struct {
	words []string
	file  string
}

// wiring is what all of a harness's settings files say of Belay.
type wiring struct {
	*harness.Harness
	server installed
	hooks  map[string]installed
	faults []string
	barred string // the file that turns the server off
}

func wiringOf(repo git.Repo, h *harness.Harness) wiring {
	w := wiring{Harness: h, hooks: map[string]installed{}}
	user, _ := userFiles(h) // without a home, there are none
	for _, files := range []harness.Files{user, projectFiles(repo, h)} {
		for _, name := range slices.Compact([]string{files.Server, files.Hooks, files.SharedHooks}) {
			data, _ := os.ReadFile(name) // most are not there
			if len(bytes.TrimSpace(data)) == 0 {
				continue
			}
			found, err := h.Wiring(name, data)
			if err != nil && bytes.Contains(data, []byte("belay")) {
				w.faults = append(w.faults, fmt.Sprintf("%s cannot be read (%v)", name, err))
			} else if found.HooksOff {
				w.faults = append(w.faults, name+" turns all hooks off")
			}
			if found.ServerOff {
				w.barred = name
			}
			if found.Server != nil && name == files.Server {
				w.server = installed{found.Server, name}
			}
			for event, command := range found.Hooks {
				w.hooks[event] = installed{[]string{"sh", "-c", command}, name}
			}
		}
	}
	return w
}

// Prove starts the server and the hooks of each harness that has them, as it would, in a scratch repository.
func Prove(ctx context.Context, ws *workspace.Workspace) (proofs []Proof) {
	var s *scratch
	for _, h := range harness.All() {
		w := wiringOf(ws.Repo, h)
		heard := lastHeard(ctx, ws, h)
		switch {
		case w.server.file == "" && len(w.hooks) == 0 && !slices.ContainsFunc(w.faults, func(f string) bool { return strings.Contains(f, "cannot be read") }):
			if !heard.IsZero() {
				proofs = append(proofs, Proof{h.Name, "Its hook was last heard " + atMinute(heard) + ", but is in no settings that Belay knows here, as with a plugin.", "", Unverified})
			}
			continue
		case s == nil:
			s = newScratch(ctx, ws)
			defer s.remove()
		}
		proofs = append(proofs, s.proveServer(w), s.proveHooks(w), trustOf(h, heard))
	}
	if len(proofs) == 0 {
		ws.Warn("no harness is connected here, so no edit with a harness's own tools is protected; `belay init --harness NAME` connects one")
	}
	return append(proofs, failuresOf(ws.Repo))
}

func lastHeard(ctx context.Context, ws *workspace.Workspace, h *harness.Harness) (heard time.Time) {
	_ = ws.View(ctx, func(tx *store.Tx) (err error) { // another check reports a store that cannot be read
		heard, err = agent.LastHeard(tx, h.Name)
		return err
	})
	return heard
}

func atMinute(t time.Time) string { return "at " + t.Local().Format("2006-01-02 15:04") }

// trustOf can go only by whether the harness itself has called, since that alone shows that it accepts the settings.
func trustOf(h *harness.Harness, heard time.Time) Proof {
	if time.Since(heard) < 24*time.Hour {
		return Proof{h.Name + ".trust", h.Title + " itself called the hook " + atMinute(heard), "", OK}
	}
	detail := h.Title + " has not called the hook in the last day. Unless it trusts these settings, nothing protects its edits."
	if !h.Run {
		detail += " Belay follows only its documentation."
	}
	return Proof{h.Name + ".trust", detail, h.Trust, Unverified}
}

func failuresOf(repo git.Repo) Proof {
	failures := hookrule.Failures(repo, time.Now().Add(-24*time.Hour))
	if len(failures) == 0 {
		return Proof{"hook failures", "none in the last day", "", OK}
	}
	return Proof{
		"hook failures", fmt.Sprintf("%s in the last day, which may have let edits through unchecked. The last: %s.", text.Count(len(failures), "failure"), failures[len(failures)-1]),
		statedir.Of(repo).HookFailures().String() + " lists them. Once the cause is gone, you can empty it.", Failed,
	}
}
