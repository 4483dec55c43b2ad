package mission

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
)

// remoteOffers is an engine's phases that wait for a `belay worker`.
type remoteOffers struct {
	queue     *queue               // nil until the first offer
	offeredAt map[string]time.Time // by phase
}

// offer offers a phase to the workers, and again after each lease that passes without a claim.
func (o *remoteOffers) offer(ctx context.Context, ws *workspace.Workspace, missionID string, p Phase) error {
	last, wasOffered := o.offeredAt[p.ID]
	if wasOffered && time.Since(last) < ws.Config.Mission.Lease {
		return nil
	}

	if o.queue == nil {
		q, err := openQueue(ctx, ws.Store)
		if err != nil {
			return err
		}
		o.queue = q
	}

	if !wasOffered {
		if err := push(ctx, ws, missionID, p.Start, p.Base); err != nil {
			return err
		}
		emit(ws.Console, progress{name: p.Name, status: "queued", detail: "for a `belay worker`"})
	}

	o.offeredAt[p.ID] = time.Now()
	return o.queue.add(ctx, ticket{Mission: missionID, Phase: p.ID})
}

// forget has a phase that someone has taken offered anew, should it become free again.
func (o *remoteOffers) forget(phaseID string) { delete(o.offeredAt, phaseID) }

func (o *remoteOffers) close() {
	if o.queue != nil {
		o.queue.close()
	}
}
