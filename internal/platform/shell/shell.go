// Package shell says what a command line plainly does to files, without running it.
package shell

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Op is what happens to a path.
type Op int

// The ops.
const (
	Read    Op = iota // its lines From to To are shown
	Edit              // it is changed in place; Text is appended, if that is known
	Replace           // by Text or by Source, if either is known
	Delete
	MoveAway // its bytes live on, at Target if that is known
	Discard  // git throws away the uncommitted work under it
	Patch    // Text is a patch, and the path its folder

	PopStash       // Source names the entry, and the path is the folder where git runs
	DropStash      // likewise; without a Source, all entries go
	RemoveWorktree // Source names it as the command does, and the path is the folder where git runs
	AddWorktree
)

// Effect is one thing that a command does. Its paths are absolute.
type Effect struct {
	Op       Op
	Path     string
	Text     *string
	Source   string
	Target   string
	From, To int // lines count from 1; below 0, from the end; a To of 0 is the end

	// What a Discard reaches: the whole worktree that holds the path, or else a pathspec.
	Worktree, Tracked, Untracked, Ignored bool

	FromIndex bool // a Discard leaves what is staged
	Stashes   bool // a Discard puts the work in the stash
	Forced    bool // a worktree or a nested repository goes whatever it holds
}

// Program is a command whose effects cannot be told.
type Program struct {
	Dir   string // empty if that is not known
	Words []string
	Input string
}

// Plan is all that a command line may do. Every branch counts as taken.
type Plan struct {
	Effects       []Effect
	Programs      []Program // each may write any file
	DeletesBranch bool
	GitDirs       []string // where it may change HEAD, the index or the stash, and files with them
	Background    bool     // it leaves something running
}

// Opaque reports whether the line may write files that it does not name.
func (p Plan) Opaque() bool { return len(p.Programs) > 0 }

// MovesGit reports whether the line runs git for more than reading.
func (p Plan) MovesGit() bool { return len(p.GitDirs) > 0 }

// Dirs lists the folders in which the line may write files that it does not name.
func (p Plan) Dirs() []string {
	dirs := slices.Clone(p.GitDirs)
	for _, program := range p.Programs {
		dirs = append(dirs, program.Dir)
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return dir == "" })
}

// Past these limits, a command line is opaque.
const (
	maxLength   = 1 << 20
	maxCommands = 2000
	maxNesting  = 8    // of shells
	maxFrames   = 2000 // of the parser's stack
	maxListings = 2000 // of folders, for globs
)

func parse(line string) (*syntax.File, error) {
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(line)}, "")
}

// shallowReader fails once its reader is deep in recursion. The parser has no
// limit of its own, and a stack that overflows ends the whole process.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("the command is nested too deeply")
	}
	return r.Reader.Read(p)
}

// Analyse reads a command line that starts in dir.
func Analyse(line, dir string) Plan {
	home, _ := os.UserHomeDir() // without one, ~ is unknown
	s := scope{state: &state{}, dir: dir, vars: map[string]string{"HOME": home}}
	s.script(line)
	return s.Plan
}

type state struct {
	Plan
	commands int
	listings int
	made     bool // a folder, which a later cd may enter
}

// scope is one shell. A subshell is a copy.
type scope struct {
	*state
	dir     string // "" once it is unknown
	vars    map[string]string
	nesting int
	hidden  bool // its output does not reach the caller
}

func (s *scope) sub() *scope {
	sub := *s
	sub.vars = maps.Clone(s.vars)
	return &sub
}

func (s *scope) script(line string) {
	s.nesting++
	if len(line) > maxLength || s.nesting > maxNesting {
		s.opaque(nil, nil)
		return
	}
	file, err := parse(line)
	if err != nil {
		s.opaque(nil, &line)
		return
	}
	s.statements(file.Stmts)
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

func (s *scope) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		s.statement(stmt, nil)
	}
}

// add notes an effect on a path. One that is not known makes a write opaque.
func (s *scope) add(path string, e Effect) {
	e.Path = s.absolute(path)
	switch {
	case e.Path == "" && e.Op != Read:
		s.opaque(nil, nil)
	case e.Path == "", isDevice(e.Path), e.Op == Read && s.hidden:
	default:
		s.Effects = append(s.Effects, e)
	}
}

func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}

func (s *scope) absolute(path string) string {
	switch {
	case path == unknown || path == "" || s.dir == "" && !filepath.IsAbs(path):
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default:
		return filepath.Join(s.dir, path)
	}
}

