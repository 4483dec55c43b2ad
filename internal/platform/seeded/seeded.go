// Package seeded makes a package's property tests repeatable.
package seeded

import (
	"flag"
	"strconv"
	"testing"
)

// Main runs the tests with a fixed seed and number of cases. The flags -rapid.seed and -rapid.checks still choose
// others.
func Main(m *testing.M, checks int) {
	mustSet("rapid.seed", "1")
	mustSet("rapid.checks", strconv.Itoa(checks))
	mustSet("rapid.nofailfile", "true")
	m.Run()
}

func mustSet(name, value string) {
	if err := flag.Set(name, value); err != nil {
		panic(err)
	}
}
