// Package seeded makes a package's property tests repeatable.
package seeded

import (
	"flag"
	"strconv"
	"testing"
)

// Main runs the tests with a fixed seed and number of cases. The flags
// -rapid.seed and -rapid.checks still choose others.
func Main(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