// statement follows one statement, and returns its output if that is known text.
func (s *scope) statement(stmt *syntax.Stmt, stdin *string) (stdout *string) {
	if s.commands++; s.commands > maxCommands {
		s.opaque(nil, nil)
		return nil
	}
	s.Background = s.Background || stmt.Background || stmt.Coprocess || stmt.Disown
	var outputs []*syntax.Redirect
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = s.document(r)
		case syntax.WordHdoc:
			stdin = known(s.literal(r.Word) + "\n")
		case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.AppOut, syntax.AppAll:
			outputs = append(outputs, r)
		case syntax.RdrIn:
			s.literal(r.Word) // for the commands inside it
		case syntax.RdrInOut:
			s.add(s.literal(r.Word), Effect{Op: Edit})
		case syntax.DplOut:
			if strings.Trim(r.Word.Lit(), "0123456789-") != "" {
				outputs = append(outputs, r)
			}
		}
	}
	isStdout := func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value == "1" }
	targets := make([]string, len(outputs)) // before the command can change folders
	for i, r := range outputs {
		targets[i] = s.absolute(s.literal(r.Word))
	}
	wasHidden := s.hidden
	s.hidden = s.hidden || slices.ContainsFunc(outputs, isStdout)
	stdout, s.hidden = s.command(stmt.Cmd, stdin), wasHidden
	for i, r := range outputs {
		e := Effect{Op: Replace}
		if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
			e.Op = Edit
		}
		if isStdout(r) {
			e.Text, stdout = stdout, nil
		}
		s.add(targets[i], e)
	}
	return stdout
}

func (s *scope) command(cmd syntax.Command, stdin *string) (stdout *string) {
	switch c := cmd.(type) {
	case nil:
		return new("")
	case *syntax.CallExpr:
		args := s.fields(c.Args...)
		if len(args) > 0 {
			s.sub().assign(c.Assigns)
			return s.program(args, stdin)
		}
		s.assign(c.Assigns)
	case *syntax.DeclClause:
		s.assign(c.Args)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return s.pipe(c, stdin)
		}
		if s.statement(c.X, nil); c.Op == syntax.OrStmt {
			s.perhaps(c.Y)
		} else { // if it does not run, the command fails, and then no read counts
			s.statement(c.Y, nil)
		}
	case *syntax.Subshell:
		s.sub().statements(c.Stmts)
	case *syntax.ForClause:
		s.loop(c)
	case *syntax.FuncDecl: // it may have any program's name
		s.opaque(nil, nil)
	default:
		syntax.Walk(c, func(n syntax.Node) bool {
			stmt, isStatement := n.(*syntax.Stmt)
			if _, isBlock := c.(*syntax.Block); isStatement && isBlock {
				s.statement(stmt, nil)
			} else if isStatement {
				s.perhaps(stmt)
			}
			return !isStatement
		})
	}
	return nil
}

// perhaps follows a statement that may not run, so that what it reads is not shown.
func (s *scope) perhaps(stmt *syntax.Stmt) {
	was := s.hidden
	s.hidden = true
	s.statement(stmt, nil)
	s.hidden = was
}

// pipe counts what its first command reads as shown only if the second picks lines from it.
func (s *scope) pipe(c *syntax.BinaryCmd, stdin *string) *string {
	first := len(s.Effects)
	piped := s.sub().statement(c.X, stdin)
	var (
		shown  Effect
		passes bool
	)
	if call, ok := c.Y.Cmd.(*syntax.CallExpr); ok && len(c.Y.Redirs) == 0 && len(call.Args) > 0 {
		var files []string
		shown, files, passes = viewer(s.sub().fields(call.Args...))
		passes = passes && len(files) == 0
	}
	for i := len(s.Effects) - 1; i >= first; i-- {
		if e := &s.Effects[i]; e.Op == Read && passes && e.From == 1 && e.To == 0 {
			e.From, e.To = shown.From, shown.To
		} else if e.Op == Read {
			s.Effects = slices.Delete(s.Effects, i, i+1)
		}
	}
	return s.sub().statement(c.Y, piped)
}

func (s *scope) loop(c *syntax.ForClause) {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.statements(c.Do)
		return
	}
	for _, item := range s.fields(each.Items...) {
		if s.commands > maxCommands {
			return
		}
		s.set(each.Name.Value, item)
		s.statements(c.Do)
	}
}

func (s *scope) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Array != nil {
			for _, element := range a.Array.Elems {
				s.literal(element.Value) // for the commands inside it
			}
		}
		if value := s.literal(a.Value); a.Name != nil && a.Append {
			delete(s.vars, a.Name.Value)
		} else if a.Name != nil && !a.Naked {
			s.set(a.Name.Value, value)
		}
	}
}

func (s *scope) set(name, value string) {
	if s.vars[name] = value; value == unknown {
		delete(s.vars, name)
	}
}
