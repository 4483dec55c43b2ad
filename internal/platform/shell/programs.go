package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// program follows one simple command, and returns its output.
func (s *scope) program(words []string, stdin *string) *string {
	name := filepath.Base(words[0])
	args := words[1:]
	if isOwnScript(words[0]) && name != "belay" {
		s.opaque(words, stdin)
		return nil
	}
	if name == "cat" && len(args) == 0 {
		return stdin
	}
	if v, isView := viewOf(words); isView {
		s.addEach(v.files, Effect{Op: Read, From: v.from, To: v.to})
		return nil
	}

	switch name {
	case "echo":
		return echoOutput(args)
	case "printf":
		return printfOutput(args)
	case "tee":
		s.tee(args, stdin)
		return stdin
	case "env", "command", "exec", "sudo", "nohup", "setsid", "time", "timeout", "nice":
		return s.wrapper(name, words, stdin)
	}
	s.programWithUnknownOutput(name, words, stdin)
	return nil
}

func (s *scope) programWithUnknownOutput(name string, words []string, stdin *string) {
	args := words[1:]
	switch name {
	case "cd", "pushd":
		s.changeDir(args)
	case "popd":
		s.dir = ""
	case "mkdir":
		s.madeFolder = true
	case "wait":
		s.Background = false
	case "sh", "bash", "zsh", "dash":
		s.nestedShell(words, stdin)
	case "rm", "unlink":
		s.addEach(parseArguments(args).operands, Effect{Op: Delete})
	case "touch":
		s.addEach(parseArguments(args, "d", "t", "r", "date").operands, Effect{Op: Edit, Text: new("")})
	case "chmod":
		s.chmod(args)
	case "truncate":
		s.addEach(parseArguments(args, "s", "r", "size").operands, Effect{Op: Replace})
	case "dd":
		s.dd(args)
	case "cp", "mv", "install", "ln":
		s.copyOrMove(name, parseArguments(args, "t", "target-directory", "m", "mode"))
	case "sed", "perl":
		s.streamEditor(name, words, stdin)
	case "apply_patch":
		s.patch(parseArguments(args), stdin)
	case "git":
		s.subshell().git(args, stdin)
	default:
		if !isHarmless(name, args) {
			s.opaque(words, stdin)
		}
	}
}

// isOwnScript reports whether a program is named by a path outside the system's folders, so that its name says
// nothing.
func isOwnScript(program string) bool {
	isInstalled := filepath.IsAbs(program) && filepath.Base(filepath.Dir(program)) == "bin"
	return strings.Contains(program, "/") && !isInstalled
}

// harmless programs write no file of the worktree, apart from their output. Belay records its own writes.
const harmless wordList = " : [ basename belay cmp cut date df diff dirname du egrep exit false fd file find grep " +
	"head id jq less ls md5sum more nl od printenv ps pwd readlink realpath rg rmdir seq set sha256sum sleep sort " +
	"stat tail test tr tree true type uname wc which whoami "

// isHarmless reports whether a command certainly writes nothing but its output.
func isHarmless(name string, args []string) bool {
	switch name {
	case "find":
		return !slices.ContainsFunc(args, findMayWrite)
	case "fd":
		return !parseArguments(args).has("x", "X", "exec", "exec-batch")
	case "rg":
		return !parseArguments(args).has("pre")
	case "sort", "tree":
		return !parseArguments(args).mayHave("o", "output", "compress-program")
	default:
		return harmless.has(name)
	}
}

func findMayWrite(word string) bool {
	return word == unknown || word == "-delete" || hasAnyPrefix(word, "-exec", "-ok", "-fprint", "-fls")
}

func (s *scope) changeDir(args []string) {
	operands := parseArguments(args).operands
	if slices.Contains(operands, "-") { // the folder before this one
		s.dir = ""
		return
	}

	dir := s.absolute(cmp.Or(cmp.Or(operands...), s.vars["HOME"]))
	_, err := os.Stat(dir)
	mayExist := err == nil || dir == "" || s.madeFolder || s.Opaque()
	if mayExist { // or else cd fails, and the shell stays where it is
		s.dir = dir
	}
}

// wrapper follows a program that runs another, such as env or sudo.
func (s *scope) wrapper(name string, words []string, stdin *string) *string {
	if name == "setsid" {
		s.Background = true
	}

	args := words[1:]
	if len(args) == 0 {
		return nil
	}
	if name == "env" && hasAnyPrefix(args[0], "-S", "-C", "--split-string", "--chdir") {
		s.opaque(words, stdin)
		return nil
	}
	if name == "command" && args[0] == "-v" { // it only looks the program up
		return nil
	}

	start := slices.IndexFunc(args, isWrappedProgram)
	if start < 0 {
		return nil
	}
	return s.program(args[start:], stdin)
}

// isWrappedProgram tells the command that a wrapper runs from the wrapper's own options, numbers and variables.
func isWrappedProgram(word string) bool {
	if word == "" {
		return false
	}
	isOptionOrNumber := strings.ContainsRune("-0123456789", rune(word[0]))
	return !isOptionOrNumber && !strings.Contains(word, "=")
}

func (s *scope) nestedShell(words []string, stdin *string) {
	a := parseArguments(words[1:], "o", "O")
	switch {
	case a.has("c") && len(a.operands) > 0 && isKnown(a.operands[0]):
		s.subshell().script(a.operands[0])
	case stdin != nil && len(a.operands) == 0:
		s.subshell().script(*stdin)
	default:
		s.opaque(words, stdin)
	}
}

func echoOutput(args []string) *string {
	if len(args) > 0 && strings.HasPrefix(args[0], "-") { // an option changes what it prints
		return nil
	}
	return ifKnown(strings.Join(args, " ") + "\n")
}

func printfOutput(args []string) *string {
	if len(args) == 0 || !isKnown(strings.Join(args, "")) {
		return nil
	}

	values := args[1:]
	text, used, err := expand.Format(nil, args[0], values)
	if err != nil || used != len(values) { // with values left, printf repeats its format
		return nil
	}
	return &text
}
