// Bench measures whole Belay processes beside an empty Go program and beside
// its peers, and exits 1 if one misses its goal. Run it with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

// The sizes of the stores, in records.
const (
	few   = 1000
	usual = 10_000
	many  = 100_000
	most  = 1_000_000
)

type backend string

const (
	sqlite   backend = "SQLite"
	postgres backend = "PostgreSQL"
)

// bench holds what its parts share.
type bench struct {
	bin, home string
	runs      int
	server    *pgtest.Server // nil until a part needs it
	seeded    map[string]project
	turns     uint64 // seeds the words of the next one
}

// part is a measurement that can be asked for by name. It prints its figures, and fails if one misses its goal.
type part struct {
	name    string
	measure func(*bench) error
}

// The dashboard and the clients write to only some of the stores, so they follow the parts that compare all sizes.
// Peers come last: they make this process large, and a child's peak memory starts at its parent's.
var parts = []part{
	{"import", onBoth(imports)},
	{"commands", onBoth(commands)},
	{"dashboard", onBoth(dashboard)},
	{"clients", onBoth(manyClients)},
	{"first-sync", firstSyncs},
	{"million", million},
	{"sync", syncs},
	{"notes", notes},
	{"changes", changes},
	{"refusals", refusals},
	{"timeline", timeline},
	{"test", secondTest},
	{"queue", mergeQueue},
	{"code", codeMap},
	{"peers", peers},
}

// onBoth measures on each backend, even if the first misses a goal.
func onBoth(measure func(*bench, backend) error) func(*bench) error {
	return func(b *bench) error {
		sqliteErr := measure(b, sqlite)
		postgresErr := measure(b, postgres)
		return errors.Join(sqliteErr, postgresErr)
	}
}

func main() {
	runs := flag.Int("runs", 100, "processes for each row")
	bin := flag.String("bin", "bin", "the folder with belay, empty and .peers")
	flag.Parse()

	if err := run(*bin, *runs, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "\nbench:", err)
		os.Exit(1)
	}
}

// run measures the parts that are named, or all. A part that fails does not stop the others.
func run(bin string, runs int, only []string) error {
	if err := checkArguments(runs, only); err != nil {
		return err
	}

	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "belay-bench-")
	if err != nil {
		return err
	}
	b := &bench{bin: bin, home: home, runs: runs, seeded: map[string]project{}, turns: 1}
	defer b.remove()

	var errs []error
	for _, p := range parts {
		if len(only) == 0 || slices.Contains(only, p.name) {
			errs = append(errs, p.measure(b))
		}
	}
	return errors.Join(errs...)
}

func checkArguments(runs int, only []string) error {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}

	isUnknown := func(name string) bool { return !slices.Contains(names, name) }
	if runs < 1 || slices.ContainsFunc(only, isUnknown) {
		return fmt.Errorf("give at least one run, and any of the parts %s", strings.Join(names, ", "))
	}
	return nil
}

func (b *bench) remove() {
	if b.server != nil {
		b.server.Remove()
	}
	_ = os.RemoveAll(b.home) // the system clears what stays
}
