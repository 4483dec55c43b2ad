package shell

import (
	"maps"
	"path/filepath"
	"strings"
)

// analysis is what all the shells of one command line share.
type analysis struct {
	Plan
	commands   int  // followed so far
	listings   int  // of folders so far
	madeFolder bool // so a later cd may enter one that is not there yet
	unstaged   bool // git may have taken something out of the index
}

// scope is one shell. A subshell is a copy.
//
// In its methods, a *string is text that flows between commands. It is nil if that text is not known.
type scope struct {
	*analysis
	dir          string            // "" once it is unknown
	vars         map[string]string // those whose values are known
	nesting      int
	outputHidden bool // the caller does not see it, so what is read does not count as shown
}

func (s *scope) subshell() *scope {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	return &sub
}

func (s *scope) setVariable(name, value string) {
	if value == unknown {
		delete(s.vars, name)
		return
	}
	s.vars[name] = value
}

// opaque notes a command whose effects cannot be told.
func (s *scope) opaque(words []string, stdin *string) {
	if len(s.Programs) == maxCommands {
		return
	}

	program := Program{Dir: s.dir, Words: words}
	if stdin != nil {
		program.Input = *stdin
	}
	s.Programs = append(s.Programs, program)
}

// add notes an effect on a path. A write to a path that is not known makes the line opaque.
func (s *scope) add(path string, e Effect) {
	e.Path = s.absolute(path)
	if e.Path == "" {
		if e.Op != Read {
			s.opaque(nil, nil)
		}
		return
	}

	isUnseenRead := e.Op == Read && s.outputHidden
	if isUnseenRead || isDevice(e.Path) {
		return
	}
	s.Effects = append(s.Effects, e)
}

func (s *scope) addEach(paths []string, e Effect) {
	for _, path := range paths {
		s.add(path, e)
	}
}

func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}

// absolute returns "" for a path that is not known.
func (s *scope) absolute(path string) string {
	switch {
	case path == unknown, path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case s.dir == "":
		return ""
	default:
		return filepath.Join(s.dir, path)
	}
}
