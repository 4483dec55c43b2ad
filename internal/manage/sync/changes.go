package sync

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

const (
	servedFollowTime = 50 * time.Second // a harness gives up on a tool after about a minute
	endlessFollow    = time.Duration(math.MaxInt64)
	reconnectPause   = time.Second / 4
)

type changesInput struct {
	Since   string        `json:"since" is:"word" doc:"The cursor of an earlier reply. Default: the start or, with follow, now"`
	Follow  bool          `json:"follow" doc:"Wait for changes"`
	Timeout time.Duration `json:"timeout" doc:"How long to follow. Default: without end, or 50s for a tool call"`
	action.Paging
}

// Check implements action.Checker.
func (in *changesInput) Check(issues *fault.Issues) {
	if in.Since == "" || in.Since == "0" {
		return
	}
	if _, ok := store.ParseCursor(in.Since); !ok {
		issues.Add("since", "is not a cursor that changes, start or context returned")
	}
}

// change is a record that changed, with who changed it last.
type change struct {
	record.Item
	By string    `json:"by"`
	At time.Time `json:"at"`
}

func (c change) Print(p *term.Page) {
	c.Title += " (" + c.By + ", " + c.At.Local().Format(time.DateTime) + ")"
	c.Item.Print(p)
}

// feed is a page of changes, and the place from which the next page is read.
type feed struct {
	action.List[change]
	Cursor string `json:"cursor"`

	at  store.Cursor
	seq int64 // of the log, when the page was read
}

func (f feed) Print(p *term.Page) {
	for _, item := range f.Items {
		item.Print(p)
	}
	p.Aside("Go on with --since %s.", f.Cursor)
}

func changes(c *action.Call, in changesInput) (feed, error) {
	start, err := startingCursor(c.Ctx, c.Store, in)
	if err != nil {
		return feed{}, err
	}

	out := feed{at: start}
	if in.Follow {
		err = out.follow(c.Ctx, c.Workspace, in.Paging, followTime(c.Origin, in.Timeout))
	} else {
		err = out.read(c.Ctx, c.Store, in.Paging)
	}
	return out, err
}

func startingCursor(ctx context.Context, s *store.Store, in changesInput) (store.Cursor, error) {
	cursor, _ := store.ParseCursor(in.Since) // Check has refused a faulty one; "" and "0" give the log's start
	if in.Since != "" || !in.Follow {
		return cursor, nil
	}

	err := s.View(ctx, func(tx *store.Tx) (err error) {
		cursor, err = tx.Latest()
		return err
	})
	return cursor, err
}

func followTime(origin workspace.Origin, given time.Duration) time.Duration {
	if origin.IsServed() {
		return cmp.Or(given, servedFollowTime)
	}
	return cmp.Or(given, endlessFollow)
}

// follow shows changes as they come, until the time is up. For a caller that sees only the reply, it ends at the first.
func (f *feed) follow(ctx context.Context, ws *workspace.Workspace, page action.Paging, limit time.Duration) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	for {
		err := f.read(ctx, ws.Store, page)
		if err == nil {
			switch {
			case len(f.Items) == 0:
				err = awaitChange(bounded, ws, f.seq)
			case !ws.Streams():
				return nil
			default:
				ws.Emit(f.List)
				f.Items = nil
				page.Offset = 0
			}
		}

		switch {
		case fault.Is(err, fault.Unreachable): // the cursor stays valid while a server restarts
			select {
			case <-bounded.Done():
				return err
			case <-time.After(reconnectPause):
			}
		case bounded.Err() != nil:
			return nil
		case err != nil:
			return err
		}
	}
}

// awaitChange waits until the log has grown past seq. Changes in linked projects are taken over meanwhile.
func awaitChange(ctx context.Context, ws *workspace.Workspace, seq int64) error {
	stop := projects.Watch(ctx, ws)
	defer stop()

	return ws.Store.Await(ctx, seq)
}

// read moves the feed on by one page. After an error, the feed is as it was.
func (f *feed) read(ctx context.Context, s *store.Store, page action.Paging) error {
	return s.View(ctx, func(tx *store.Tx) error {
		next, err := feedAfter(tx, f.at, page)
		if err != nil {
			return err
		}
		*f = next
		return nil
	})
}

func feedAfter(tx *store.Tx, cursor store.Cursor, page action.Paging) (feed, error) {
	mostCounted := max(store.CountCap, page.Offset+page.Limit)
	changed, err := tx.After(cursor, mostCounted+1)
	if err != nil {
		return feed{}, err
	}
	list := action.List[change]{
		Items:       []change{},
		Total:       min(len(changed), mostCounted),
		TotalCapped: len(changed) > mostCounted,
	}

	start := min(page.Offset, len(changed))
	end := min(page.Offset+page.Limit, len(changed))
	for _, next := range changed[start:end] {
		r, err := tx.Load(next.ID)
		if err != nil {
			return feed{}, err
		}
		last := r.Entries[len(r.Entries)-1]
		list.Items = append(list.Items, change{Item: r.Item(tx.Now), By: last.Actor.Name, At: last.Time})
		cursor = next.Cursor
	}

	seq, err := tx.Seq()
	if err != nil {
		return feed{}, err
	}
	return feed{List: list, Cursor: cursor.String(), at: cursor, seq: seq}, nil
}
