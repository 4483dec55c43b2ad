package shell

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for a word that only running the line would tell.
const unknown = "\x00"

func known(text string) *string {
	if strings.Contains(text, unknown) {
		return nil
	}
	return &text
}

func (s *scope) config() *expand.Config {
	pairs := []string{"PWD=" + s.dir}
	for name, value := range s.vars {
		pairs = append(pairs, name+"="+value)
	}
	return &expand.Config{Env: expand.ListEnviron(pairs...), NoUnset: true, ReadDir2: s.list}
}

// list reads a folder for a glob. It fails past a limit, which leaves the word unknown.
func (s *scope) list(dir string) ([]fs.DirEntry, error) {
	s.listings++
	if s.listings > maxListings {
		s.opaque(nil, nil)
		return nil, errors.New("the globs reach too many folders")
	}
	return os.ReadDir(dir)
}

// substitutes follows the commands inside a word, and reports whether it has any.
func (s *scope) substitutes(word *syntax.Word) (has bool) {
	syntax.Walk(word, func(n syntax.Node) bool {
		stmt, isStatement := n.(*syntax.Stmt)
		if _, isProcess := n.(*syntax.ProcSubst); isProcess { // even an empty one, which expand cannot take
			has = true
		} else if isStatement {
			inner := s.sub()
			inner.hidden, has = true, true
			inner.statement(stmt, nil)
		}
		return !isStatement
	})
	return has
}

func (s *scope) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		expanded := []string{unknown}
		if !s.substitutes(word) {
			if all, err := expand.Fields(s.config(), word); err == nil {
				expanded = all
			}
		}
		fields = append(fields, expanded...)
	}
	return fields
}

func (s *scope) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if s.substitutes(word) {
		return unknown
	}
	text, err := expand.Literal(s.config(), word)
	if err != nil {
		return unknown
	}
	return text
}

func (s *scope) document(r *syntax.Redirect) *string {
	if r.Hdoc == nil {
		return new("")
	}
	if quoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`); quoted {
		return new(r.Hdoc.Lit())
	}
	if s.substitutes(r.Hdoc) {
		return nil
	}
	text, err := expand.Document(s.config(), r.Hdoc)
	if err != nil {
		return nil
	}
	return &text
}

// WithArgument gives every plain call of a program in a command line one more
// argument. It goes last, so that rules which allow a command by its start still do.
func WithArgument(line, program, argument string) string {
	if !strings.Contains(line, program) || len(line) > maxLength {
		return line
	}
	quoted, err := syntax.Quote(argument, syntax.LangBash)
	file, parseErr := parse(line)
	if err != nil || parseErr != nil {
		return line
	}
	var places []int
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 && filepath.Base(call.Args[0].Lit()) == program {
			last := len(call.Args) - 1
			if dashes := slices.IndexFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "--" }); dashes > 0 {
				last = dashes - 1
			}
			places = append(places, int(call.Args[last].End().Offset()))
		}
		return true
	})
	slices.Sort(places)
	for _, at := range slices.Backward(places) {
		line = line[:at] + " " + quoted + line[at:]
	}
	return line
}
