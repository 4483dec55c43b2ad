package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script follows a whole command line, or the one that a nested shell is given.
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

func (s *scope) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		s.statement(stmt, nil)
	}
}

// statement follows one command with its redirections, and returns its output.
func (s *scope) statement(stmt *syntax.Stmt, stdin *string) *string {
	s.commands++
	if s.commands > maxCommands {
		s.opaque(nil, nil)
		return nil
	}
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		s.Background = true
	}

	stdin, outputs := s.redirections(stmt.Redirs, stdin)
	targets := make([]string, len(outputs)) // named before the command can change folders
	for i, r := range outputs {
		targets[i] = s.absolute(s.literal(r.Word))
	}

	wasHidden := s.outputHidden
	s.outputHidden = wasHidden || slices.ContainsFunc(outputs, takesStdout)
	stdout := s.command(stmt.Cmd, stdin)
	s.outputHidden = wasHidden

	for i, r := range outputs {
		e := Effect{Op: Replace}
		if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
			e.Op = Edit
		}
		if takesStdout(r) {
			e.Text = stdout
			stdout = nil
		}
		s.add(targets[i], e)
	}
	return stdout
}

// redirections returns a command's input, and those of its redirections that write a file.
func (s *scope) redirections(all []*syntax.Redirect, stdin *string) (*string, []*syntax.Redirect) {
	var outputs []*syntax.Redirect
	for _, r := range all {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = s.hereDocument(r)
		case syntax.WordHdoc:
			stdin = ifKnown(s.literal(r.Word) + "\n")
		case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.AppOut, syntax.AppAll:
			outputs = append(outputs, r)
		case syntax.RdrIn:
			s.literal(r.Word) // for the commands inside it
		case syntax.RdrInOut:
			s.add(s.literal(r.Word), Effect{Op: Edit})
		case syntax.DplOut:
			namesFile := strings.Trim(r.Word.Lit(), "0123456789-") != "" // as in >&log, and unlike >&2
			if namesFile {
				outputs = append(outputs, r)
			}
		}
	}
	return stdin, outputs
}

func takesStdout(r *syntax.Redirect) bool { return r.N == nil || r.N.Value == "1" }

// command follows one command, and returns its output.
func (s *scope) command(cmd syntax.Command, stdin *string) *string {
	switch c := cmd.(type) {
	case nil: // only redirections, as in "> file"
		return new("")
	case *syntax.CallExpr:
		return s.call(c, stdin)
	case *syntax.BinaryCmd:
		return s.pair(c, stdin)
	case *syntax.DeclClause:
		s.assign(c.Args)
	case *syntax.Block:
		s.statements(c.Stmts)
	case *syntax.Subshell:
		s.subshell().statements(c.Stmts)
	case *syntax.ForClause:
		s.loop(c)
	case *syntax.FuncDecl: // it may have any program's name
		s.opaque(nil, nil)
	default: // such as if, while and case
		forEachStatement(c, s.conditional)
	}
	return nil
}

// forEachStatement visits the outermost statements inside a node.
func forEachStatement(node syntax.Node, visit func(*syntax.Stmt)) {
	syntax.Walk(node, func(n syntax.Node) bool {
		stmt, isStatement := n.(*syntax.Stmt)
		if isStatement {
			visit(stmt)
		}
		return !isStatement
	})
}

func (s *scope) call(c *syntax.CallExpr, stdin *string) *string {
	words := s.fields(c.Args...)
	if len(words) == 0 {
		s.assign(c.Assigns)
		return nil
	}

	s.subshell().assign(c.Assigns) // they are only the program's, but the commands inside them run
	return s.program(words, stdin)
}

// pair follows two statements that are joined by |, || or &&.
func (s *scope) pair(c *syntax.BinaryCmd, stdin *string) *string {
	switch c.Op {
	case syntax.Pipe, syntax.PipeAll:
		return s.pipe(c, stdin)
	case syntax.OrStmt:
		s.statement(c.X, nil)
		s.conditional(c.Y)
	default: // if the second does not run, the command fails, and then no read counts
		s.statement(c.X, nil)
		s.statement(c.Y, nil)
	}
	return nil
}

// conditional follows a statement that may not run, so what it reads does not count as shown.
func (s *scope) conditional(stmt *syntax.Stmt) {
	wasHidden := s.outputHidden
	s.outputHidden = true
	s.statement(stmt, nil)
	s.outputHidden = wasHidden
}

// pipe counts what its first command reads as shown only if that is a whole file, and the second picks lines from it.
func (s *scope) pipe(c *syntax.BinaryCmd, stdin *string) *string {
	first := len(s.Effects)
	piped := s.subshell().statement(c.X, stdin)
	picked, picksLines := s.linesPickedBy(c.Y)

	kept := s.Effects[:first]
	for _, e := range s.Effects[first:] {
		if e.Op == Read {
			isWholeFile := e.From == 1 && e.To == 0
			if !isWholeFile || !picksLines {
				continue
			}
			e.From = picked.from
			e.To = picked.to
		}
		kept = append(kept, e)
	}
	s.Effects = kept

	return s.subshell().statement(c.Y, piped)
}

// linesPickedBy recognises a statement that only shows lines of its input.
func (s *scope) linesPickedBy(stmt *syntax.Stmt) (view, bool) {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(stmt.Redirs) > 0 || len(call.Args) == 0 {
		return view{}, false
	}

	v, isView := viewOf(s.subshell().fields(call.Args...))
	return v, isView && len(v.files) == 0
}

func (s *scope) loop(c *syntax.ForClause) {
	each, isOverWords := c.Loop.(*syntax.WordIter)
	if !isOverWords {
		s.statements(c.Do)
		return
	}

	for _, item := range s.fields(each.Items...) {
		if s.commands > maxCommands {
			return
		}
		s.setVariable(each.Name.Value, item)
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

		value := s.literal(a.Value)
		if a.Name == nil {
			continue
		}
		switch {
		case a.Append:
			s.setVariable(a.Name.Value, unknown)
		case !a.Naked: // as "export NAME" is
			s.setVariable(a.Name.Value, value)
		}
	}
}
