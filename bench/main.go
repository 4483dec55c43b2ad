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

const few, usual, many = 1000, 10_000, 100_000 // records

type backend string

const sqlite, postgres backend = "SQLite", "PostgreSQL"

// bench holds what its parts share.
type bench struct {
	bin, home string
	runs      int
	server    *pgtest.Server // nil until a part needs it
	seeded    map[string]project
	turns     uint64 // seeds the words of the next one
}

type part struct {
	name    string
	measure func(*bench) error
}

// The clients leave their agents in one store, so they follow the parts that compare agents' work across sizes.
// Peers come last: they make this process large, and a child's peak memory starts at its parent's.
var parts = []part{
	{"import", onBoth(imports)}, {"dashboard", onBoth(dashboard)}, {"commands", onBoth(commands)}, {"clients", onBoth(crowd)},
	{"sync", syncs}, {"notes", notes}, {"changes", changes}, {"timeline", timeline}, {"code", codeMap}, {"peers", peers},
}

func onBoth(measure func(*bench, backend) error) func(*bench) error {
	return func(b *bench) error { return errors.Join(measure(b, sqlite), measure(b, postgres)) }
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

func run(bin string, runs int, only []string) (err error) {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	if runs < 1 || slices.ContainsFunc(only, func(name string) bool { return !slices.Contains(names, name) }) {
		return fmt.Errorf("give at least one run, and any of the parts %s", strings.Join(names, ", "))
	}
	b := &bench{runs: runs, seeded: map[string]project{}, turns: 1}
	if b.bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	if b.home, err = os.MkdirTemp("", "belay-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.home)
	for _, p := range parts {
		if len(only) == 0 || slices.Contains(only, p.name) {
			err = errors.Join(err, p.measure(b))
		}
	}
	if b.server != nil {
		b.server.Remove()
	}
	return err
}
