package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits, a command line is opaque.
const (
	maxLength   = 1 << 20
	maxCommands = 2000
	maxNesting  = 8    // of shells
	maxFrames   = 2000 // of the parser's stack
	maxListings = 2000 // of folders, for globs
)

func parse(line string) (*syntax.File, error) {
	return syntax.NewParser().Parse(shallowReader{Reader: strings.NewReader(line)}, "")
}

// shallowReader fails once its reader is deep in recursion. The parser has no limit of its own, and a stack that
// overflows ends the whole process.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("the command is nested too deeply")
	}
	return r.Reader.Read(p)
}
