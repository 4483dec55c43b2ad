package sync

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

type changesInput struct {
	Since   string        `json:"since" is:"word" doc:"The cursor of an earlier reply. Default: the start or, with follow, now"`
	Follow  bool          `json:"follow" doc:"Wait for changes"`
	Timeout time.Duration `json:"timeout" doc:"How long to follow. Default: without end, or 50s for a tool call"`
	action.Paging
}

// Check implements action.Checker.
func (in *changesInput) Check(issues *fault.Issues) {
	if _, ok := store.ParseCursor(in.Since); !ok && in.Since != "" && in.Since != "0" {
		issues.Add("since", "is not a cursor that changes, start or context returned")
	}
}

type change struct {
	record.Item
	By string    `json:"by"`
	At time.Time `json:"at"`
}

func (c change) Print(p *term.Page) {
	c.Title += " (" + c.By + ", " + c.At.Local().Format(time.DateTime) + ")"
	c.Item.Print(p)
}

type feed struct {
	action.List[change]
	Cursor string `json:"cursor"`

	at  store.Cursor
	seq int64 // of the log, when the feed was read
}

func (f feed) Print(p *term.Page) {
	for _, item := range f.Items {
		item.Print(p)
	}
	p.Aside("Go on with --since %s.", f.Cursor)
}

func changes(c *action.Call, in changesInput) (out feed, err error) {
	out.at, _ = store.ParseCursor(in.Since)
	if in.Since == "" && in.Follow {
		err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
			out.at, err = tx.Latest()
			return err
		})
	}
	if err != nil || !in.Follow {
		err = cmp.Or(err, out.read(c.Ctx, c.Workspace, in.Paging))
		return out, err
	}
	if c.Origin.IsServed() { // a harness gives up on a tool after about a minute
		in.Timeout = cmp.Or(in.Timeout, 50*time.Second)
	}
	ctx, cancel := context.WithTimeout(c.Ctx, cmp.Or(in.Timeout, 1<<63-1))
	defer cancel()
	for {
		switch err = out.read(c.Ctx, c.Workspace, in.Paging); {
		case err == nil && len(out.Items) > 0 && !c.Streams():
			return out, nil
		case err == nil && len(out.Items) > 0:
			c.Emit(out.List)
			out.Items, in.Offset = nil, 0
		case err == nil:
			stop := projects.Watch(ctx, c.Workspace)
			err = c.Store.Await(ctx, out.seq)
			stop()
		}
		switch {
		case fault.Is(err, fault.Unreachable): // the cursor holds across a restart
			select {
			case <-ctx.Done():
				return out, err
			case <-time.After(time.Second / 4):
			}
		case ctx.Err() != nil:
			return out, nil
		case err != nil:
			return out, err
		}
	}
}

// read moves the feed on by one page.
func (f *feed) read(ctx context.Context, ws *workspace.Workspace, page action.Paging) error {
	return ws.View(ctx, func(tx *store.Tx) (err error) {
		most := max(store.CountCap, page.Offset+page.Limit)
		changed, err := tx.After(f.at, most+1)
		if err != nil {
			return err
		}
		list, at := action.List[change]{Items: []change{}, Total: min(len(changed), most), TotalCapped: len(changed) > most}, f.at
		for _, next := range changed[min(page.Offset, len(changed)):min(page.Offset+page.Limit, len(changed))] {
			r, err := tx.Load(next.ID)
			if err != nil {
				return err
			}
			last := r.Entries[len(r.Entries)-1]
			list.Items, at = append(list.Items, change{r.Item(tx.Now), last.Actor.Name, last.Time}), next.Cursor
		}
		if f.seq, err = tx.Seq(); err == nil {
			f.List, f.at, f.Cursor = list, at, at.String()
		}
		return err
	})
}
