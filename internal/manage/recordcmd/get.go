package recordcmd

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// The bounds of one view.
const (
	maxCommentBytes = 1 << 20 // spent on the newest comments
	maxLinks        = 1000
)

type idInput struct {
	ID string `json:"id" is:"required word" doc:"An id, a unique start of one, or a ref"`
}

func get(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	return readView(c.Ctx, c.Workspace, tx, in.ID)
}

// readView reads a record with all that belongs to it, and warns of what it leaves out.
func readView(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string) (view, error) {
	r, err := tx.Get(name, "")
	if err != nil {
		return view{}, err
	}
	verdictLapsed, err := review.Stale(ctx, ws, tx, r)
	if err != nil {
		return view{}, err
	}

	if home := r.Get(record.Home); home != "" {
		ws.Warn("this only stands in for the record, which `--project %s` reaches", ws.NameOf(ctx, home))
	}
	comments := newestComments(ws.Console, r.Comments())
	links, err := firstLinks(ws.Console, tx, r.ID)
	if err != nil {
		return view{}, err
	}
	conflicts, err := conflictsOf(tx, r)
	if err != nil {
		return view{}, err
	}

	out := view{
		Item:          r.Item(tx.Now),
		Body:          r.Get(record.Body),
		Version:       r.Version,
		Author:        r.AuthorName(),
		Provenance:    r.Provenance(),
		Confirmations: r.Confirmations(),
		CreatedAt:     r.CreatedAt(),
		UpdatedAt:     r.UpdatedAt(),
		Comments:      comments,
		Links:         links,
		Conflicts:     conflicts,
		Stale:         verdictLapsed || memory.Stale(ctx, ws, r),
		Decision:      mail.DecisionOf(r, tx.Now),
		PendingCheck:  memory.PendingCheck(ws.Config.Checks, r),
		record:        r,
	}
	if held, live := r.LiveClaim(tx.Now); live {
		out.Claim = &claim{Agent: held.Name, ExpiresAt: held.ExpiresAt}
	}
	return out, nil
}

// newestComments returns as many of the latest comments as fit, oldest first.
func newestComments(console *workspace.Console, comments []record.Comment) []record.Comment {
	size := 0
	for i, comment := range slices.Backward(comments) {
		size += len(comment.Body)
		if size > maxCommentBytes {
			console.Warn("the oldest %s did not fit; `belay record history` has them", text.Count(i+1, "comment"))
			comments = comments[i+1:]
			break
		}
	}
	return append([]record.Comment{}, comments...) // none is [] in JSON, and not null
}

func firstLinks(console *workspace.Console, tx *store.Tx, id string) ([]edge, error) {
	links, err := edgesOf(tx, id, maxLinks+1)
	if err != nil {
		return nil, err
	}

	if len(links) > maxLinks {
		console.Warn("only the first %d links are listed", maxLinks)
		return links[:maxLinks], nil
	}
	return links, nil
}
