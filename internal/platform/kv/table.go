package kv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"
)

// Values are CBOR since, unlike JSON, it keeps a file's name that is not UTF-8.
var (
	encoder = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode() // the options are valid
		return mode
	})
	decoder = sync.OnceValue(func() cbor.DecMode {
		options := cbor.DecOptions{
			UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		}
		mode, _ := options.DecMode() // the options are valid
		return mode
	})
)

// Encode spells a value as tables hold it.
func Encode(value any) ([]byte, error) { return encoder().Marshal(value) }

// Decode reads what Encode wrote.
func Decode(data []byte, into any) error { return decoder().Unmarshal(data, into) }

// Stop ends a scan without an error, when a visit returns it.
var Stop = errors.New("stop the scan") //nolint:staticcheck,revive // it is a signal, as fs.SkipAll is

// Key joins the parts of a key. The key of fewer parts is a prefix of it.
func Key(parts ...string) string { return strings.Join(parts, "\x00") + "\x00" }

// Parts takes apart what Key joined.
func Parts(key string) []string { return strings.Split(strings.TrimSuffix(key, "\x00"), "\x00") }

// Table names a set of values of one type, in the order of their keys.
type Table[V any] string

func (t Table[V]) bucket(tx *Tx) *bolt.Bucket {
	if tx.bolt == nil {
		return nil
	}
	return tx.bolt.Bucket([]byte(t))
}

func (t Table[V]) decode(data []byte) (value V, err error) {
	if err := Decode(data, &value); err != nil {
		return value, fmt.Errorf("read a value of the table %s: %w", t, err)
	}
	return value, nil
}

// Get returns the value of a key, or else the zero value.
func (t Table[V]) Get(tx *Tx, key string) (value V, found bool, err error) {
	bucket := t.bucket(tx)
	if bucket == nil {
		return value, false, nil
	}
	data := bucket.Get([]byte(key))
	if data == nil {
		return value, false, nil
	}
	value, err = t.decode(data)
	return value, true, err
}

// Has reports whether a key has a value.
func (t Table[V]) Has(tx *Tx, key string) bool {
	bucket := t.bucket(tx)
	return bucket != nil && bucket.Get([]byte(key)) != nil
}

// Put sets the value of a key.
func (t Table[V]) Put(tx *Tx, key string, value V) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	bucket, err := tx.bolt.CreateBucketIfNotExists([]byte(t))
	if err != nil {
		return err
	}
	bucket.FillPercent = 0.9 // most keys come in their order
	return bucket.Put([]byte(key), data)
}

// Next returns a number that the table has not given before.
func (t Table[V]) Next(tx *Tx) (uint64, error) {
	bucket, err := tx.bolt.CreateBucketIfNotExists([]byte(t))
	if err != nil {
		return 0, err
	}
	return bucket.NextSequence()
}

// Delete removes a key, if it is there.
func (t Table[V]) Delete(tx *Tx, key string) error {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}
	return bucket.Delete([]byte(key))
}

// Keys lists the keys that have a prefix.
func (t Table[V]) Keys(tx *Tx, prefix string) (keys []string) {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	start := []byte(prefix)
	for key, _ := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, _ = cursor.Next() {
		keys = append(keys, string(key))
	}
	return keys
}

// Each visits the values whose keys have a prefix. The visit must not change the table.
func (t Table[V]) Each(tx *Tx, prefix string, visit func(key string, value V) error) error {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	key, data := cursor.Seek([]byte(prefix))
	return t.scan(key, data, cursor.Next, prefix, visit)
}

// Backward is Each from the last key to the first. The prefix is empty, or comes from Key.
func (t Table[V]) Backward(tx *Tx, prefix string, visit func(key string, value V) error) error {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	key, data := cursor.Last()
	if prefix != "" {
		if beyond, _ := cursor.Seek([]byte(prefix[:len(prefix)-1] + "\x01")); beyond != nil {
			key, data = cursor.Prev()
		} else {
			key, data = cursor.Last()
		}
	}
	return t.scan(key, data, cursor.Prev, prefix, visit)
}

func (t Table[V]) scan(key, data []byte, next func() ([]byte, []byte), prefix string, visit func(string, V) error) error {
	for ; key != nil && bytes.HasPrefix(key, []byte(prefix)); key, data = next() {
		value, err := t.decode(data)
		if err != nil {
			return err
		}
		err = visit(string(key), value)
		if errors.Is(err, Stop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// All returns the values whose keys have a prefix.
func (t Table[V]) All(tx *Tx, prefix string) (values []V, err error) {
	err = t.Each(tx, prefix, func(_ string, value V) error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// DeleteFunc removes the values, among those whose keys have a prefix, that pass a test.
func (t Table[V]) DeleteFunc(tx *Tx, prefix string, goes func(key string, value V) bool) error {
	var keys []string
	err := t.Each(tx, prefix, func(key string, value V) error {
		if goes(key, value) {
			keys = append(keys, key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := t.Delete(tx, key); err != nil {
			return err
		}
	}
	return nil
}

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
