package memory

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type surveyInput struct {
	action.Paging
	Latest int  `json:"latest" is:"min=1" doc:"Look only at this many of the newest notes. Default: all"`
	DryRun bool `json:"dry_run" doc:"It changes nothing anyway"`
}

type ailing struct {
	record.Item
	Why string `json:"why"`
}

func (a ailing) Print(p *term.Page) {
	a.Title += " (" + a.Why + ")"
	a.Item.Print(p)
}

type checkUp struct {
	Notes        int                 `json:"notes"`
	Pending      int                 `json:"pending"`
	Stale        action.List[ailing] `json:"stale"`
	Contradicted action.List[ailing] `json:"contradicted"`
	Orphaned     action.List[ailing] `json:"orphaned"`
	Expired      action.List[ailing] `json:"expired"`
}

func (u checkUp) Print(p *term.Page) {
	p.Line("%s: %d stale, %d contradicted, %d orphaned, %d expired. %d more wait for a person.",
		text.Count(u.Notes, "note"), u.Stale.Total, u.Contradicted.Total, u.Orphaned.Total, u.Expired.Total, u.Pending)
	for i, list := range []action.List[ailing]{u.Stale, u.Contradicted, u.Orphaned, u.Expired} {
		if list.Total > 0 {
			p.Heading([]string{
				"Stale: confirm each, or supersede it", "Contradicted: supersede one, or unlink the two",
				"Orphaned: give each its new paths, or archive it", "Expired: archive each, or set expires_at",
			}[i])
			list.Print(p)
		}
	}
}

func health(c *action.Call, tx *store.Tx, in surveyInput) (out checkUp, err error) {
	var stale, contradicted, orphaned, expired []ailing
	err = eachActive(tx, in.Latest, func(r *record.Record) error {
		item, changed := r.Item(tx.Now), outgrown(c.Ctx, c.Workspace, r)
		if out.Notes++; item.Status == record.Expired {
			expired = append(expired, ailing{item, "since " + r.ExpiresAt().Local().Format("2006-01-02")})
			return nil
		}
		paths := r.List(record.Paths)
		exists := func(p string) bool {
			if i := slices.IndexFunc(r.Anchors(), func(a record.Anchor) bool { return a.Path == p }); i >= 0 {
				return !isGone(c.Ctx, c.Workspace, r.Anchors()[i])
			}
			return sumOf(c.Ctx, c.Workspace, record.FileOf(p)) != ""
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, exists) {
			orphaned = append(orphaned, ailing{item, "there is no " + text.Some(paths, 3)})
		} else if len(changed) > 0 {
			stale = append(stale, ailing{item, changed[0].Path + " has changed"})
		}
		rivals, rivalsErr := tx.Rivals(r)
		others, err := tx.ItemsOf(append(r.List(record.Contradicts), rivals...))
		if i := slices.IndexFunc(others, func(i record.Item) bool { return i.Status == record.Active }); i >= 0 {
			contradicted = append(contradicted, ailing{item, "against " + others[i].String()})
		}
		return cmp.Or(rivalsErr, err)
	})
	out.Stale, out.Contradicted = action.PageOf(stale, in.Paging), action.PageOf(contradicted, in.Paging)
	out.Orphaned, out.Expired = action.PageOf(orphaned, in.Paging), action.PageOf(expired, in.Paging)
	var countErr error
	out.Pending, _, countErr = tx.Count(store.Query{Where: "status = 'pending'"})
	return out, cmp.Or(err, countErr)
}
