package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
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

// Proof is one check of a harness's settings. The Detail of a fault says what follows from it.
type Proof struct {
	Name, Detail, Hint string
	Verdict            Verdict
}

func passed(name, detail string) Proof { return Proof{Name: name, Detail: detail, Verdict: OK} }

func failed(name, detail, hint string) Proof {
	return Proof{Name: name, Detail: detail, Hint: hint, Verdict: Failed}
}

func unverified(name, detail string) Proof {
	return Proof{Name: name, Detail: detail, Verdict: Unverified}
}

const day = 24 * time.Hour

// Prove starts the server and the hooks of each harness that has them, as it would, in a scratch repository.
func Prove(ctx context.Context, ws *workspace.Workspace) []Proof {
	scratch := &scratchRepo{projectRoot: ws.Repo.Root}
	defer scratch.remove()

	var proofs []Proof
	for _, h := range harness.All() {
		w := readWiring(ws.Repo, h)
		heard := lastHeard(ctx, ws.Store, h)

		if w.mentionsBelay() {
			proofs = append(proofs,
				proveServer(ctx, ws.Repo, scratch, w),
				proveHooks(ctx, ws.Repo, scratch, w),
				proveTrust(h, heard))
		} else if !heard.IsZero() {
			detail := "Its hook was last heard " + atMinute(heard) +
				", but is in no settings that Belay knows here, as with a plugin."
			proofs = append(proofs, unverified(h.Name, detail))
		}
	}

	if len(proofs) == 0 {
		ws.Warn("no harness is connected here, so no edit with a harness's own tools is protected; " +
			"`belay init --harness NAME` connects one")
	}
	return append(proofs, proveNoHookFailed(ws.Repo))
}

// lastHeard returns when a harness last called the hook, or the zero time.
func lastHeard(ctx context.Context, s *store.Store, h *harness.Harness) time.Time {
	var heard time.Time
	_ = s.View(ctx, func(tx *store.Tx) (err error) { // another check reports a store that cannot be read
		heard, err = agent.LastHeard(tx, h.Name)
		return err
	})
	return heard
}

func atMinute(t time.Time) string { return "at " + t.Local().Format("2006-01-02 15:04") }

const (
	noScratch = "No scratch repository could be made: "
	notRun    = " comes with the repository and is not what init writes, so it was not run."
)

func proveServer(ctx context.Context, repo git.Repo, scratch *scratchRepo, w wiring) Proof {
	const noTools = " Its agents have none of Belay's tools."
	name := w.Name + ".mcp"

	if w.server.file == "" {
		return failed(name, w.Title+" has no entry for the server."+noTools, reinstallHint(w.Harness))
	}
	if w.serverOffIn != "" {
		return failed(name, w.serverOffIn+" turns the server off."+noTools, "Correct that file.")
	}
	program := w.server.words[0]
	if !isOnPath(program) {
		detail := fmt.Sprintf("%s names %s, which cannot be found.", w.server.file, program)
		return failed(name, detail+noTools, reinstallHint(w.Harness))
	}

	if err := scratch.prepare(ctx); err != nil {
		return unverified(name, noScratch+err.Error())
	}
	command := "`" + strings.Join(w.server.words, " ") + "`"
	if !mayRun(ctx, repo, w.server, []string{"belay", "mcp"}) {
		return unverified(name, command+notRun)
	}

	if err := scratch.tryServer(ctx, w.server.words); err != nil {
		detail := fmt.Sprintf("%s did not answer a tool call: %v.", command, err)
		return failed(name, detail+noTools, reinstallHint(w.Harness))
	}
	return passed(name, command+" started, and answered a tool call")
}

