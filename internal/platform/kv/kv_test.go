package kv_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/kv"
)

const words = kv.Table[string]("words")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDB(t *testing.T) kv.DB { return kv.DB(filepath.Join(t.TempDir(), "state", "db")) }

func allWords(t *testing.T, db kv.DB) []string {
	t.Helper()
	var all []string
	check(t, db.View(t.Context(), func(tx *kv.Tx) (err error) {
		all, err = words.All(tx, "")
		return err
	}))
	return all
}

func TestScansKeepToTheirPrefix(t *testing.T) {
	db := newDB(t)
	var batch kv.Batch
	for _, parts := range [][]string{{"a", "1"}, {"a", "2"}, {"ab", "1"}, {"c", "1"}, {"c", "\xff"}} {
		words.Set(&batch, kv.Key(parts...), parts[0]+parts[1])
	}
	check(t, db.Commit(t.Context(), &batch))

	tests := []struct {
		name, prefix string
		want         []string
	}{
		{name: "all", prefix: "", want: []string{"a1", "a2", "ab1", "c1", "c\xff"}},
		{name: "not a longer part", prefix: kv.Key("a"), want: []string{"a1", "a2"}},
		{name: "at the end, and not UTF-8", prefix: kv.Key("c"), want: []string{"c1", "c\xff"}},
		{name: "none before the first", prefix: kv.Key("0")},
		{name: "none in between", prefix: kv.Key("b")},
		{name: "none after the last", prefix: kv.Key("d")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var forward, backward []string
			check(t, db.View(t.Context(), func(tx *kv.Tx) (err error) {
				forward, err = words.All(tx, tt.prefix)
				if err != nil {
					return err
				}
				return words.Backward(tx, tt.prefix, func(_, word string) error {
					backward = slices.Insert(backward, 0, word)
					return nil
				})
			}))

			if !slices.Equal(forward, tt.want) || !slices.Equal(backward, tt.want) {
				t.Errorf("got %q forward and %q backward, want %q", forward, backward, tt.want)
			}
		})
	}
}

func TestAFailedBatchWritesNothingAndIsEmptied(t *testing.T) {
	db := newDB(t)
	failure := errors.New("no more")
	var batch kv.Batch
	words.Set(&batch, "a", "lost")
	batch.Add(func(*kv.Tx) error { return failure })

	if err := db.Commit(t.Context(), &batch); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	words.Set(&batch, "b", "kept")
	check(t, db.Commit(t.Context(), &batch))

	if got := allWords(t, db); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("got %q", got)
	}
}

func TestReadingMakesNoFile(t *testing.T) {
	db := newDB(t)

	if got := allWords(t, db); len(got) > 0 {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(filepath.Dir(string(db))); err == nil {
		t.Error("its folder was made")
	}
}

func TestAFileThatWasCutShortReadsAsEmpty(t *testing.T) {
	db := newDB(t)
	check(t, db.Update(t.Context(), func(tx *kv.Tx) error { return words.Put(tx, "a", "lost") }))
	check(t, os.Truncate(string(db), int64(os.Getpagesize())))

	if got := allWords(t, db); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}
