package supervisor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// quietLog never grows.
type quietLog struct{}

func (quietLog) Await(ctx context.Context, _ int64) error {
	<-ctx.Done()
	return ctx.Err()
}

// growingLog grows after some time.
type growingLog time.Duration

func (l growingLog) Await(ctx context.Context, _ int64) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(l)):
	}
	return nil
}

func untilStopped(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func TestWhatEndsAWait(t *testing.T) {
	const ms = time.Millisecond
	for _, tt := range []struct {
		name    string
		log     Log
		within  time.Duration
		jobTime time.Duration
		want    time.Duration
	}{
		{"nothing happens", quietLog{}, 0, time.Hour, time.Second},
		{"the log grows", growingLog(30 * ms), 0, time.Hour, 30 * ms},
		{"a job ends", quietLog{}, 0, 40 * ms, 40 * ms},
		{"the turn sets a limit", quietLog{}, 50 * ms, time.Hour, 50 * ms},
		{"a limit lengthens no wait", quietLog{}, time.Minute, time.Hour, time.Second},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := New(tt.log)
				s.Start(t.Context(), "job", func(context.Context) error {
					time.Sleep(tt.jobTime)
					return nil
				}, func() {})

				var turns []time.Time
				err := s.Loop(t.Context(), func(context.Context) (Next, error) {
					turns = append(turns, time.Now())
					if len(turns) == 2 {
						return Next{Step: Finish}, nil
					}
					return Next{Step: Wait, Within: tt.within}, nil
				})
				if err := errors.Join(err, s.Drain()); err != nil {
					t.Fatal(err)
				}

				if got := turns[1].Sub(turns[0]); got != tt.want {
					t.Errorf("waited %s, want %s", got, tt.want)
				}
			})
		})
	}
}

func TestAFailedJobEndsTheLoopAndLeavesTheOthers(t *testing.T) {
	failure := errors.New("failed")
	s := New(quietLog{})
	var ended []string
	s.Start(t.Context(), "good", untilStopped, func() { ended = append(ended, "good") })
	s.Start(t.Context(), "bad", func(context.Context) error { return failure }, func() { ended = append(ended, "bad") })

	err := s.Loop(t.Context(), func(context.Context) (Next, error) { return Next{Step: Wait}, nil })
	if !errors.Is(err, failure) || !s.IsRunning("good") || s.IsRunning("bad") {
		t.Fatalf("Loop = %v, and these have ended: %v", err, ended)
	}

	s.StopAll()
	if err := s.Drain(); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(ended, []string{"bad", "good"}) {
		t.Errorf("these have ended: %v", ended)
	}
}

func TestNoTurnBeginsAfterAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	turns := 0
	err := New(quietLog{}).Loop(ctx, func(context.Context) (Next, error) {
		turns++
		interrupt()
		return Next{Step: Again}, nil
	})

	if !errors.Is(err, context.Canceled) || turns != 1 {
		t.Errorf("Loop = %v after %d turns", err, turns)
	}
}

// fixedLease always gives the same answers.
type fixedLease struct{ check, renew error }

func (l fixedLease) Check(context.Context) error { return l.check }
func (l fixedLease) Renew(context.Context) error { return l.renew }

func TestHowLongALeaseIsKept(t *testing.T) {
	const ttl = 30 * time.Second
	down := errors.New("the server is down")
	for _, tt := range []struct {
		name  string
		lease fixedLease
		want  time.Duration
	}{
		{"renewed, until the test gives up", fixedLease{}, time.Hour},
		{"a failed check alone is no loss", fixedLease{check: down}, time.Hour},
		{"lost at the first check", fixedLease{check: ErrLost}, time.Second},
		{"lost at the first renewal", fixedLease{renew: ErrLost}, 11 * time.Second},
		{"never renewed", fixedLease{check: down, renew: down}, ttl},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				start := time.Now()

				held, release := Keep(ctx, tt.lease, ttl)
				defer release()
				<-held.Done()

				if got := time.Since(start); got != tt.want {
					t.Errorf("kept for %s, want %s", got, tt.want)
				}
			})
		})
	}
}

func TestALockSaysWhetherItIsHeld(t *testing.T) {
	ctx := t.Context()
	l := Lock(filepath.Join(t.TempDir(), "lock"))
	if l.IsHeld(ctx) || !l.IsFree(ctx) {
		t.Fatal("a new lock is not free")
	}

	unlock, err := l.Take(ctx, 0)
	if err != nil {
		t.Fatal(err)
	}
	if !l.IsHeld(ctx) || l.IsFree(ctx) {
		t.Error("a lock that was taken is not held")
	}

	unlock()
	if !l.IsFree(ctx) {
		t.Error("a lock that was given back is not free")
	}
}
