package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// WithArgument gives every plain call of a program in a command line one more argument. It goes last, so that rules
// which allow a command by its start still do.
func WithArgument(line, program, argument string) string {
	if !strings.Contains(line, program) || len(line) > maxLength {
		return line
	}
	quoted, err := syntax.Quote(argument, syntax.LangBash)
	if err != nil {
		return line
	}
	file, err := parse(line)
	if err != nil {
		return line
	}

	var offsets []int
	syntax.Walk(file, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 && filepath.Base(call.Args[0].Lit()) == program {
			offsets = append(offsets, endOfOptions(call))
		}
		return true
	})

	slices.Sort(offsets)
	for _, at := range slices.Backward(offsets) { // so that the earlier offsets stay right
		line = line[:at] + " " + quoted + line[at:]
	}
	return line
}

// endOfOptions returns the offset at which a call's last word ends, or its last word before "--".
func endOfOptions(call *syntax.CallExpr) int {
	last := len(call.Args) - 1
	dashes := slices.IndexFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "--" })
	if dashes > 0 {
		last = dashes - 1
	}
	return int(call.Args[last].End().Offset())
}
