package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func (s *scope) tee(args []string, stdin *string) {
	a := parseArguments(args)
	e := Effect{Op: Replace, Text: stdin}
	if a.has("a", "append") {
		e.Op = Edit
	}
	s.addEach(a.operands, e)
}

func (s *scope) chmod(args []string) {
	operands := parseArguments(args).operands
	if len(operands) == 0 {
		return
	}

	files := operands[1:] // after the mode
	s.addEach(files, Effect{Op: Edit, Text: new("")})
}

func (s *scope) dd(args []string) {
	for _, word := range args {
		if path, isOutput := strings.CutPrefix(word, "of="); isOutput {
			s.add(path, Effect{Op: Replace})
		}
	}
}

// copyOrMove follows cp, mv, install and ln.
func (s *scope) copyOrMove(name string, a arguments) {
	sources := a.operands
	target := cmp.Or(a.options["t"], a.options["target-directory"])
	if target == "" && len(sources) > 1 {
		last := len(sources) - 1
		target = sources[last]
		sources = sources[:last]
	}

	info, err := os.Stat(s.absolute(target))
	isFolder := err == nil && info.IsDir() && !a.has("T", "no-target-directory")
	intoFolder := isFolder || strings.HasSuffix(target, "/")

	for _, source := range sources {
		destination := target
		if intoFolder {
			destination = pathInFolder(target, source)
		}
		if name == "mv" {
			s.add(source, Effect{Op: MoveAway, Target: s.absolute(destination)})
		}
		if a.has("n", "no-clobber") && s.exists(destination) {
			continue
		}

		e := Effect{Op: Replace}
		if name != "ln" { // a link does not hold its source's bytes
			e.Source = s.absolute(source)
		}
		s.add(destination, e)
	}
}

func pathInFolder(folder, source string) string {
	if source == unknown {
		return unknown
	}
	return filepath.Join(folder, filepath.Base(source))
}

func (s *scope) exists(path string) bool {
	_, err := os.Lstat(s.absolute(path))
	return err == nil
}

// streamEditor follows sed and perl, which edit their files if they are given -i.
func (s *scope) streamEditor(name string, words []string, stdin *string) {
	a := parseArguments(words[1:], "e", "f", "expression", "file")
	files := slices.DeleteFunc(a.operands, isEmpty) // as in BSD's sed -i ''
	scriptIsOperand := !a.has("e", "f", "expression", "file")
	if scriptIsOperand && len(files) > 0 {
		files = files[1:]
	}

	if a.mayHave("i", "in-place") {
		s.addEach(files, Effect{Op: Edit})
		return
	}
	if name == "perl" {
		s.opaque(words, stdin)
		return
	}

	// Sed only reads its files, but its script may write others.
	isFile := func(word string) bool { return slices.Contains(files, word) }
	withoutFiles := slices.DeleteFunc(slices.Clone(words), isFile)
	scriptMayWrite := len(withoutFiles) > 0 && slices.ContainsFunc(withoutFiles[1:], sedMayWrite)
	if scriptMayWrite || a.mayHave("f", "file") {
		s.opaque(withoutFiles, nil)
	}
}

// sedMayWrite looks for sed's commands that write a file or run a program. It errs towards finding one.
func sedMayWrite(word string) bool {
	isShortOption := len(word) < 3 && strings.HasPrefix(word, "-")
	if isShortOption {
		return false
	}
	return word == unknown || regexp.MustCompile(`(^|[^A-Za-z])[gpiImM]*[wWe]`).MatchString(word)
}

// patch takes its text from a word or from its input.
func (s *scope) patch(a arguments, stdin *string) {
	text := stdin
	if len(a.operands) > 0 {
		text = ifKnown(a.operands[0])
	}

	if text == nil {
		s.opaque(nil, nil)
		return
	}
	s.add(".", Effect{Op: Patch, Text: text})
}
