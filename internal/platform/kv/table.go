package kv

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// Stop ends a scan without an error, when a visit returns it.
var Stop = errors.New("stop the scan") //nolint:staticcheck,revive // it is a signal, as fs.SkipAll is

// Key joins the parts of a key. The key of fewer parts is a prefix of it.
func Key(parts ...string) string { return strings.Join(parts, "\x00") + "\x00" }

// Parts takes apart what Key joined.
func Parts(key string) []string { return strings.Split(strings.TrimSuffix(key, "\x00"), "\x00") }

// Table names a set of values of one type, in the order of their keys.
type Table[V any] string

// bucket returns nil for a table that was never written.
func (t Table[V]) bucket(tx *Tx) *bolt.Bucket {
	if tx.bolt == nil {
		return nil
	}
	return tx.bolt.Bucket([]byte(t))
}

func (t Table[V]) decode(data []byte) (V, error) {
	var value V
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
func (t Table[V]) Keys(tx *Tx, prefix string) []string {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}

	var keys []string
	cursor := bucket.Cursor()
	start := []byte(prefix)
	for key, _ := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start); key, _ = cursor.Next() {
		keys = append(keys, string(key))
	}
	return keys
}

// Mentioning lists the keys, from first on, whose values may hold a text. It decodes none, so it costs little, and may
// list too many. Every value holds the empty text.
func (t Table[V]) Mentioning(tx *Tx, first, text string) []string {
	bucket := t.bucket(tx)
	if bucket == nil {
		return nil
	}

	var keys []string
	cursor := bucket.Cursor()
	wanted := []byte(text) // CBOR keeps a string's bytes as they are
	for key, data := cursor.Seek([]byte(first)); key != nil; key, data = cursor.Next() {
		if bytes.Contains(data, wanted) {
			keys = append(keys, string(key))
		}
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
	key, data := seekLast(cursor, prefix)
	return t.scan(key, data, cursor.Prev, prefix, visit)
}

// seekLast moves a cursor to the last key that can have a prefix.
func seekLast(cursor *bolt.Cursor, prefix string) (key, data []byte) {
	if prefix == "" {
		return cursor.Last()
	}

	pastPrefix := prefix[:len(prefix)-1] + "\x01" // in place of the NUL with which Key ends
	if next, _ := cursor.Seek([]byte(pastPrefix)); next == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

// scan visits an entry and those that next gives, for as long as their keys have the prefix.
func (t Table[V]) scan(
	key, data []byte, next func() (key, data []byte), prefix string, visit func(string, V) error,
) error {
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
func (t Table[V]) All(tx *Tx, prefix string) ([]V, error) {
	var values []V
	err := t.Each(tx, prefix, func(_ string, value V) error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// DeleteFunc removes the values, among those whose keys have a prefix, that pass a test.
func (t Table[V]) DeleteFunc(tx *Tx, prefix string, isUnwanted func(key string, value V) bool) error {
	var keys []string
	err := t.Each(tx, prefix, func(key string, value V) error {
		if isUnwanted(key, value) {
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
