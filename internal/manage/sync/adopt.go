package sync

import (
	"cmp"
	"context"
	"os"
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
	p.Line("The projects %s and %s are one. Other clones learn that as they sync, and the config may name either.", a.Project, a.Adopted)
	if a.Copied > 0 {
		p.Line("Copied %s.", text.Count(a.Copied, "op"))
	}
}

func adopt(c *action.Call, in adoptInput) (adopted, error) {
	out, err := join(c.Ctx, c.Workspace, in)
	if err != nil || c.DryRun {
		return out, err
	}
	projects.Refresh(c.Ctx, c.Workspace)
	return out, c.View(c.Ctx, func(tx *store.Tx) error {
		refs, err := store.Column[string](tx, "SELECT ref FROM records WHERE ref IS NOT NULL AND status <> 'removed' GROUP BY ref HAVING COUNT(*) > 1 ORDER BY ref")
		if len(refs) > 0 {
			c.Warn("both projects had imported %s, so each names two records; `belay record remove` takes one out", text.Some(refs, 5))
		}
		return err
	})
}

func join(ctx context.Context, ws *workspace.Workspace, in adoptInput) (out adopted, err error) {
	out.Project = ws.Store.Project
	if dir := fsx.Absolute(ws.Origin.Dir, in.Other); in.Other != "" && isFolder(dir) {
		if !ws.Origin.MayName(fsx.Resolve(dir)) {
			return out, workspace.OutOfReach("other", in.Other)
		}
		err = action.Shim(ctx, ws).VisitCall(workspace.Link{Name: in.Other, Path: dir}, func(other *action.Call) (err error) {
			if out.Adopted = other.Store.Project; out.Adopted == out.Project {
				return fault.Issues{{Path: "other", Message: "is this same project; `belay sync` joins its clones"}}.Err()
			}
			out.Copied, err = absorb(ctx, ws, ws.Store, other.Store)
			return err
		})
		return out, err
	}
	var unknown error
	if out.Adopted, unknown = stranger(ctx, ws, in.Other); out.Adopted == "" {
		return out, unknown
	}
	if ws.Store.Server != "" && out.Adopted != out.Project {
		other, err := ws.Home.Connect(ctx, out.Adopted)
		if err == nil {
			defer other.Close()
			out.Copied, err = joinOnServer(ctx, ws, other)
		}
		if !fault.Is(err, fault.NotInitialised) {
			return out, err
		}
	}
	if unknown != nil {
		return out, unknown
	}
	return out, ws.Update(ctx, func(tx *store.Tx) error {
		return newLosers(ctx, ws).tell(tx, func() error { return tx.Adopt(out.Adopted) })
	})
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// stranger returns the project to adopt, which must be known: an adoption cannot be taken back.
func stranger(ctx context.Context, ws *workspace.Workspace, given string) (project string, err error) {
	err = ws.View(ctx, func(tx *store.Tx) error {
		met, err := store.Column[string](tx, "SELECT DISTINCT detail FROM unapplied WHERE reason = ? ORDER BY detail", store.Foreign)
		configIsKin, kinErr := tx.IsKin(ws.Config.Project)
		if ws.Config.Project != "" && !configIsKin && !slices.Contains(met, ws.Config.Project) {
			met = append(met, ws.Config.Project)
		}
		adoptedAlready, _ := tx.IsKin(given) // a failure has shown above
		switch project = given; {
		case err != nil || kinErr != nil:
			return cmp.Or(err, kinErr)
		case given == "" && len(met) == 1:
			project = met[0]
		case given == "" && len(met) == 0:
			return fault.New(fault.NotFound, "neither the config nor a sync has brought another project").WithHint("Give its id, or the folder of a clone that has it.")
		case given == "":
			return fault.Issues{{Path: "other", Message: "is needed to choose among " + text.Some(met, 5)}}.Err()
		case !slices.Contains(met, given) && !adoptedAlready:
			return fault.New(fault.NotFound, "%s is neither a folder nor a project that the config or a sync has brought%s", schema.Quote(given), text.Suggest(given, met)).
				WithHint("Run `belay sync` first, or give the folder of a clone that has it.")
		}
		return nil
	})
	return project, err
}

// joinOnServer gathers both projects in the one that the config names, since every clone looks there.
func joinOnServer(ctx context.Context, ws *workspace.Workspace, other *store.Store) (int, error) {
	if other.Project != ws.Config.Project {
		return absorb(ctx, ws, ws.Store, other)
	}
	copied, err := absorb(ctx, ws, other, ws.Store)
	if err != nil || ws.DryRun {
		return copied, err
	}
	return copied, ws.Home.Settle(other.Project)
}

func absorb(ctx context.Context, ws *workspace.Workspace, into, from *store.Store) (copied int, err error) {
	err = from.View(ctx, func(source *store.Tx) error {
		return into.Update(ctx, ws.Writer(ctx), func(tx *store.Tx) error {
			return newLosers(ctx, ws).tell(tx, func() (err error) {
				copied, _, err = tx.Absorb(source) // the other store keeps its private ops
				return err
			})
		})
	})
	if err != nil || ws.DryRun {
		return copied, err
	}
	return copied, into.Scrub(ctx)
}
