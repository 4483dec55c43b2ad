package report

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The size of a screen. It does not follow the terminal, so that a person, a pipe and an agent all get the same.
const (
	screenLines   = 24
	screenColumns = 100
)

// block is some lines that are shown together or not at all.
type block struct {
	print func(*term.Page)
	count int // of the things that it shows
}

// section is a list, of which a screen shows the start.
type section struct {
	heading string // sections in a row may share one
	blocks  []block
	total   int              // of things, also those that were never read
	name    func(int) string // for a number of them
	rank    int              // sections of a lower one get room first
	shown   int              // blocks
}

func (s *section) add(write func(*term.Page)) { s.blocks = append(s.blocks, block{write, 1}) }

func (s *section) leftOut() int {
	left := s.total
	for _, b := range s.blocks[:s.shown] {
		left -= b.count
	}
	return left
}

// screen is sections, and what it says of the things that they leave out.
type screen struct {
	sections []*section
	showsAll string // how to see those
}

func (s screen) Print(p *term.Page) {
	heading := ""
	var leftOut []string
	for _, sec := range s.sections {
		if left := sec.leftOut(); left > 0 {
			leftOut = append(leftOut, sec.name(left))
		}
		if sec.shown == 0 {
			continue
		}

		switch sec.heading {
		case heading:
		case "":
			p.Line("")
		default:
			p.Heading(sec.heading)
		}
		heading = sec.heading

		for _, b := range sec.blocks[:sec.shown] {
			b.print(p)
		}
	}

	if len(leftOut) > 0 {
		printWrapped(p, "Not shown: "+strings.Join(leftOut, ", ")+". "+s.showsAll)
	}
}

func (s screen) showAll() {
	for _, sec := range s.sections {
		sec.shown = len(sec.blocks)
	}
}

// grow has the sections of a rank show one more block each in turn, up to a number, for as long as all fits.
func (s screen) grow(rank, most int) {
	for range most {
		hasGrown := false
		for _, sec := range s.sections {
			if sec.rank != rank || sec.shown >= min(most, len(sec.blocks)) {
				continue
			}

			sec.shown++
			if s.height() > screenLines {
				sec.shown--
				continue
			}
			hasGrown = true
		}
		if !hasGrown {
			return
		}
	}
}

func (s screen) height() int {
	var p term.Page
	s.Print(&p)
	return strings.Count(p.String(), "\n")
}

// columnsOf returns how wide a terminal shows a line.
func columnsOf(line string) int {
	total := 0
	for _, r := range line {
		kind := width.LookupRune(r).Kind()
		switch {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}

// clip makes some text one safe line of at most so many columns, and marks the cut.
func clip(s string, columns int) string {
	line := text.Line(s)
	if columnsOf(line) <= columns {
		return line
	}

	used := 0
	for i, r := range line {
		used += columnsOf(string(r))
		if used >= columns {
			return line[:i] + "…"
		}
	}
	return line
}

// wrap breaks text into lines of at most so many columns. It keeps a `command` on one line, so that it can be copied.
func wrap(s string, columns int) []string {
	var words []string
	isInCommand := false
	for word := range strings.FieldsSeq(text.Line(s)) {
		last := len(words) - 1
		if isInCommand && columnsOf(words[last]+word) < columns {
			words[last] += " " + word
		} else {
			words = append(words, clip(word, columns))
		}
		if strings.Count(word, "`")%2 == 1 {
			isInCommand = !isInCommand
		}
	}

	var lines []string
	for _, word := range words {
		last := len(lines) - 1
		if last >= 0 && columnsOf(lines[last]+word) < columns {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func printWrapped(p *term.Page, s string) {
	for _, line := range wrap(s, screenColumns) {
		p.Line("%s", line)
	}
}
