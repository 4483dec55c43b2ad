// Package supervisor looks after work that runs for a long time, for dispatch and for missions.
//
// Its user decides what is to be done, in turns: each reads the store afresh and starts the jobs that are due. The
// supervisor runs those jobs, collects their ends, and sleeps until another turn could find something new. The package
// also keeps a job's lease alive, tells whether a supervising process is still there, and starts one in the background.
package supervisor

import (
	"context"
	"slices"
	"sync"
	"time"
)

// pollInterval is the longest wait between two turns. A lease that runs out and a process that dies write nothing to
// the log, so its growth is not enough to go by.
const pollInterval = time.Second

// Log is the store's log.
type Log interface {
	// Await returns once the log is longer than seq, or ctx ends.
	Await(ctx context.Context, seq int64) error
}

// Step is what follows a turn.
type Step int

// The steps.
const (
	Finish Step = iota // the loop ends
	Again              // the next turn follows at once
	Wait               // the next turn follows once a job has ended, the log has grown, or some time has passed
)

// Next is a turn's answer.
type Next struct {
	Step   Step
	Seq    int64         // for Wait: the length of the log that the turn has seen
	Within time.Duration // for Wait: if it is above 0, the next turn is due no later than this
}

// Supervisor runs jobs, each in a goroutine of its own. Its methods are for one goroutine.
type Supervisor struct {
	log     Log
	running map[string]job
	ends    chan end
}

type job struct {
	stop  context.CancelFunc
	ended func()
}

type end struct {
	id  string
	err error
}

// New returns a supervisor with no jobs.
func New(log Log) *Supervisor {
	return &Supervisor{log: log, running: map[string]job{}, ends: make(chan end)}
}

// Start runs a job until it returns. Its context ends with ctx, or when it is stopped. Afterwards, Loop or Drain calls
// ended in the supervisor's own goroutine, where it may read what run has written.
func (s *Supervisor) Start(ctx context.Context, id string, run func(context.Context) error, ended func()) {
	ctx, stop := context.WithCancel(ctx)
	s.running[id] = job{stop: stop, ended: ended}
	go func() {
		s.ends <- end{id: id, err: run(ctx)}
	}()
}

// IsRunning reports whether a job has started, and its end has not been collected.
func (s *Supervisor) IsRunning(id string) bool {
	_, found := s.running[id]
	return found
}

// Count returns the number of jobs that are running.
func (s *Supervisor) Count() int { return len(s.running) }

// StopAllBut asks the jobs to stop, except those that are named. Each counts as running until it has returned.
func (s *Supervisor) StopAllBut(ids ...string) {
	for id, j := range s.running {
		if !slices.Contains(ids, id) {
			j.stop()
		}
	}
}

// StopAll asks every job to stop.
func (s *Supervisor) StopAll() { s.StopAllBut() }

// Loop takes turns until one answers Finish, a turn or a job fails, or ctx ends. No turn begins after any of those.
// Jobs may still be running when it returns, so Drain must follow.
func (s *Supervisor) Loop(ctx context.Context, turn func(context.Context) (Next, error)) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}

		next, err := turn(ctx)
		if err != nil {
			return err
		}

		switch next.Step {
		case Finish:
			return nil
		case Again:
			continue
		case Wait:
			if err := s.wait(ctx, next); err != nil {
				return err
			}
		}
	}
}

// Drain waits for all jobs to end, and returns the first of their failures.
func (s *Supervisor) Drain() error {
	var first error
	for len(s.running) > 0 {
		err := s.collect(<-s.ends)
		if first == nil {
			first = err
		}
	}
	return first
}

// wait returns once another turn is due, with the failure of a job that has ended meanwhile.
func (s *Supervisor) wait(ctx context.Context, next Next) error {
	patience := pollInterval
	if next.Within > 0 {
		patience = min(patience, next.Within)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)

	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	watcher.Go(func() {
		if s.log.Await(ctx, next.Seq) == nil { // after a failure, which may last, the next turn is no sooner than usual
			cancel()
		}
	})

	select {
	case <-ctx.Done():
		return nil
	case e := <-s.ends:
		return s.collect(e)
	}
}

func (s *Supervisor) collect(e end) error {
	j := s.running[e.id]
	delete(s.running, e.id)
	j.stop()
	j.ended()
	return e.err
}
