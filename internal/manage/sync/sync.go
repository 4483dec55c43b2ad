package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type syncInput struct {
	Remote  string        `json:"remote" is:"word" doc:"One of git's remotes. Default: origin"`
	Restore bool          `json:"restore" doc:"Publish the whole log afresh, as after a mirror push deleted it. Malformed segments are dropped"`
	Timeout time.Duration `json:"timeout" is:"default=10m" doc:"When to give up"`
}

type synced struct {
	Remote      string   `json:"remote"`
	Ref         string   `json:"ref"`
	Received    int      `json:"received"`
	Sent        int      `json:"sent"`
	Created     bool     `json:"ref_created"`
	Rewritten   bool     `json:"rewritten"`
	Conflicts   int      `json:"conflicts"`
	Quarantined []string `json:"quarantined"`
}

func (s synced) Print(p *term.Page) {
	p.Line("Received %s from %s, and sent %d.", text.Count(s.Received, "op"), s.Remote, s.Sent)
	switch {
	case s.Created:
		p.Line("Created %s there. Everyone who can read that repository can read the log.", s.Ref)
	case s.Rewritten:
		p.Line("Published %s afresh, without its history.", s.Ref)
	}
	if s.Conflicts > 0 {
		p.Line("%s in conflict: `belay record find --conflicted`.", text.Count(s.Conflicts, "record"))
	}
}

func runSync(c *action.Call, in syncInput) (synced, error) {
	remote, err := findRemote(c.Ctx, c.Workspace, in.Remote)
	if err != nil {
		return synced{}, err
	}
	return syncWith(c.Ctx, c.Workspace, replica.Sync{Remote: remote, MayCreate: true, Restore: in.Restore}, in.Timeout)
}

// InHook syncs as a session starts or ends, if the settings ask for that. It never creates the log.
func InHook(ctx context.Context, ws *workspace.Workspace) error {
	if !ws.Config.Sync.Hooks {
		return nil
	}
	remote, err := findRemote(ctx, ws, "")
	if err != nil {
		return err
	}

	_, err = syncWith(ctx, ws, replica.Sync{Remote: remote}, ws.Config.Sync.Deadline)
	if errors.Is(err, replica.ErrNoLog) {
		return fault.New(fault.NotFound, "%s has no log yet; the first `belay sync` publishes it", remote.Name)
	}
	return err
}

// findRemote returns the named remote, or else the configured one. It takes only a remote that the clone has, so that
// no caller can send the log elsewhere.
func findRemote(ctx context.Context, ws *workspace.Workspace, name string) (replica.Remote, error) {
	name = cmp.Or(name, ws.Config.Sync.Remote)
	names, err := ws.Repo.Remotes(ctx)
	if err != nil {
		return replica.Remote{}, err
	}

	if !slices.Contains(names, name) {
		suggestion := text.Suggest(name, names)
		return replica.Remote{}, fault.New(fault.NotFound, "this clone has no remote %s%s",
			schema.Quote(name), suggestion).
			WithHint("`git remote -v` lists them.")
	}
	return replica.Remote{Repo: ws.Repo, Name: name, Ref: logRef(ws)}, nil
}

// logRef names the ref that holds the project's log on a remote. Each nested project has its own.
func logRef(ws *workspace.Workspace) string {
	switch {
	case ws.Config.Sync.Ref != "":
		return ws.Config.Sync.Ref
	case ws.Nested != "":
		return "refs/belay/projects/" + fsx.Sum([]byte(ws.Config.Project))[:store.IDLength]
	default:
		return replica.DefaultRef
	}
}

// syncWith runs a sync of the workspace's store. A sync commits as it goes, so even one that fails has things to tell.
func syncWith(ctx context.Context, ws *workspace.Workspace, s replica.Sync, limit time.Duration) (synced, error) {
	s.Store = ws.Store
	s.Writer = ws.Writer(ctx)
	s.Progress = func(done, total int) { ws.Progress("syncing", done, total) }
	claims := newClaimWatcher(ws)
	s.Around = func(tx *store.Tx, ingest func() error) error {
		if err := claims.around(tx, ingest); err != nil {
			return err
		}
		return mail.RetractContested(tx)
	}

	report, syncErr := runWithin(ctx, s, limit)
	for _, why := range report.Quarantined {
		ws.Warn("a segment was quarantined: %s", why)
	}
	if syncErr != nil {
		if report.Received > 0 {
			ws.Warn("%s came in before that", text.Count(report.Received, "op"))
		}
		// These warnings may explain the failure, which matters more than one in reading them.
		_ = ws.View(ctx, func(tx *store.Tx) error { return warnOfUnapplied(ws.Console, tx, report) })
		return synced{}, syncErr
	}

	if report.Received > 0 && !ws.DryRun {
		projects.Refresh(ctx, ws)
	}
	if !ws.DryRun {
		if err := replica.NoteSynced(ws.Home.Dir, time.Now()); err != nil {
			ws.Warn("the time of this sync was not kept: %v", err)
		}
	}

	out := synced{
		Remote:      s.Remote.Name,
		Ref:         s.Remote.Ref,
		Received:    report.Received,
		Sent:        report.Sent,
		Created:     report.Created,
		Rewritten:   report.Rewritten,
		Quarantined: append([]string{}, report.Quarantined...),
	}
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		out.Conflicts, _, err = tx.Count(store.InConflict())
		if err != nil {
			return err
		}
		return warnOfUnapplied(ws.Console, tx, report)
	})
	return out, err
}

// runWithin gives a sync up after a time. The report also counts what a failed sync did.
func runWithin(ctx context.Context, s replica.Sync, limit time.Duration) (replica.Report, error) {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	report, err := s.Run(bounded)
	timedOut := bounded.Err() != nil && ctx.Err() == nil
	if err != nil && timedOut {
		return report, fault.New(fault.Unreachable, "the sync with %s was not done after %s", s.Remote.Name, limit).
			WithHint("Nothing is lost. Run `belay sync` again.")
	}
	return report, err
}

func warnOfUnapplied(console *workspace.Console, tx *store.Tx, report replica.Report) error {
	unapplied, err := tx.Unapplied()
	if err != nil {
		return err
	}

	for _, group := range unapplied {
		isToldAlready := group.Reason == store.Quarantined && len(report.Quarantined) > 0
		if !isToldAlready {
			console.Warn("%s", Explain(group))
		}
	}
	return nil
}

// Explain says why some ops are not applied, and what helps.
func Explain(group store.Aside) string {
	kept := text.Count(group.Count, "op") + " kept and passed on, but not applied: "
	switch group.Reason {
	case store.Newer:
		return kept + "a later Belay wrote them, so upgrade this one"
	case store.Foreign:
		return kept + "they are of the project " + group.Detail +
			"; if that is this one, initialised apart, `belay project adopt` joins them"
	case store.Held:
		return kept + "they wait for earlier ones, which their writer's next sync brings"
	default:
		return text.Count(group.Count, "segment") + " in quarantine, such as " + group.Detail +
			"; `belay sync --restore` publishes the log without them"
	}
}
