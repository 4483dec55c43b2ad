package brief

import (
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

const cutNotice = "\n(Cut to fit. `belay search` has the rest.)\n"

// lazyEntry reads an entry. It is called only if the entry's turn comes.
type lazyEntry func() (entry, error)

func (e entry) lazy() lazyEntry {
	return func() (entry, error) { return e, nil }
}

func plainEntry(line string) lazyEntry { return entry{head: line}.lazy() }

// section is a heading and its entries, the most important first.
type section struct {
	heading string
	entries []lazyEntry
	hasMore bool // there are entries that were not fetched
}

// readAll reads the entries now, so that they no longer need their store.
func (s *section) readAll() error {
	for i, read := range s.entries {
		e, err := read()
		if err != nil {
			return err
		}
		s.entries[i] = e.lazy()
	}
	return nil
}

// layOut fits an opening and sections into budget bytes, and reports whether anything was left out. The sections take
// turns to add an entry, so that a long one cannot crowd out the others.
func layOut(opening string, sections []section, budget int) (string, bool, error) {
	page := layout{room: budget - len(cutNotice), written: make([]string, len(sections))}
	page.isCut = len(opening) > page.room
	opening = text.Clip(opening, page.room)
	page.room -= len(opening)

	longest := 0
	for _, s := range sections {
		longest = max(longest, len(s.entries))
	}

	isClosed := make([]bool, len(sections)) // one of its entries did not fit, so the later ones stay out too
	for turn := range longest {
		for i, s := range sections {
			if turn >= len(s.entries) || isClosed[i] {
				continue
			}
			e, err := s.entries[turn]()
			if err != nil {
				return "", false, err
			}
			isClosed[i] = !page.write(i, s, e)
		}
	}

	brief := opening + strings.Join(page.written, "")
	if page.isCut {
		brief += cutNotice
	}
	return brief, page.isCut, nil
}

// layout is a page that is being filled.
type layout struct {
	room    int
	written []string // for each section
	isCut   bool
}

// write adds an entry to the section at an index, without its detail if room is short. It reports whether it fitted.
func (l *layout) write(index int, s section, e entry) bool {
	heading := ""
	if l.written[index] == "" {
		heading = "\n## " + s.heading + "\n"
	}
	if s.hasMore {
		l.isCut = true
	}

	line := heading + e.full()
	if len(line) > l.room {
		line = heading + e.short()
		l.isCut = true
	}
	if len(line) > l.room {
		return false
	}

	l.written[index] += line
	l.room -= len(line)
	return true
}
