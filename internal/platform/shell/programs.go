package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// harmless programs write no file of the worktree, apart from their output. Belay records its own writes.
const harmless = " : [ basename belay cmp cut date df diff dirname du egrep exit false fd file find grep head id jq less " +
	"ls md5sum more nl od printenv ps pwd readlink realpath rg rmdir seq set sha256sum sleep sort stat tail test tr " +
	"tree true type uname wc which whoami "

// isHarmless reports whether a command certainly writes nothing but its output.
func isHarmless(name string, rest []string) bool {
	a := split(rest)
	switch name {
	case "find":
		return !slices.ContainsFunc(rest, func(word string) bool {
			return word == unknown || word == "-delete" || hasAnyPrefix(word, "-exec", "-ok", "-fprint", "-fls")
		})
	case "fd":
		return !a.has("x", "X", "exec", "exec-batch")
	case "rg":
		return !a.has("pre")
	case "sort", "tree":
		return !a.mayHave("o", "output", "compress-program")
	}
	return strings.Contains(harmless, " "+name+" ")
}

func hasAnyPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// isOwnScript reports whether a program is named by a path outside the system's folders, so that its name says nothing.
func isOwnScript(program string) bool {
	isInstalled := filepath.IsAbs(program) && filepath.Base(filepath.Dir(program)) == "bin"
	return strings.Contains(program, "/") && !isInstalled
}

// arguments are a program's words, taken apart.
type arguments struct {
	options  map[string]string // by letter or long name, without dashes
	operands []string
	dashes   int // how many operands come before --; -1 without one
}

// split reads options. valued names those that take a value.
func split(words []string, valued ...string) arguments {
	a := arguments{options: map[string]string{}, dashes: -1}
	for i := 0; i < len(words); i++ {
		word, next := words[i], func() string {
			if i++; i < len(words) {
				return words[i]
			}
			return ""
		}
		switch {
		case a.dashes >= 0 || len(word) < 2 || word[0] != '-':
			a.operands = append(a.operands, word)
		case word == "--":
			a.dashes = len(a.operands)
		case word[1] == '-':
			name, value, given := strings.Cut(word[2:], "=")
			if !given && slices.Contains(valued, name) {
				value = next()
			}
			a.options[name] = value
		default:
			for j := 1; j < len(word); j++ {
				letter := word[j : j+1]
				if a.options[letter] = word[j+1:]; slices.Contains(valued, letter) {
					if j+1 == len(word) {
						a.options[letter] = next()
					}
					break
				}
			}
		}
	}
	return a
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, given := a.options[name]; return given })
}

// mayHave is has for options that write. It counts the start of a long name too, as getopt does.
func (a arguments) mayHave(names ...string) bool {
	for given := range a.options {
		isStart := func(name string) bool { return len(given) > 1 && strings.HasPrefix(name, given) }
		if slices.Contains(names, given) || slices.ContainsFunc(names, isStart) {
			return true
		}
	}
	return false
}

func (s *scope) each(paths []string, e Effect) {
	for _, path := range paths {
		s.add(path, e)
	}
}

// program follows one simple command, and returns its output if that is known text.
func (s *scope) program(words []string, stdin *string) (stdout *string) {
	name, rest := filepath.Base(words[0]), words[1:]
	if isOwnScript(words[0]) && name != "belay" {
		s.opaque(words, stdin)
		return nil
	}
	if shown, files, ok := viewer(words); ok {
		if s.each(files, shown); name == "cat" && len(rest) == 0 {
			return stdin
		}
		return nil
	}
	switch a := split(rest); name {
	case "cd", "pushd":
		dir := s.absolute(cmp.Or(append(a.operands, s.vars["HOME"])...))
		if _, err := os.Stat(dir); slices.Contains(a.operands, "-") {
			s.dir = ""
		} else if err == nil || dir == "" || s.made || s.Opaque() { // or else it fails
			s.dir = dir
		}
	case "mkdir":
		s.made = true
	case "popd":
		s.dir = ""
	case "echo", "printf":
		return printed(name, rest)
	case "wait":
		s.Background = false
	case "env", "command", "exec", "sudo", "nohup", "setsid", "time", "timeout", "nice":
		s.Background = s.Background || name == "setsid"
		if name == "env" && len(rest) > 0 && hasAnyPrefix(rest[0], "-S", "-C", "--split-string", "--chdir") {
			s.opaque(words, stdin)
		} else if i := slices.IndexFunc(rest, isProgram); i >= 0 && (name != "command" || rest[0] != "-v") {
			return s.program(rest[i:], stdin)
		}
	case "sh", "bash", "zsh", "dash":
		a = split(rest, "o", "O")
		if script := stdin; a.has("c") && len(a.operands) > 0 && known(a.operands[0]) != nil {
			s.sub().script(a.operands[0])
		} else if script != nil && len(a.operands) == 0 {
			s.sub().script(*script)
		} else {
			s.opaque(words, stdin)
		}
	case "tee":
		if a.has("a", "append") {
			s.each(a.operands, Effect{Op: Edit, Text: stdin})
		} else {
			s.each(a.operands, Effect{Op: Replace, Text: stdin})
		}
		return stdin
	case "rm", "unlink":
		s.each(a.operands, Effect{Op: Delete})
	case "touch":
		s.each(split(rest, "d", "t", "r", "date").operands, Effect{Op: Edit, Text: new("")})
	case "chmod":
		s.each(a.operands[min(len(a.operands), 1):], Effect{Op: Edit, Text: new("")})
	case "truncate":
		s.each(split(rest, "s", "r", "size").operands, Effect{Op: Replace})
	case "dd":
		for _, word := range rest {
			if path, ok := strings.CutPrefix(word, "of="); ok {
				s.add(path, Effect{Op: Replace})
			}
		}
	case "cp", "mv", "install", "ln":
		s.transfer(name, split(rest, "t", "target-directory", "m", "mode"))
	case "sed", "perl":
		s.inPlace(words, stdin)
	case "apply_patch":
		s.patch(a, stdin)
	case "git":
		s.sub().git(rest, stdin)
	default:
		if !isHarmless(name, rest) {
			s.opaque(words, stdin)
		}
	}
	return nil
}

