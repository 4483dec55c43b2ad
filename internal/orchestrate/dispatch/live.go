package dispatch

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The bounds on the parts of a lane's line, in bytes, so that its title leaves room for the rest.
const (
	liveTitle    = 32
	liveActivity = 120
)

// liveLanes is what a dispatch is doing right now.
type liveLanes []liveLane

type liveLane struct{ id, doing, detail string }

func (lanes liveLanes) Print(p *term.Page) {
	for _, l := range lanes {
		p.Row(record.Short(l.id), l.doing, l.detail)
	}
}

// showLanes shows each worker that runs, and each task that waits for a limit to end.
func (d *dispatcher) showLanes() {
	if !d.ws.Streams() {
		return
	}

	var lanes liveLanes
	for _, a := range d.report.Items {
		if d.jobs.IsRunning(a.ID) {
			lanes = append(lanes, a.liveLane(d.meter.reading(a.ID)))
		}
	}
	for _, h := range d.held {
		if h.task != nil && d.isWaitedFor(h) {
			title := text.Clip(h.task.Get(record.Title), liveTitle)
			lanes = append(lanes, liveLane{id: h.task.ID, doing: "paused", detail: withDetail(title, h.pause.String())})
		}
	}
	d.ws.Live(lanes)
}

func (a Assignment) liveLane(r reading) liveLane {
	lane := liveLane{id: a.ID, doing: "working"}
	if a.Task != "" {
		lane.id = a.Task
	}
	if a.Intent == Review {
		lane.doing = "reviewing"
	}
	if r.stop == nil {
		lane.doing = "preparing"
	}

	facts := fmt.Sprintf("%s, %s", a.Worker, time.Since(a.At).Round(time.Second))
	if r.usage.Tokens() > 0 {
		facts += fmt.Sprintf(", %d tokens", r.usage.Tokens())
	}
	head := fmt.Sprintf("%s (%s)", text.Clip(a.Title, liveTitle), facts)
	lane.detail = withDetail(head, text.Clip(worker.Clean(r.activity), liveActivity))
	return lane
}