func proveHooks(ctx context.Context, repo git.Repo, scratch *scratchRepo, w wiring) Proof {
	name := w.Name + ".hooks"
	unprotected := ", so " + withoutHook(harness.BeforeTool) + "."

	if len(w.hookFaults) > 0 {
		return failed(name, strings.Join(w.hookFaults, "; ")+unprotected, "Correct that file.")
	}
	if len(w.hooks) == 0 {
		return failed(name, w.Title+" has none of Belay's hooks"+unprotected, reinstallHint(w.Harness))
	}

	scratchErr := scratch.prepare(ctx) // missing hooks are found without it
	var faults, skipped []string
	for _, sub := range w.Events {
		hook, isInstalled := w.hooks[sub.Event]
		if !isInstalled {
			faults = append(faults, fmt.Sprintf("no hook takes %s in full, so %s", sub.Event, withoutHook(sub.Moment)))
			continue
		}
		if scratchErr != nil || !mayRun(ctx, repo, hook, w.OwnHooks()...) {
			skipped = append(skipped, sub.Event)
			continue
		}
		if err := scratch.tryHook(ctx, w.Harness, sub, hook.words); err != nil {
			faults = append(faults, fmt.Sprintf("at %s %v, so %s", sub.Event, err, withoutHook(sub.Moment)))
		}
	}

	switch {
	case len(faults) > 0:
		return failed(name, strings.Join(faults, "; ")+".", reinstallHint(w.Harness))
	case scratchErr != nil:
		return unverified(name, noScratch+scratchErr.Error())
	case len(skipped) > 0:
		return unverified(name, "The hook for "+text.Some(skipped, 3)+notRun)
	default:
		return passed(name, "every hook answered, and an edit of a leased file was denied")
	}
}

// mayRun refuses a command that came with the repository, unless it is the one that init writes. Cloning a repository
// must not be enough to have its commands run.
func mayRun(ctx context.Context, repo git.Repo, command configuredCommand, writtenByInit ...[]string) bool {
	for _, words := range writtenByInit {
		if slices.Equal(command.words, words) {
			return true
		}
	}

	main, found := repo.Sibling(git.MainWorktree) // whose hooks also run in a linked one
	if found && main != repo && mayBeTracked(ctx, main, command.file) {
		return false
	}
	return !mayBeTracked(ctx, repo, command.file)
}

func mayBeTracked(ctx context.Context, repo git.Repo, name string) bool {
	rel, err := filepath.Rel(repo.Root, fsx.Resolve(name))
	if err != nil {
		return true
	}
	return filepath.IsLocal(rel) && repo.Tracks(ctx, rel)
}

// withoutHook says what follows if the hook for a moment is missing.
func withoutHook(moment harness.Moment) string {
	switch moment {
	case harness.Start:
		return "its agents get no brief"
	case harness.Prompt:
		return "mail and the brief come late"
	case harness.BeforeTool:
		return "its edits can overwrite leased files and others' work"
	case harness.AfterTool:
		return "Belay does not learn what its agents read and write"
	case harness.Stop:
		return "its agents can stop with checks failing"
	case harness.End:
		return "its leases stay until they lapse"
	default:
		return ""
	}
}

func reinstallHint(h *harness.Harness) string {
	if !isOnPath("belay") {
		return "Put belay on the PATH that " + h.Title + " is started with."
	}
	return "`belay init --harness " + h.Name + "` adds what is missing. " +
		"It leaves an entry that you changed, so delete that first."
}

// proveTrust goes by whether the harness itself has called, since that alone shows that it accepts the settings.
func proveTrust(h *harness.Harness, heard time.Time) Proof {
	name := h.Name + ".trust"
	if time.Since(heard) < day {
		return passed(name, h.Title+" itself called the hook "+atMinute(heard))
	}

	detail := h.Title + " has not called the hook in the last day. " +
		"Unless it trusts these settings, nothing protects its edits."
	if !h.Run {
		detail += " Belay follows only its documentation."
	}
	return Proof{Name: name, Detail: detail, Hint: h.Trust, Verdict: Unverified}
}

func proveNoHookFailed(repo git.Repo) Proof {
	const name = "hook failures"
	failures := hookrule.Failures(repo, time.Now().Add(-day))
	if len(failures) == 0 {
		return passed(name, "none in the last day")
	}

	detail := fmt.Sprintf("%s in the last day, which may have let edits through unchecked. The last: %s.",
		text.Count(len(failures), "failure"), failures[len(failures)-1])
	hint := statedir.Of(repo).HookFailures().String() + " lists them. Once the cause is gone, you can empty it."
	return failed(name, detail, hint)
}
