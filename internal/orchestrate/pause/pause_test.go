package pause

import (
	"testing"
	"time"
)

func TestHowLongAPauseLasts(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	at := now.Add
	ended := func(tries int, ago time.Duration) Pause {
		return Pause{Since: at(-3 * time.Hour), MetAt: at(-2 * time.Hour), Until: at(-ago), Tries: tries}
	}
	justBegun := Pause{Since: at(-time.Second), MetAt: at(-time.Second), Until: at(9 * time.Second), Tries: 1}

	for _, tt := range []struct {
		name      string
		before    Pause
		resets    time.Time
		want      time.Duration
		wantTries int
	}{
		{"until the reset", Pause{}, at(time.Hour), time.Hour, 1},
		{"a reset that came while the run ended", Pause{}, at(-time.Second), 0, 1},
		{"a reset long past is none", Pause{}, at(-time.Hour), 10 * time.Second, 1},
		{"the backoff doubles", ended(2, time.Minute), time.Time{}, 40 * time.Second, 3},
		{"up to a bound", ended(500, time.Minute), time.Time{}, 30 * time.Minute, 501},
		{"a reset that never comes true", ended(4, time.Minute), at(time.Second), 20 * time.Second, 5},
		{"an old limit is forgotten", ended(9, 90*time.Minute), time.Time{}, 10 * time.Second, 1},
		{"parallel runs meet one limit", justBegun, time.Time{}, 9 * time.Second, 1},
		{"and the latest reset counts", justBegun, at(time.Hour), time.Hour, 1},
	} {
		got := tt.before.after(Limit{Began: at(-time.Minute), Resets: tt.resets}, now)
		if got.Until.Sub(now) != tt.want || got.Tries != tt.wantTries {
			t.Errorf("%s: it lasts %s, after %d tries", tt.name, got.Until.Sub(now), got.Tries)
		}
	}
}

func TestALimitThatNeverEndsIsGivenUpOn(t *testing.T) {
	now := time.Now()
	w := Waiter{Began: now, Patience: 12 * time.Hour}

	var p Pause
	for !w.GivesUpOn(p) {
		p = p.after(Limit{Began: now, Resets: now.Add(time.Second)}, now)
		now = p.Until
		if p.Tries > 40 {
			t.Fatalf("it is still tried after %s", now.Sub(w.Began))
		}
	}
	if waited := now.Sub(w.Began); waited < w.Patience {
		t.Errorf("it gave up after %s", waited)
	}
}
