package shell

import (
	"slices"
	"strings"
)

// wordList is a constant set of words, each with a space on both sides. Unlike a map, it costs nothing at start-up.
type wordList string

func (l wordList) has(word string) bool { return strings.Contains(string(l), " "+word+" ") }

func hasAnyPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// arguments are a program's words, taken apart as getopt would.
type arguments struct {
	options      map[string]string // by letter or long name, without dashes
	operands     []string
	hasDashes    bool // "--" ended the options
	beforeDashes int  // how many operands came before that
}

// parseArguments reads the words after a program's name. valued names the options that take a value.
func parseArguments(words []string, valued ...string) arguments {
	a := arguments{options: map[string]string{}}
	for i := 0; i < len(words); i++ {
		awaiting := a.read(words[i], valued)
		if awaiting != "" && i+1 < len(words) {
			i++
			a.options[awaiting] = words[i]
		}
	}
	return a
}

// read takes in one word. It returns the name of the option whose value is the next word, if there is one.
func (a *arguments) read(word string, valued []string) string {
	isOption := !a.hasDashes && len(word) > 1 && word[0] == '-'
	switch {
	case !isOption:
		a.operands = append(a.operands, word)
		return ""
	case word == "--":
		a.hasDashes = true
		a.beforeDashes = len(a.operands)
		return ""
	case strings.HasPrefix(word, "--"):
		return a.readLongOption(word[len("--"):], valued)
	default:
		return a.readLetters(word[len("-"):], valued)
	}
}

func (a *arguments) readLongOption(option string, valued []string) string {
	name, value, hasValue := strings.Cut(option, "=")
	a.options[name] = value
	if !hasValue && slices.Contains(valued, name) {
		return name
	}
	return ""
}

// readLetters reads options such as -rf. After one that takes a value, the rest of the word is that value.
func (a *arguments) readLetters(letters string, valued []string) string {
	for i := range len(letters) {
		letter := letters[i : i+1]
		rest := letters[i+1:]
		a.options[letter] = rest
		if !slices.Contains(valued, letter) {
			continue
		}

		if rest == "" {
			return letter
		}
		return ""
	}
	return ""
}

// has reports whether any of some options was given.
func (a arguments) has(names ...string) bool {
	for _, name := range names {
		if _, given := a.options[name]; given {
			return true
		}
	}
	return false
}

// mayHave is has for options that write. It counts the start of a long name too, as getopt does.
func (a arguments) mayHave(names ...string) bool {
	for given := range a.options {
		for _, name := range names {
			isAbbreviation := len(given) > 1 && strings.HasPrefix(name, given)
			if given == name || isAbbreviation {
				return true
			}
		}
	}
	return false
}
