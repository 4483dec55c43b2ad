//go:build ruleguard

// Package lint holds the project's own lint rules, which golangci-lint runs through gocritic.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// cmp.Or evaluates every argument, so the steps in it go on after one has failed.
func errorThroughOr(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Implements("error")).
		Report("check each error where it happens; errors.Join is for clean-up")
}

func mapAsTernary(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}[$_]`).
		Report("name the value, and set it in an if")
}

func stepInHeader(m dsl.Matcher) {
	m.Match(`switch $_; { $*_ }`, `switch $_; $_ { $*_ }`).
		Report("give the statement a line of its own, before the switch")
}
