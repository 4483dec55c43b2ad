package store_test

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

type failer interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replica is one clone's store, written by one agent.
type replica struct {
	*store.Store
	t    failer
	name string
	home store.Home
}

func (r replica) try(fn func(*store.Tx) error) error {
	writer := store.Writer{Actor: oplog.Actor{ID: "id-" + r.name, Name: r.name}, Action: "test"}
	return r.Update(context.Background(), writer, fn)
}

func (r replica) do(fn func(*store.Tx) error) {
	r.t.Helper()
	check(r.t, r.try(fn))
}

func (r replica) create(kind *record.Kind, title string) (id string) {
	r.do(func(tx *store.Tx) error {
		d := tx.Create(kind)
		d.Set(record.Title, title)
		id = d.Base.ID
		return nil
	})
	return id
}

func (r replica) edit(id string, change func(*record.Draft)) {
	r.do(func(tx *store.Tx) error {
		rec, err := tx.Load(id)
		if err == nil {
			change(tx.Edit(rec))
		}
		return err
	})
}

func (r replica) get(id string) (rec *record.Record) {
	r.do(func(tx *store.Tx) (err error) {
		rec, err = tx.Load(id)
		return err
	})
	return rec
}

func (r replica) ops() (ops []*oplog.Op) {
	r.do(func(tx *store.Tx) error {
		return tx.Ops(func(_ int64, op *oplog.Op) error {
			ops = append(ops, op)
			return nil
		})
	})
	return ops
}

func (r replica) ingest(ops []*oplog.Op) {
	r.do(func(tx *store.Tx) (err error) {
		for _, op := range ops {
			a, ingestErr := tx.Ingest(op.Line)
			err = errors.Join(err, ingestErr, a.Malformed)
		}
		return err
	})
}

func (r replica) purge(secret store.Secret) {
	r.do(func(tx *store.Tx) error {
		_, err := tx.Purge(secret)
		return err
	})
}

func (r replica) digest() (digest string) {
	r.do(func(tx *store.Tx) (err error) {
		digest, err = tx.Digest()
		return err
	})
	return digest
}

func exchange(a, b replica) {
	a.ingest(b.ops())
	b.ingest(a.ops())
}
