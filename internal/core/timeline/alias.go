package timeline

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Alias is the session that another name stands for. Hooks keep these here since they must not wait for the store.
type Alias struct {
	Session string    `cbor:"1,keyasint"`
	Dir     string    `cbor:"2,keyasint,omitempty"`
	At      time.Time `cbor:"3,keyasint"`
}

// Aliases is the table of them, in one transaction.
type Aliases struct{ tx *kv.Tx }

// ReadAliases runs fn on a snapshot.
func (t Timeline) ReadAliases(ctx context.Context, fn func(Aliases) error) error {
	return t.db.View(ctx, func(tx *kv.Tx) error { return fn(Aliases{tx}) })
}

// EditAliases runs fn as the only writer.
func (t Timeline) EditAliases(ctx context.Context, fn func(Aliases) error) error {
	return t.db.Update(ctx, func(tx *kv.Tx) error { return fn(Aliases{tx}) })
}

// Get returns what a name stands for.
func (a Aliases) Get(name string) (alias Alias, found bool, err error) {
	return aliases.Get(a.tx, name)
}

// Set makes a name stand for a session.
func (a Aliases) Set(name, session, dir string) error {
	return aliases.Put(a.tx, name, Alias{session, dir, time.Now()})
}

// Delete forgets a name.
func (a Aliases) Delete(name string) error { return aliases.Delete(a.tx, name) }
