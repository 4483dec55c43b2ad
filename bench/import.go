package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	importGoal = 10_000 // times the empty program's CPU
	importMiB  = 500
)

// imports reports what it cost to fill the stores.
func imports(b *bench, on backend) error {
	stores, err := b.stores(on, few, usual, many)
	if err != nil {
		return err
	}

	var emptyCPU []time.Duration
	for range b.runs {
		empty, err := measure(stores[0].empty())
		if err != nil {
			return err
		}
		emptyCPU = append(emptyCPU, empty.cpu)
	}

	const title = "Import into %s; the goals are %d times the empty program and %d MiB"
	out := newTable(fmt.Sprintf(title, on, importGoal, importMiB),
		"records", "CPU s", "times the empty program", "wall s", "peak MiB")
	var missed error
	for _, p := range stores {
		used := p.imported
		ratio := used.cpu.Seconds() * 1000 / median(emptyCPU)
		fmt.Fprintf(out, "%d\t%.1f\t%.0f\t", p.records, used.cpu.Seconds(), ratio)
		fmt.Fprintf(out, "%.1f\t%.0f\t\n", used.wall.Seconds(), used.peakMiB)
		if ratio > importGoal || used.peakMiB > importMiB {
			missed = fmt.Errorf("the import into %s misses its goal", on)
		}
	}
	return errors.Join(missed, out.Flush())
}
