package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	importGoal = 20_000 // times the empty program's CPU
	importMiB  = 500
)

// imports reports what it cost to fill the stores.
func imports(b *bench, on backend) error {
	stores, err := b.stores(on, few, usual, many)
	if err != nil {
		return err
	}
	floor := make([]time.Duration, b.runs)
	for i := range floor {
		used, err := measure(stores[0].empty())
		if floor[i] = used.cpu; err != nil {
			return err
		}
	}
	out := newTable(fmt.Sprintf("Import into %s; the goals are %d times the empty program and %d MiB", on, importGoal, importMiB), "records", "CPU s", "times the empty program", "wall s", "peak MiB")
	for _, p := range stores {
		ratio := p.imported.cpu.Seconds() * 1000 / median(floor)
		fmt.Fprintf(out, "%d\t%.1f\t%.0f\t%.1f\t%.0f\t\n", p.records, p.imported.cpu.Seconds(), ratio, p.imported.wall.Seconds(), p.imported.peakMiB)
		if ratio > importGoal || p.imported.peakMiB > importMiB {
			err = fmt.Errorf("the import into %s misses its goal", on)
		}
	}
	return errors.Join(err, out.Flush())
}
