package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// CheckFree refuses files that a call of another agent is writing.
func (r *Recorder) CheckFree(agent Agent, paths []string) error {
	if failpoint.Hit("lock") != nil { // the swarm shows that its checker notices
		return nil
	}
	for _, c := range r.calls {
		if c.Agent.ID == agent.ID || len(c.Writes) == 0 {
			continue
		}
		left := c.reservedFor()
		mayUndo := c.Change != "" // the gate puts its files back if it cannot write them all
		for _, path := range paths {
			if w := c.write(path); w != nil && (!w.Done || mayUndo) && left > 0 {
				return reserved(path, c.Agent, left)
			}
		}
	}
	return nil
}

func reserved(path string, by Agent, left time.Duration) error {
	e := fault.Issues{{Path: path, Message: "is being written by " + by.Name + " right now"}}.As(fault.Locked).
		WithHint("Read it again in a moment, then repeat your edit. This lasts %s at most.", left.Round(time.Second))
	e.Holder = &fault.Holder{Agent: by.Name, ExpiresAt: time.Now().Add(left).UTC()}
	return e
}

// CheckFree is the Recorder's, for a caller that does not go on to reserve the files.
func (t Timeline) CheckFree(agent Agent, paths []string) error {
	r := &Recorder{Timeline: t}
	if err := r.loadCalls(); err != nil {
		return err
	}
	return r.CheckFree(agent, paths)
}

// BeginWrite makes a write of Belay's own a call: it copies the files as they are, and reserves them.
func (t Timeline) BeginWrite(ctx context.Context, c Call) error {
	return t.With(ctx, func(r *Recorder) error {
		paths := c.paths()
		if err := r.LookAt(ctx, paths); err != nil {
			return err
		}
		if err := r.CheckFree(c.Agent, paths); err != nil {
			return err
		}
		r.Begin(c)
		return nil
	})
}

// EndWrite records what such a call has done, whoever began it. isWhole says that it wrote all its files.
func (t Timeline) EndWrite(ctx context.Context, id string, isWhole bool) error {
	return t.With(ctx, func(r *Recorder) error {
		i := slices.IndexFunc(r.calls, func(c *Call) bool { return c.ID == id })
		if i < 0 {
			return nil
		}
		c := r.calls[i]
		r.Ending(c, !isWhole)
		if err := r.LookAfter(ctx, c); err != nil {
			return err
		}
		r.End(c)
		return nil
	})
}
