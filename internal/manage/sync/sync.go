package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const syncTime = 10 * time.Minute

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

// remoteOf takes only a remote that the clone has, so that no caller can send the log elsewhere.
func remoteOf(ctx context.Context, ws *workspace.Workspace, name string) (replica.Remote, error) {
	r := replica.Remote{Repo: ws.Repo, Name: cmp.Or(name, ws.Config.Sync.Remote), Ref: cmp.Or(ws.Config.Sync.Ref, replica.DefaultRef)}
	if ws.Nested != "" && ws.Config.Sync.Ref == "" {
		r.Ref = "refs/belay/projects/" + fsx.Sum([]byte(ws.Config.Project))[:store.IDLength]
	}
	names, err := ws.Repo.Remotes(ctx)
	if err == nil && !slices.Contains(names, r.Name) {
		err = fault.New(fault.NotFound, "this clone has no remote %s%s", schema.Quote(r.Name), text.Suggest(r.Name, names)).WithHint("`git remote -v` lists them.")
	}
	return r, err
}

func syncAction(c *action.Call, in syncInput) (synced, error) {
	remote, err := remoteOf(c.Ctx, c.Workspace, in.Remote)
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
	remote, err := remoteOf(ctx, ws, "")
	if err == nil {
		_, err = syncWith(ctx, ws, replica.Sync{Remote: remote}, ws.Config.Sync.Deadline)
	}
	if errors.Is(err, replica.ErrNoLog) {
		return fault.New(fault.NotFound, "%s has no log yet; the first `belay sync` publishes it", remote.Name)
	}
	return err
}

func syncWith(ctx context.Context, ws *workspace.Workspace, s replica.Sync, limit time.Duration) (synced, error) {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	s.Store, s.Writer, s.Around = ws.Store, ws.Writer(ctx), newLosers(ctx, ws).tell
	report, err := s.Run(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		err = fault.New(fault.Unreachable, "the sync with %s was not done after %s", s.Remote.Name, limit).WithHint("Nothing is lost. Run `belay sync` again.")
	}
	out := synced{s.Remote.Name, s.Remote.Ref, report.Received, report.Sent, report.Created, report.Rewritten, 0, append([]string{}, report.Quarantined...)}
	for _, why := range out.Quarantined {
		ws.Warn("a segment was quarantined: %s", why)
	}
	if err == nil && report.Received > 0 && !ws.DryRun {
		projects.Refresh(ctx, ws)
	}
	if err != nil && report.Received > 0 {
		ws.Warn("%s came in before that", text.Count(report.Received, "op"))
	}
	err = cmp.Or(err, ws.View(ctx, func(tx *store.Tx) (err error) {
		if out.Conflicts, _, err = tx.Count(store.InConflict()); err != nil {
			return err
		}
		asides, err := tx.Unapplied()
		for _, a := range asides {
			if a.Reason != store.Quarantined || len(out.Quarantined) == 0 {
				ws.Warn("%s", Explain(a))
			}
		}
		return err
	}))
	return out, err
}

// Explain says why some ops are not applied, and what helps.
func Explain(a store.Aside) string {
	kept := text.Count(a.Count, "op") + " kept and passed on, but not applied: "
	switch a.Reason {
	case store.Newer:
		return kept + "a later Belay wrote them, so upgrade this one"
	case store.Foreign:
		return kept + "they are of the project " + a.Detail + "; if that is this one, initialised apart, `belay project adopt` joins them"
	case store.Held:
		return kept + "they wait for earlier ones, which their writer's next sync brings"
	default:
		return text.Count(a.Count, "segment") + " in quarantine, such as " + a.Detail + "; `belay sync --restore` publishes the log without them"
	}
}
