package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	maxMentions      = 1000
	maxMentionLength = 1000
)

const interpreters wordList = " python python3 node ruby perl php sh bash zsh deno tsx source . "

// Mentions returns the absolute paths that the line's programs may mean by their words, and by the code in them.
// It leaves out what builds and tests name, since they read those.
func (p Plan) Mentions() []string {
	var paths []string
	seen := map[string]bool{}
	for _, program := range p.Programs {
		purpose := program.purpose()
		if purpose == Build || purpose == Test || program.Dir == "" {
			continue
		}

		for _, word := range program.wordsThatMayBePaths() {
			if len(paths) == maxMentions {
				return paths
			}
			path := filepath.Clean(program.fromDir(word))
			if !seen[path] {
				seen[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// wordsThatMayBePaths takes each argument and the input whole, by their quoted parts, and word by word.
func (p Program) wordsThatMayBePaths() []string {
	var words []string
	for _, text := range slices.Concat(p.arguments(), []string{p.Input}) {
		words = append(words, text)
		words = append(words, strings.FieldsFunc(text, isQuote)...)
		words = append(words, strings.FieldsFunc(text, isSeparator)...)
	}
	return slices.DeleteFunc(words, cannotBePath)
}

func isQuote(r rune) bool { return r == '\'' || r == '"' }

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("'\"`()[]{}<>,;:=|&", r)
}

func cannotBePath(word string) bool {
	return word == "" || len(word) > maxMentionLength || strings.ContainsAny(word, unknown+"\n")
}

// Scripts returns the absolute paths of the files that the line runs, as programs or through an interpreter.
func (p Plan) Scripts() []string {
	var paths []string
	for _, program := range p.Programs {
		if len(program.Words) == 0 || program.Dir == "" {
			continue
		}

		script := program.Words[program.scriptIndex()]
		isInstalled := script == program.Words[0] && !isOwnScript(script)
		if !isInstalled {
			paths = append(paths, program.fromDir(script))
		}
	}
	return paths
}

// fromDir makes a path absolute, from the folder in which the program runs.
func (p Program) fromDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// scriptIndex says which word names what runs: the program, or the script that an interpreter is given.
func (p Program) scriptIndex() int {
	isInterpreter := interpreters.has(filepath.Base(p.Words[0]))
	if isInterpreter && len(p.Words) > 1 && !strings.HasPrefix(p.Words[1], "-") {
		return 1
	}
	return 0
}

// arguments leaves out the program, and the script that an interpreter is given: running a file does not write it.
func (p Program) arguments() []string {
	if len(p.Words) == 0 {
		return nil
	}
	return p.Words[p.scriptIndex()+1:]
}
