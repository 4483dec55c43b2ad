package shell

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
)

// view is the lines that a command shows of some files or, without any, of its input.
type view struct {
	from, to int // as in an Effect
	files    []string
}

// viewOf recognises a command that only shows lines.
func viewOf(words []string) (view, bool) {
	if len(words) == 0 {
		return view{}, false
	}

	name := filepath.Base(words[0])
	args := words[1:]
	switch name {
	case "cat", "nl", "bat", "less", "more":
		return view{from: 1, files: parseArguments(args).operands}, true
	case "head", "tail":
		return viewOfHeadOrTail(name, args)
	case "sed":
		return viewOfSed(args)
	default:
		return view{}, false
	}
}

func viewOfHeadOrTail(name string, args []string) (view, bool) {
	a := parseArguments(args, "n", "lines", "c", "bytes")
	if a.has("c", "bytes") {
		return view{}, false
	}

	count := "10"
	if len(args) > 0 && strings.Trim(args[0], "0123456789") == "-" { // as in head -5
		count = args[0][1:]
	}
	count = cmp.Or(a.options["n"], a.options["lines"], count)
	n, err := strconv.Atoi(count)
	if err != nil || n <= 0 {
		return view{}, false
	}

	switch {
	case name == "head":
		return view{from: 1, to: n, files: a.operands}, true
	case strings.HasPrefix(count, "+"):
		return view{from: n, files: a.operands}, true
	default:
		return view{from: -n, files: a.operands}, true
	}
}

// viewOfSed recognises sed -n with a script such as 5p, 5,9p or 5,$p.
func viewOfSed(args []string) (view, bool) {
	a := parseArguments(args)
	if !a.has("n") || a.mayHave("i", "in-place") || len(a.operands) == 0 {
		return view{}, false
	}
	address, prints := strings.CutSuffix(a.operands[0], "p")
	if !prints {
		return view{}, false
	}

	first, last, isRange := strings.Cut(address, ",")
	if !isRange {
		last = first
	}
	from, err := strconv.Atoi(first)
	if err != nil {
		return view{}, false
	}
	to, err := strconv.Atoi(strings.Replace(last, "$", "0", 1))
	if err != nil {
		return view{}, false
	}
	return view{from: from, to: to, files: a.operands[1:]}, true
}
