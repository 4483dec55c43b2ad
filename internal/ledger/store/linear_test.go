package store_test

import (
	"crypto/rand"
	"fmt"
	"runtime"
	"strconv"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// draftMaker returns the draft for a history's nth op. last is the record of the op before, or nil.
type draftMaker func(n int, last *record.Record) *record.Draft

// history makes ops without a store.
func history(t *testing.T, length int, next draftMaker) []*oplog.Op {
	origin := oplog.Origin{Project: "project", Actor: oplog.Actor{ID: "a", Name: "a"}}

	var ops []*oplog.Op
	var last *record.Record
	for n := range length {
		d := next(n, last)
		op, err := oplog.Seal(origin, []oplog.Edit{d.Edit()}, rand.Reader)
		check(t, err)
		ops = append(ops, op)

		state := d.Base.Clone()
		state.Apply(op, 0)
		last = record.New(d.Base.ID, state)
	}
	return ops
}

// bytesAllocated stands for the work that fn does, since it does not depend on the machine's load.
func bytesAllocated(fn func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fn()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTheWorkOfTakingInOpsIsLinear(t *testing.T) {
	histories := map[string]draftMaker{
		"comments on one task": func(n int, last *record.Record) *record.Draft {
			if last == nil {
				return record.Create("task", record.Task)
			}
			d := &record.Draft{Base: last}
			d.Add(record.Comments, "Remark "+strconv.Itoa(n))
			return d
		},
		"notes that each supersede the last": func(n int, last *record.Record) *record.Draft {
			d := record.Create(strconv.Itoa(n), record.Trap)
			if last != nil {
				d.Add(record.Supersedes, last.ID)
			}
			return d
		},
		"parts of one task": func(n int, last *record.Record) *record.Draft {
			d := record.Create(strconv.Itoa(n), record.Task)
			if last != nil {
				d.Set(record.Parent, "0")
			}
			return d
		},
	}

	for name, next := range histories {
		work := func(length int) uint64 {
			ops := history(t, length, next)
			r := backend("").replica(t, "a")
			return bytesAllocated(func() {
				r.ingest(ops)
				r.do((*store.Tx).Rebuild)
			})
		}

		short, long := work(50), work(200)
		if long > 6*short {
			t.Errorf("%s: four times as many take %d times the work", name, long/short)
		}
	}
}

func TestPurgesThatArriveTogetherShareOneRebuild(t *testing.T) {
	work := func(purges int) uint64 {
		a, b := backend("").replica(t, "a"), backend("").replica(t, "b")
		for n := range 60 {
			a.create(record.Task, fmt.Sprintf("Task with leaked-%03d", n))
		}
		exchange(a, b)
		for n := range purges {
			a.purge(store.Secret{Text: fmt.Sprintf("leaked-%03d", n)})
		}

		ops := a.ops()
		allocated := bytesAllocated(func() { b.ingest(ops) })
		if a.digest() != b.digest() {
			t.Errorf("after %d purges the stores differ", purges)
		}
		return allocated
	}

	if one, many := work(1), work(12); many > 3*one {
		t.Errorf("twelve purges take %d times the work of one", many/one)
	}
}
