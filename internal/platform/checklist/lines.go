package checklist

import (
	"strings"
	"unicode"
)

const tabWidth = 4

type lineKind int

const (
	prose lineKind = iota
	blank
	code // in a fence, or one of its ends
	heading
	item
)

// line is one line of a plan.
type line struct {
	kind   lineKind
	number int
	indent int    // in columns; for code, that of its fence
	raw    string // as it was written
	text   string // of a heading or an item, without its marks
	level  int    // of a heading

	hasBox, isTicked, isNumbered bool
}

// scan says what each line is. It leaves out front matter and comments, and returns the line of a fence or a comment
// that never ends, or 0.
func scan(source string) (lines []line, unclosed int) {
	var fence, comment line
	all := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	for i := frontMatterLength(all); i < len(all); i++ {
		l := line{number: i + 1, raw: all[i], indent: indentOf(all[i])}
		content := strings.TrimSpace(l.raw)

		switch {
		case fence.number > 0:
			l.kind = code
			l.indent = fence.indent
			if strings.HasPrefix(content, fence.text) && strings.Trim(content, fence.text[:1]) == "" {
				fence = line{}
			}
		case comment.number > 0 || strings.HasPrefix(content, "<!--"):
			if comment.number == 0 {
				comment = l
			}
			if strings.Contains(content, "-->") {
				comment = line{}
			}
			continue
		case fenceOf(content) != "":
			l.kind = code
			fence = line{number: l.number, indent: l.indent, text: fenceOf(content)}
		case underlines(lines, content):
			last := &lines[len(lines)-1]
			last.kind = heading
			last.text = strings.TrimSpace(last.raw)
			last.level = strings.IndexByte("=-", content[0]) + 1
			continue
		default:
			l.classify(content)
		}
		lines = append(lines, l)
	}
	return lines, max(fence.number, comment.number)
}

// frontMatterLength counts the lines of a block like "---", "key: value", "---" at the top.
func frontMatterLength(all []string) int {
	if len(all) < 3 || strings.TrimSpace(all[0]) != "---" {
		return 0
	}
	key, _, hasColon := strings.Cut(all[1], ":")
	if !hasColon || strings.Contains(key, " ") {
		return 0
	}

	for i := 2; i < len(all); i++ {
		if strings.TrimSpace(all[i]) == "---" {
			return i + 1
		}
	}
	return 0
}

func indentOf(raw string) int {
	columns := 0
	for _, r := range raw {
		switch {
		case r == '\t':
			columns += tabWidth - columns%tabWidth
		case unicode.IsSpace(r):
			columns++
		default:
			return columns
		}
	}
	return columns
}

// dedent takes up to some columns of white space off a line's start.
func dedent(raw string, columns int) string {
	for i, r := range raw {
		if !unicode.IsSpace(r) || indentOf(raw[:i]) >= columns {
			return raw[i:]
		}
	}
	return ""
}

// fenceOf returns the backticks or tildes with which a line opens a fence, or "".
func fenceOf(content string) string {
	if !strings.HasPrefix(content, "```") && !strings.HasPrefix(content, "~~~") {
		return ""
	}
	info := strings.TrimLeft(content, content[:1])
	if content[0] == '`' && strings.Contains(info, "`") { // code within a line
		return ""
	}
	return strings.TrimSuffix(content, info)
}

// underlines reports whether a line of = or - makes a heading of the single line of prose before it.
func underlines(before []line, content string) bool {
	n := len(before)
	isRule := len(content) >= 3 && (strings.Trim(content, "=") == "" || strings.Trim(content, "-") == "")
	if !isRule || n == 0 || before[n-1].kind != prose || before[n-1].indent > 0 {
		return false
	}
	return n == 1 || before[n-2].kind == blank
}

func (l *line) classify(content string) {
	isRule := len(content) >= 3 && strings.Trim(content, "-*_ ") == ""
	if content == "" || isRule {
		l.kind = blank
		l.raw = ""
		return
	}

	mark, rest := cutWord(content)
	switch {
	case l.indent < tabWidth && len(mark) <= 6 && strings.Trim(mark, "#") == "":
		l.kind = heading
		l.level = len(mark)
		if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
			rest = strings.TrimSpace(open)
		}
		l.takeBox(rest)
	case mark == "-" || mark == "*" || mark == "+" || mark == "•" || isNumber(mark):
		l.kind = item
		l.isNumbered = isNumber(mark)
		l.takeBox(rest)
	default: // a box alone makes an item too, and so does one that touches its bullet
		l.takeBox(strings.TrimLeft(content, "-*+"))
		if l.hasBox {
			l.kind = item
		}
	}
}

// takeBox sets a line's text, without a box or a tick at its start.
func (l *line) takeBox(s string) {
	l.text = s
	for _, box := range []string{"[ ]", "[]", "[~]", "[/]", "[-]", "☐", "⬜", "[x]", "[X]", "[✓]", "✅", "☑"} {
		rest, isFound := strings.CutPrefix(s, box)
		isLink := strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ":")
		if isFound && !isLink {
			l.hasBox = true
			l.isTicked = strings.ContainsAny(box, "xX✓✅☑")
			l.text = strings.TrimSpace(strings.TrimPrefix(rest, "\ufe0f"))
			return
		}
	}
}

func cutWord(s string) (word, rest string) {
	i := strings.IndexFunc(s, unicode.IsSpace)
	if i < 0 {
		return s, ""
	}
	return s[:i], strings.TrimSpace(s[i:])
}

// isNumber reports whether a word is like 1. or 12).
func isNumber(word string) bool {
	end := strings.TrimLeft(word, "0123456789")
	return end != word && (end == "." || end == ")")
}
