package presence

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns `mail wait`, which keeps its caller present for as long as it waits.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "mail.wait",
			Summary:  "Wait until you have mail that you have not acknowledged.",
			Category: action.Session,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Waits:    true,
			OverHTTP: true,
		}, waitForMail),
	}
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

// waitForMail sleeps until the log grows. It also wakes when time alone gives it something to do: a lease that the
// caller has asked for lapses, or one of the caller's own is due for renewal.
func waitForMail(c *action.Call, in waitInput) (arrived, error) {
	deadline := time.Now().Add(in.Timeout)
	for {
		state, err := checkInbox(c.Ctx, c.Workspace, in)
		if err != nil {
			return arrived{}, err
		}
		if state.messages.Total > 0 {
			return arrived{List: state.messages}, nil
		}

		left := time.Until(deadline)
		if left <= 0 {
			return arrived{List: state.messages, TimedOut: true}, nil
		}
		if err := sleepUntilWrite(c.Ctx, c.Store, state.seq, min(left, state.quietFor)); err != nil {
			return arrived{}, err
		}
		WarnOfNotices(c.Ctx, c.Workspace)
	}
}

// inboxState is what one snapshot says to a caller that waits for mail.
type inboxState struct {
	messages action.List[mail.Message]
	seq      int64         // the end of the log
	quietFor time.Duration // until then, only a write can give the caller something to do
}

func checkInbox(ctx context.Context, ws *workspace.Workspace, in waitInput) (inboxState, error) {
	var state inboxState
	err := ws.View(ctx, func(tx *store.Tx) error {
		messages, err := mail.Awaited(ws.Caller, tx, in.From, in.Thread, in.Paging)
		if err != nil {
			return err
		}
		next, err := nextLapseOrRenewal(tx, ws.Caller.ID)
		if err != nil {
			return err
		}
		seq, err := tx.Seq()
		if err != nil {
			return err
		}

		state = inboxState{messages: messages, seq: seq, quietFor: precision}
		if next > 0 {
			state.quietFor = min(precision, time.UnixMicro(next).Sub(tx.Now))
		}
		return nil
	})
	return state, err
}

// sleepUntilWrite returns once the log has grown past seq, or the limit is over.
func sleepUntilWrite(ctx context.Context, s *store.Store, seq int64, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	err := s.Await(limited, seq)
	if limited.Err() != nil {
		return ctx.Err() // nil if only the limit is over
	}
	return err
}