// isProgram tells the command that a wrapper runs from the wrapper's own words.
func isProgram(word string) bool {
	return word != "" && !strings.ContainsRune("-0123456789", rune(word[0])) && !strings.Contains(word, "=")
}

func printed(name string, words []string) *string {
	switch {
	case name == "printf" && len(words) > 0 && known(strings.Join(words, "")) != nil:
		if text, used, err := expand.Format(nil, words[0], words[1:]); err == nil && used == len(words)-1 {
			return &text
		}
	case name == "echo" && (len(words) == 0 || !strings.HasPrefix(words[0], "-")):
		return known(strings.Join(words, " ") + "\n")
	}
	return nil
}

// viewer recognises a command that shows lines of files, or else of its input.
func viewer(words []string) (shown Effect, files []string, ok bool) {
	if len(words) == 0 {
		return shown, nil, false
	}
	shown = Effect{Op: Read, From: 1}
	switch name := filepath.Base(words[0]); name {
	case "cat", "nl", "bat", "less", "more":
		return shown, split(words[1:]).operands, true
	case "head", "tail":
		a, count := split(words[1:], "n", "lines", "c", "bytes"), "10"
		if len(words) > 1 && strings.Trim(words[1], "0123456789") == "-" {
			count = words[1][1:]
		}
		count = cmp.Or(a.options["n"], a.options["lines"], count)
		n, err := strconv.Atoi(count)
		switch {
		case name == "head":
			shown.To = n
		case strings.HasPrefix(count, "+"):
			shown.From = n
		default:
			shown.From = -n
		}
		return shown, a.operands, err == nil && n > 0 && !a.has("c", "bytes")
	case "sed":
		a := split(words[1:])
		if !a.has("n") || a.mayHave("i", "in-place") || len(a.operands) == 0 || !strings.HasSuffix(a.operands[0], "p") {
			return shown, nil, false
		}
		from, to, isRange := strings.Cut(strings.TrimSuffix(a.operands[0], "p"), ",")
		if !isRange {
			to = from
		}
		var fromErr, toErr error
		shown.From, fromErr = strconv.Atoi(from)
		shown.To, toErr = strconv.Atoi(strings.Replace(to, "$", "0", 1))
		return shown, a.operands[1:], fromErr == nil && toErr == nil
	}
	return shown, nil, false
}

func (s *scope) transfer(name string, a arguments) {
	sources, target := a.operands, cmp.Or(a.options["t"], a.options["target-directory"])
	if target == "" && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	info, err := os.Stat(s.absolute(target))
	into := err == nil && info.IsDir() && !a.has("T", "no-target-directory") || strings.HasSuffix(target, "/")
	for _, source := range sources {
		e, path := Effect{Op: Replace, Source: s.absolute(source)}, target
		if into && source == unknown {
			path = unknown
		} else if into {
			path = filepath.Join(target, filepath.Base(source))
		}
		if name == "ln" {
			e.Source = ""
		}
		if name == "mv" {
			s.add(source, Effect{Op: MoveAway, Target: s.absolute(path)})
		}
		if _, err := os.Lstat(s.absolute(path)); err != nil || !a.has("n", "no-clobber") {
			s.add(path, e)
		}
	}
}

func (s *scope) inPlace(words []string, stdin *string) {
	a := split(words[1:], "e", "f", "expression", "file")
	files := slices.DeleteFunc(a.operands, func(word string) bool { return word == "" }) // BSD's sed -i ''
	if !a.has("e", "f", "expression", "file") && len(files) > 0 {
		files = files[1:]
	}
	if a.mayHave("i", "in-place") {
		s.each(files, Effect{Op: Edit})
		return
	}
	script := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(files, word) })
	if filepath.Base(words[0]) == "perl" {
		s.opaque(words, stdin)
	} else if a.mayHave("f", "file") || slices.ContainsFunc(script[min(1, len(script)):], sedMayWrite) {
		s.opaque(script, nil)
	}
}

// sedMayWrite looks for sed's commands that write a file or run a program. It errs towards finding one.
func sedMayWrite(word string) bool {
	if len(word) < 3 && strings.HasPrefix(word, "-") {
		return false
	}
	return word == unknown || regexp.MustCompile(`(^|[^A-Za-z])[gpiImM]*[wWe]`).MatchString(word)
}

// patch takes its text from a word or from its input.
func (s *scope) patch(a arguments, stdin *string) {
	if len(a.operands) > 0 {
		stdin = known(a.operands[0])
	}
	if stdin == nil {
		s.opaque(nil, nil)
	} else {
		s.add(".", Effect{Op: Patch, Text: stdin})
	}
}
