package shell

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for a word that only running the line would tell.
const unknown = "\x00"

func isKnown(text string) bool { return !strings.Contains(text, unknown) }

// ifKnown returns nil for text with an unknown word in it.
func ifKnown(text string) *string {
	if !isKnown(text) {
		return nil
	}
	return &text
}

func (s *scope) expansion() *expand.Config {
	pairs := []string{"PWD=" + s.dir}
	for name, value := range s.vars {
		pairs = append(pairs, name+"="+value)
	}
	return &expand.Config{Env: expand.ListEnviron(pairs...), NoUnset: true, ReadDir2: s.listFolder}
}

// listFolder reads a folder for a glob. It fails past a limit, which leaves the word unknown.
func (s *scope) listFolder(dir string) ([]fs.DirEntry, error) {
	s.listings++
	if s.listings > maxListings {
		s.opaque(nil, nil)
		return nil, errors.New("the globs reach too many folders")
	}
	return os.ReadDir(dir)
}

// followSubstitutions follows the commands inside a word, and reports whether it has any.
func (s *scope) followSubstitutions(word *syntax.Word) bool {
	found := false
	syntax.Walk(word, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ProcSubst: // even an empty one, which expand cannot take
			found = true
		case *syntax.Stmt:
			found = true
			inner := s.subshell()
			inner.outputHidden = true
			inner.statement(n, nil)
			return false
		}
		return true
	})
	return found
}

// fields expands words as a command's arguments, with splitting and globs.
func (s *scope) fields(words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		fields = append(fields, s.fieldsOfWord(word)...)
	}
	return fields
}

func (s *scope) fieldsOfWord(word *syntax.Word) []string {
	if s.followSubstitutions(word) {
		return []string{unknown}
	}

	fields, err := expand.Fields(s.expansion(), word)
	if err != nil {
		return []string{unknown}
	}
	return fields
}

// literal expands a word as a variable's value, without splitting or globs.
func (s *scope) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if s.followSubstitutions(word) {
		return unknown
	}

	text, err := expand.Literal(s.expansion(), word)
	if err != nil {
		return unknown
	}
	return text
}

func (s *scope) hereDocument(r *syntax.Redirect) *string {
	if r.Hdoc == nil {
		return new("")
	}

	delimiter := r.Word.Lit()
	isQuoted := delimiter == "" || strings.Contains(delimiter, `\`)
	if isQuoted { // then nothing in the text is expanded
		return new(r.Hdoc.Lit())
	}
	if s.followSubstitutions(r.Hdoc) {
		return nil
	}

	text, err := expand.Document(s.expansion(), r.Hdoc)
	if err != nil {
		return nil
	}
	return &text
}
