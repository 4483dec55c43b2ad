package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Purpose is what a command line is for, as far as the names in it tell.
type Purpose int

// The purposes.
const (
	Anything Purpose = iota
	Build            // it makes files from others, so it reads the files that it names
	Test             // a build, or a wait, that has no reason to edit sources
	Format           // it rewrites lines, and keeps what they say
)

const (
	formatters wordList = " fmt format --fix --fix-only gofmt gofumpt goimports golines rustfmt prettier black isort " +
		"autopep8 yapf clang-format shfmt dprint pre-commit lint:fix "
	testers wordList = " test tests check lint vet pytest unittest tox jest vitest mocha rspec mypy eslint " +
		"golangci-lint "
	builders wordList = " make just go cargo npm npx pnpm yarn bun uv pip poetry bundle composer mvn gradle gradlew " +
		"dotnet cmake ninja tsc vite webpack cc gcc g++ clang javac rustc compileall "

	// ghWrites are the words with which GitHub's gh changes local files.
	ghWrites wordList = " checkout co clone download merge sync develop "
)

// Purpose is that of the line's program which may do the most to sources.
func (p Plan) Purpose() Purpose {
	var purposes []Purpose
	for _, program := range p.Programs {
		purposes = append(purposes, program.purpose())
	}

	for _, purpose := range []Purpose{Anything, Format, Build, Test} {
		if slices.Contains(purposes, purpose) {
			return purpose
		}
	}
	return Anything
}

func (p Program) purpose() Purpose {
	if len(p.Words) == 0 {
		return Anything
	}

	name := p.name()
	switch {
	case p.hasWordOf(formatters):
		return Format
	case testers.has(name), p.runsTestScript(), p.leavesFilesAlone():
		return Test
	case builders.has(name) && p.hasWordOf(testers): // as in make test
		return Test
	case builders.has(name):
		return Build
	default:
		return Anything
	}
}

// name returns the program's name or, as in python -m pytest, that of the module which it runs.
func (p Program) name() string {
	if len(p.Words) > 2 && p.Words[1] == "-m" {
		return filepath.Base(p.Words[2])
	}
	return filepath.Base(p.Words[0])
}

func (p Program) hasWordOf(list wordList) bool {
	return slices.ContainsFunc(p.Words, func(word string) bool { return list.has(filepath.Base(word)) })
}

// leavesFilesAlone recognises a program that waits for another machine, or only checks.
func (p Program) leavesFilesAlone() bool {
	name := filepath.Base(p.Words[0])
	args := p.Words[1:]
	switch {
	case len(args) == 0:
		return false
	case name == "curl":
		return !parseArguments(args).mayHave("o", "O", "D", "c", "K", "output", "remote-name", "config")
	case name == "gh":
		return !slices.ContainsFunc(args, ghWrites.has)
	case name == "git" && args[0] == "push":
		return true
	default:
		return slices.Contains(args, "--noEmit") // TypeScript's compiler
	}
}

// runsTestScript recognises a script such as ./run_tests.sh.
func (p Program) runsTestScript() bool {
	script := filepath.Base(p.Words[p.scriptIndex()])
	parts := strings.FieldsFunc(script, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(parts, "test") || slices.Contains(parts, "tests")
}
