package presence

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns `mail wait`, which keeps its caller present for as long as it waits.
func Actions() []*action.Action {
	return []*action.Action{action.Define(action.Spec{
		Name: "mail.wait", Category: action.Session, Tier: action.Standard,
		Summary: "Wait until you have mail that you have not acknowledged.",
	}, wait)}
}

type waitInput struct {
	Timeout time.Duration `json:"timeout" is:"default=50s" doc:"How long to wait. Harnesses give up on a tool after about a minute"`
	From    string        `json:"from" is:"word" doc:"Only mail from this sender"`
	Thread  string        `json:"thread" is:"word" doc:"Only mail in this message's thread"`
	action.Paging
}

type arrived struct {
	action.List[mail.Message]
	TimedOut bool `json:"timed_out"`
}

func (a arrived) Print(p *term.Page) {
	if a.TimedOut {
		p.Aside("No mail came in that time.")
		return
	}
	a.List.Print(p)
}

// wait sleeps until the log grows. It also wakes when time alone gives it something to do: a
// lease that the caller has asked for lapses, or one of the caller's own is due for renewal.
func wait(c *action.Call, in waitInput) (out arrived, err error) {
	for deadline := time.Now().Add(in.Timeout); ; WarnOfWord(c.Ctx, c.Workspace) {
		var seq int64
		nap := time.Until(deadline)
		err := c.View(c.Ctx, func(tx *store.Tx) (err error) {
			if out.List, err = mail.Awaited(c.Caller, tx, in.From, in.Thread, in.Paging); err != nil {
				return err
			}
			next, err := store.One[int64](tx, `SELECT COALESCE(MIN(CASE WHEN holder = ? AND renew_at > ? THEN renew_at ELSE held_until END), 0)
				FROM records WHERE kind IN ('task', 'lease') AND held_until > ?`, c.Caller.ID, tx.Micros(), tx.Micros())
			if next > 0 {
				nap = min(nap, time.UnixMicro(next).Sub(tx.Now))
			}
			if err == nil {
				seq, err = tx.Seq()
			}
			return err
		})
		if out.TimedOut = out.Total == 0 && !time.Now().Before(deadline); err != nil || out.Total > 0 || out.TimedOut {
			return out, err
		}
		napping, cancel := context.WithTimeout(c.Ctx, min(nap, presenceGrain))
		err = c.Store.Await(napping, seq)
		woken := napping.Err() != nil
		if cancel(); c.Ctx.Err() != nil || err != nil && !woken {
			return out, cmp.Or(c.Ctx.Err(), err)
		}
	}
}
