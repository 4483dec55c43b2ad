package sync

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type adoptInput struct {
	Other string `json:"other" is:"line" doc:"The other project's id, or the folder of a clone that has it. Default: the one that the config or a sync has brought"`
}

type adopted struct {
	Project string `json:"project"`
	Adopted string `json:"adopted"`
	Copied  int    `json:"copied"`
}

func (a adopted) Print(p *term.Page) {
	p.Line("The projects %s and %s are one. Other clones learn that as they sync, and the config may name either.",
		a.Project, a.Adopted)
	if a.Copied > 0 {
		p.Line("Copied %s.", text.Count(a.Copied, "op"))
	}
}

func adopt(c *action.Call, in adoptInput) (adopted, error) {
	out, err := adoptOther(c.Ctx, c.Workspace, in.Other)
	if err != nil {
		return adopted{}, err
	}
	if c.DryRun {
		return out, nil
	}

	projects.Refresh(c.Ctx, c.Workspace)
	return out, c.View(c.Ctx, func(tx *store.Tx) error { return warnOfRepeatedRefs(c.Console, tx) })
}

func warnOfRepeatedRefs(console *workspace.Console, tx *store.Tx) error {
	refs, err := repeatedRefs(tx)
	if err != nil {
		return err
	}

	if len(refs) > 0 {
		console.Warn("both projects had imported %s, so each names two records; `belay record remove` takes one out",
			text.Some(refs, 5))
	}
	return nil
}

// adoptOther takes a folder, a project's id, or "" for the only other project that is known here.
func adoptOther(ctx context.Context, ws *workspace.Workspace, other string) (adopted, error) {
	dir := fsx.Absolute(ws.Origin.Dir, other)
	if other != "" && fsx.IsFolder(dir) {
		return adoptClone(ctx, ws, workspace.Link{Name: other, Path: dir})
	}
	return adoptProject(ctx, ws, other)
}

// adoptClone adopts the project of a clone on this machine, and copies its ops.
func adoptClone(ctx context.Context, ws *workspace.Workspace, clone workspace.Link) (adopted, error) {
	if !ws.Origin.MayName(fsx.Resolve(clone.Path)) {
		return adopted{}, workspace.OutOfReach("other", clone.Name)
	}

	out := adopted{Project: ws.Store.Project}
	err := ws.Visit(ctx, clone, func(there *workspace.Workspace) (err error) {
		out.Adopted = there.Store.Project
		if out.Adopted == out.Project {
			return fault.Issues{{Path: "other", Message: "is this same project; `belay sync` joins its clones"}}.Err()
		}

		out.Copied, err = absorb(ctx, ws, ws.Store, there.Store)
		return err
	})
	return out, err
}

// adoptProject adopts a project by its id. An adoption cannot be taken back, so the id must be one that the store's
// server has, or that the config or a sync has brought.
func adoptProject(ctx context.Context, ws *workspace.Workspace, id string) (adopted, error) {
	var candidates []string
	var isAdoptedAlready bool
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		candidates, err = adoptionCandidates(tx, ws.Config.Project)
		if err != nil {
			return err
		}
		isAdoptedAlready, err = tx.IsKin(id)
		return err
	})
	if err != nil {
		return adopted{}, err
	}

	if id == "" {
		id, err = onlyCandidate(candidates)
		if err != nil {
			return adopted{}, err
		}
	}
	out := adopted{Project: ws.Store.Project, Adopted: id}

	if ws.Store.Server != "" && id != ws.Store.Project {
		out.Copied, err = joinOnServer(ctx, ws, id)
		isNotOnServer := fault.Is(err, fault.NotInitialised)
		if !isNotOnServer {
			return out, err
		}
	}

	if !isAdoptedAlready && !slices.Contains(candidates, id) {
		const unknown = "%s is neither a folder nor a project that the config or a sync has brought%s"
		return adopted{}, fault.New(fault.NotFound, unknown, schema.Quote(id), text.Suggest(id, candidates)).
			WithHint("Run `belay sync` first, or give the folder of a clone that has it.")
	}
	return out, ws.Update(ctx, func(tx *store.Tx) error {
		return newClaimWatcher(ws).around(tx, func() error { return tx.Adopt(id) })
	})
}

// adoptionCandidates returns the other projects that a sync has brought, or that the config names.
func adoptionCandidates(tx *store.Tx, configured string) ([]string, error) {
	candidates, err := foreignProjects(tx)
	if err != nil {
		return nil, err
	}
	isKin, err := tx.IsKin(configured)
	if err != nil {
		return nil, err
	}

	if configured != "" && !isKin && !slices.Contains(candidates, configured) {
		candidates = append(candidates, configured)
	}
	return candidates, nil
}

func onlyCandidate(candidates []string) (string, error) {
	switch len(candidates) {
	case 0:
		return "", fault.New(fault.NotFound, "neither the config nor a sync has brought another project").
			WithHint("Give its id, or the folder of a clone that has it.")
	case 1:
		return candidates[0], nil
	default:
		message := "is needed to choose among " + text.Some(candidates, 5)
		return "", fault.Issues{{Path: "other", Message: message}}.Err()
	}
}

// joinOnServer gathers both projects in the one that the config names, since every clone looks there. It returns the
// number of ops that it copied.
func joinOnServer(ctx context.Context, ws *workspace.Workspace, project string) (int, error) {
	other, err := ws.Home.Connect(ctx, project)
	if err != nil {
		return 0, err
	}
	defer other.Close()

	if other.Project != ws.Config.Project {
		return absorb(ctx, ws, ws.Store, other)
	}

	copied, err := absorb(ctx, ws, other, ws.Store)
	if err != nil {
		return 0, err
	}
	if ws.DryRun {
		return copied, nil
	}
	return copied, ws.Home.NoteServer(other.Project)
}

// absorb copies one store's ops into another, apart from the private ones, and returns their number.
func absorb(ctx context.Context, ws *workspace.Workspace, into, from *store.Store) (int, error) {
	copied := 0
	err := from.View(ctx, func(source *store.Tx) error {
		return into.Update(ctx, ws.Writer(ctx), func(tx *store.Tx) error {
			return newClaimWatcher(ws).around(tx, func() (err error) {
				copied, _, err = tx.Absorb(source)
				return err
			})
		})
	})
	if err != nil {
		return 0, err
	}

	if ws.DryRun {
		return copied, nil
	}
	return copied, into.Scrub(ctx)
}
