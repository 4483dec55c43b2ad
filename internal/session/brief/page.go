package brief

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

const cutNotice = "\n(Cut to fit. `belay search` has the rest.)\n"

// section is a heading and its entries, the most important first.
type section struct {
	heading string
	entries []func() entry // each is read only if its turn comes
	more    bool           // there are entries that were not fetched
}

// entry is one line. Stored text goes in through text.Line, so that it can
// never pass for a heading or for another entry.
type entry struct{ head, detail string }

func (e entry) given() entry { return e }

func (e entry) full() string {
	if e.detail == "" {
		return e.short()
	}
	return fmt.Sprintf("- %s | %s\n", e.head, e.detail)
}

func (e entry) short() string { return "- " + e.head + "\n" }

// layOut fits an opening and sections into budget bytes. The sections take
// turns, so that a long one cannot crowd out the others.
func layOut(opening string, sections []section, budget int) (page string, cut bool) {
	room := budget - len(cutNotice)
	cut = len(opening) > room
	opening = text.Clip(opening, room)
	room -= len(opening)

	written, full := make([]string, len(sections)), make([]bool, len(sections))
	for turn, busy := 0, true; busy; turn++ {
		busy = false
		for i, s := range sections {
			if turn >= len(s.entries) || full[i] {
				continue
			}
			heading := ""
			if turn == 0 {
				heading = "\n## " + s.heading + "\n"
			}
			e := s.entries[turn]()
			line := heading + e.full()
			if len(line) > room {
				line, cut = heading+e.short(), true
			}
			if full[i] = len(line) > room; !full[i] {
				written[i], room, busy = written[i]+line, room-len(line), true
			}
			cut = cut || s.more
		}
	}
	page = opening + strings.Join(written, "")
	if cut {
		page += cutNotice
	}
	return page, cut
}
