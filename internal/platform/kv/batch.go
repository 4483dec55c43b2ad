package kv

import "context"

// Batch gathers writes for one transaction, so that the file is not held while they are worked out.
type Batch struct{ writes []func(*Tx) error }

// Add appends any write.
func (b *Batch) Add(write func(*Tx) error) { b.writes = append(b.writes, write) }

// Set is Put for a batch.
func (t Table[V]) Set(b *Batch, key string, value V) {
	b.Add(func(tx *Tx) error { return t.Put(tx, key, value) })
}

// Unset is Delete for a batch.
func (t Table[V]) Unset(b *Batch, key string) {
	b.Add(func(tx *Tx) error { return t.Delete(tx, key) })
}

// Commit makes a batch's writes, all or none, and empties it either way.
func (db DB) Commit(ctx context.Context, b *Batch) error {
	writes := b.writes
	b.writes = nil
	if len(writes) == 0 {
		return nil
	}

	return db.Update(ctx, func(tx *Tx) error {
		for _, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
}
