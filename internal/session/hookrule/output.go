package hookrule

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The patterns are compiled where they are used, since each hook would pay for them at start-up.
const (
	// escapePattern matches a terminal's colours and links.
	escapePattern = `\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`

	// failurePattern matches a line that compilers and test runners print only when they fail.
	failurePattern = `(?m)^(` +
		`\s*(--- )?FAIL\b|panic: |(vet: )?\S.*\.go:\d+:\d+: ` + // Go, and Jest
		`|.*\berror TS\d+: |\s*not ok \d|\s*✖ |npm (ERR!|error) ` + // TypeScript and Node.js
		`|Traceback \(|(FAILED|ERROR) |E   |\s*[\w.]*(Error|Exception)( \[\w+\])?: ` + // Python, and Node.js
		`|error(\[\w+\])?: |thread .* panicked ` + // Rust
		`|\S+:\d+(:\d+)?: (fatal )?error: |make(\[\d+\])?: \*\*\* )`

	// harmlessPattern matches a line that names a file with no complaint: a test that passed, or git's status.
	harmlessPattern = `^\s*(PASS(ED)?|ok|✓|✔)\s|\sPASSED\b|\.py [.sx]+\s*(\[ *\d+%\])?\s*$` +
		`|^([ MADR][MD]|[MADR] |\?\?) \S+\s*$|^\t(modified|new file|deleted): `
)

func withoutEscapes(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return regexp.MustCompile(escapePattern).ReplaceAllString(output, "")
}

// showsFailure tells a failure by its output. A pipe hides the exit status, and some harnesses never give it.
func showsFailure(output string) bool {
	const enough = 64 << 10 // tools complain first, or sum up last
	if len(output) > 2*enough {
		output = output[:enough] + "\n" + output[len(output)-enough:]
	}
	return regexp.MustCompile(failurePattern).MatchString(output)
}

// mention is a place in an output that may name a file.
type mention struct {
	path    string // of that file
	written string // the name that is there
	// goPackage is the package whose test has logged it, since Go then gives no folder.
	goPackage string
}

// mentionsOf finds, once each, the names in an output that end as one of some files' do. spellings gives each file's
// full names, by which one with spaces or brackets is known.
func mentionsOf(output string, spellings map[string][]string) []mention {
	byLastWord := map[string][]string{}
	for file := range spellings {
		word := lastWord(path.Base(file))
		byLastWord[word] = append(byLastWord[word], file)
	}
	harmless := regexp.MustCompile(harmlessPattern)

	var mentions []mention
	isListed := map[mention]bool{}
	goPackage := ""
	for _, line := range slices.Backward(strings.Split(output, "\n")) { // Go names a package after its tests' logs
		if rest, isSummary := strings.CutPrefix(line, "FAIL\t"); isSummary {
			goPackage, _, _ = strings.Cut(rest, "\t")
		}

		var fresh []mention
		for end, word := range wordsOf(line) {
			for _, file := range byLastWord[word[strings.LastIndexByte(word, '/')+1:]] {
				m := mention{path: file, written: writtenName(line[:end], word, spellings[file])}
				if strings.HasPrefix(line, "    ") && path.Ext(file) == ".go" && m.written == path.Base(file) {
					m.goPackage = goPackage
				}
				if !isListed[m] {
					fresh = append(fresh, m)
				}
			}
		}
		if len(fresh) == 0 || harmless.MatchString(line) {
			continue
		}
		for _, m := range fresh {
			if !isListed[m] {
				isListed[m] = true
				mentions = append(mentions, m)
			}
		}
	}
	return mentions
}

// writtenName returns the name in which a text ends: its last word, unless that is only a part of a known spelling.
func writtenName(text, word string, spellings []string) string {
	for _, name := range spellings {
		before, endsInIt := strings.CutSuffix(text, name)
		if !endsInIt || len(name) <= len(word) {
			continue
		}
		if slices.Contains([]string{"", "./", "//"}, lastWord(before)) { // the last is of file://
			return name
		}
	}
	return word
}

// wordsOf yields each run of a line that may be a file's name, with the offset of its end.
func wordsOf(line string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for word := range strings.FieldsFuncSeq(line, endsName) {
			start := offset + strings.Index(line[offset:], word)
			offset = start + len(word)
			word = strings.TrimRight(word, ".") // a sentence may end with it
			if word != "" && !yield(start+len(word), word) {
				return
			}
		}
	}
}

func lastWord(text string) string {
	upToIt := strings.TrimRightFunc(text, func(r rune) bool { return !endsName(r) })
	return text[len(upToIt):]
}

func endsName(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’“”()[]{}<>:;,=|", r)
}

// inGoPackage returns those of some files whose folder ends most as a package's import path does. If none does, that is
// the module's root, which has the shortest path.
func inGoPackage(files []string, goPackage string) []string {
	var best []string
	var bestRank []int
	for _, file := range files {
		folders := strings.Split(path.Dir(file), "/")
		shared := 0
		for shared < len(folders) {
			tail := strings.Join(folders[len(folders)-shared-1:], "/")
			if !hasTail(goPackage, tail) {
				break
			}
			shared++
		}

		rank := []int{shared, -strings.Count(file, "/")}
		switch slices.Compare(rank, bestRank) {
		case 1:
			best, bestRank = []string{file}, rank
		case 0:
			best = append(best, file)
		}
	}
	return best
}

// hasTail reports whether a path's last parts are these.
func hasTail(name, tail string) bool { return name == tail || strings.HasSuffix(name, "/"+tail) }
