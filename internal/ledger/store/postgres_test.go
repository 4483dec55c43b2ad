package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// lateContext is in the moment between a deadline and the firing of its timer.
type lateContext struct{ context.Context }

func (lateContext) Deadline() (time.Time, bool) { return time.Now().Add(-time.Millisecond), true }

// A dial sees the deadline pass by itself, and must not be taken for a server that is down.
func TestADeadlineThatPassesDuringADialSaysSo(t *testing.T) {
	r := backend(server.Get(t).URL).replica(t, "a")
	waits := map[string]func(context.Context) error{
		"Await": func(ctx context.Context) error { return r.Await(ctx, 0) },
		"Update": func(ctx context.Context) error {
			return r.Update(ctx, store.Writer{}, func(*store.Tx) error { return nil })
		},
	}

	r.do(func(*store.Tx) error { // which holds the lock, and the only connection
		for name, wait := range waits {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := wait(lateContext{ctx})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: %v", name, err)
			}
		}
		return nil
	})
}

func TestAVisitMayRunOtherQueries(t *testing.T) {
	r := backend(server.Get(t).URL).replica(t, "a")
	want := []string{"One", "Two", "Three"}
	for _, title := range want {
		r.create(record.Task, title)
	}

	for range 5 { // before and after the queries are prepared
		r.do(func(tx *store.Tx) error {
			var got []string
			var num int
			err := tx.Each("SELECT num FROM records ORDER BY num", nil, []any{&num}, func() error {
				title, err := store.One[string](tx, "SELECT title FROM records WHERE num = ?", num)
				got = append(got, title)
				return err
			})
			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			return err
		})
	}
}

func TestAWriteDoesNotCommitAfterAFailedStatement(t *testing.T) {
	r := backend(server.Get(t).URL).replica(t, "a")
	err := r.try(func(tx *store.Tx) error {
		check(t, tx.Exec("INSERT INTO requests (id) VALUES ('held back')"))
		_, _ = store.One[int](tx, "SELECT num FROM records WHERE num = ?", "no number") // as a careless caller would
		return nil
	})
	if err == nil {
		t.Error("it committed")
	}
}
