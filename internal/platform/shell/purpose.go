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
	formatters = " fmt format --fix --fix-only gofmt gofumpt goimports golines rustfmt prettier black isort autopep8 yapf " +
		"clang-format shfmt dprint pre-commit lint:fix "
	testers  = " test tests check lint vet pytest unittest tox jest vitest mocha rspec mypy eslint golangci-lint "
	builders = " make just go cargo npm npx pnpm yarn bun uv pip poetry bundle composer mvn gradle gradlew dotnet " +
		"cmake ninja tsc vite webpack cc gcc g++ clang javac rustc compileall "
	ghWrites = " checkout co clone download merge sync develop "
)

func (p Program) purpose() Purpose {
	if len(p.Words) == 0 {
		return Anything
	}
	names := func(list string, words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return strings.Contains(list, " "+filepath.Base(word)+" ")
		})
	}
	program := p.Words[:1]
	if len(p.Words) > 2 && p.Words[1] == "-m" { // as in python -m pytest
		program = p.Words[2:3]
	}
	switch {
	case names(formatters, p.Words):
		return Format
	case names(testers, program), p.runsTestScript(), names(builders, program) && names(testers, p.Words), p.onlyTalks():
		return Test
	case names(builders, program):
		return Build
	}
	return Anything
}

// onlyTalks recognises a program that waits for another machine, or only checks.
func (p Program) onlyTalks() bool {
	name, rest := filepath.Base(p.Words[0]), p.Words[1:]
	switch {
	case len(rest) == 0:
		return false
	case name == "curl":
		return !split(rest).mayHave("o", "O", "D", "c", "K", "output", "remote-name", "config")
	case name == "gh":
		return !slices.ContainsFunc(rest, func(word string) bool { return strings.Contains(ghWrites, " "+word+" ") })
	}
	return name == "git" && rest[0] == "push" || slices.Contains(rest, "--noEmit")
}

// runsTestScript recognises a script such as ./run_tests.sh.
func (p Program) runsTestScript() bool {
	script := filepath.Base(p.script())
	parts := strings.FieldsFunc(script, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(parts, "test") || slices.Contains(parts, "tests")
}

// Purpose is that of the line's programs. One that may do anything makes it Anything.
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

// Mentions returns the absolute paths that the line's programs may mean by their words, and by the code in them.
// It leaves out what builds and tests name, since they read those.
func (p Plan) Mentions() (paths []string) {
	const most, longest = 1000, 1000
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`()[]{}<>,;:=|&", r) }
	isQuote := func(r rune) bool { return r == '\'' || r == '"' }
	met := map[string]bool{}
	for _, program := range p.Programs {
		if purpose := program.purpose(); purpose == Build || purpose == Test || program.Dir == "" {
			continue
		}
		for _, text := range append(slices.Clone(program.arguments()), program.Input) {
			words := slices.Concat([]string{text}, strings.FieldsFunc(text, isQuote), strings.FieldsFunc(text, isSeparator))
			for _, word := range words {
				if word == "" || len(word) > longest || strings.ContainsAny(word, "\x00\n") || len(paths) == most {
					continue
				}
				if !filepath.IsAbs(word) {
					word = filepath.Join(program.Dir, word)
				}
				if word = filepath.Clean(word); !met[word] {
					met[word] = true
					paths = append(paths, word)
				}
			}
		}
	}
	return paths
}

// Scripts returns the absolute paths of the files that the line runs, as programs or through an interpreter.
func (p Plan) Scripts() (paths []string) {
	for _, program := range p.Programs {
		if len(program.Words) == 0 || program.Dir == "" {
			continue
		}
		script := program.script()
		switch {
		case script == program.Words[0] && !isOwnScript(script):
		case filepath.IsAbs(script):
			paths = append(paths, script)
		default:
			paths = append(paths, filepath.Join(program.Dir, script))
		}
	}
	return paths
}

// script returns the word that names the program, or the script that an interpreter is given.
func (p Program) script() string { return p.Words[len(p.Words)-len(p.arguments())-1] }

// arguments leaves out the program, and the script that an interpreter is given: running a file does not write it.
func (p Program) arguments() []string {
	const interpreters = " python python3 node ruby perl php sh bash zsh deno tsx source . "
	switch {
	case len(p.Words) == 0:
		return nil
	case len(p.Words) > 1 && strings.Contains(interpreters, " "+filepath.Base(p.Words[0])+" ") && !strings.HasPrefix(p.Words[1], "-"):
		return p.Words[2:]
	}
	return p.Words[1:]
}
