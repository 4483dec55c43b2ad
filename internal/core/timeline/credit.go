package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// mostCredited bounds the lines of one credit.
const mostCredited = 20_000

// credit says who wrote the lines that one commit added to a file. It knows them by their hashes, not by their places,
// so it also answers for what a rebase or a squash makes of the commit, and needs no copy and none of git's objects.
type credit struct {
	At     time.Time `cbor:"1,keyasint"`
	Commit string    `cbor:"2,keyasint,omitempty"` // HEAD at the look that found it
	Owners ownership `cbor:"3,keyasint"`           // of Prints, in their order
	Prints []imprint `cbor:"4,keyasint"`
	IsCut  bool      `cbor:"5,keyasint,omitempty"` // it had more than mostCredited lines

	// IsRework marks one that is of no commit. It only says that a person made its lines of an agent's.
	IsRework bool `cbor:"6,keyasint,omitempty"`
}

// began returns when the first of its lines was written. The look that finds a commit may come much later.
func (c credit) began() time.Time {
	first := c.At
	for _, r := range c.Owners.Runs {
		if r.Step != 0 && r.Step.Time().Before(first) {
			first = r.Step.Time()
		}
	}
	return first
}

// imprint stands for a line. Its upper half is a hash of the line, and its lower half one of the line above.
type imprint uint64

// slight is the bit of an imprint that marks a blank line or a lone bracket.
const slight imprint = 1 << 32

func imprintOf(all []string, i int) imprint {
	half := func(line string) imprint {
		hash := hashOf(line)
		return imprint(uint32(hash ^ hash>>32))
	}

	p := half(all[i]) << 32 &^ slight
	if !lines.HasSubstance(all[i]) {
		p |= slight
	}
	if i > 0 {
		p |= half(all[i-1])
	}
	return p
}

// inPlace is the same for two lines only if the lines above them are the same too.
func (p imprint) inPlace() imprint { return p }

// anywhere is the same for any two lines with one text.
func (p imprint) anywhere() imprint { return p >> 32 << 32 }

func (p imprint) hasSubstance() bool { return p&slight == 0 }

// keepCredit stores the owners of those lines of a version whose marks say that they were uncommitted until now.
func (l *look) keepCredit(d *diff, c credit, version content, marks []mark) {
	if version.isWhole {
		return
	}

	var credited []mark
	for i, m := range marks {
		switch {
		case !m.uncommitted || m.author == nil:
		case len(credited) == mostCredited:
			c.IsCut = true
		default:
			credited = append(credited, mark{author: m.author, step: m.step})
			c.Prints = append(c.Prints, imprintOf(version.lines, i))
		}
	}
	if len(credited) == 0 {
		return
	}

	seq := l.nextSeq()
	c.At, c.Owners = seq.Time(), pack(credited, nil)
	credits.Set(&l.batch, kv.Key(d.Path, seq.key()), c)
}

// creditDeparted serves a commit that HEAD has left again before any look, as for another branch. Its lines are among
// those that have gone from the file.
func (l *look) creditDeparted(d *diff) {
	if !d.isChanged || d.part == nil || !d.part.hasCommitted {
		return
	}

	gone := make([]mark, len(d.before.marks))
	for i, m := range d.before.marks {
		if d.isGone(i) {
			gone[i] = m
		}
	}
	l.keepCredit(d, credit{}, d.before.content, gone)
}

// creditReworked notes the lines that a person has made of an agent's uncommitted ones, of which git will know nothing.
func (l *look) creditReworked(d *diff) {
	if !d.isChanged || d.Local || !d.step.Author.IsPersons() || !slices.ContainsFunc(d.was.Holders, Author.IsAgents) {
		return
	}

	isAgents := func(i int) bool { return d.isGone(i) && d.before.marks[i].author.IsAgents() }
	reworked := make([]mark, len(d.after.marks))
	for _, j := range lines.Reworked(d.before.lines, d.after.lines, d.trace.Same, isAgents) {
		if d.isFresh(j) {
			reworked[j] = d.after.marks[j]
		}
	}
	l.keepCredit(d, credit{IsRework: true}, d.after.content, reworked)
}

// forgetCredits removes the credits from before a time, and the oldest of those that there is no room for.
func forgetCredits(tx *kv.Tx, since time.Time, room int64) error {
	const bytesPerLine, bytesPerRun, bytesPerCredit = 9, 16, 300
	type entry struct {
		key  string
		at   time.Time
		size int
	}

	var all []entry
	err := credits.Each(tx, "", func(key string, c credit) error {
		size := bytesPerCredit + bytesPerRun*len(c.Owners.Runs) + bytesPerLine*len(c.Prints)
		all = append(all, entry{key, c.At, size})
		return nil
	})
	if err != nil {
		return err
	}

	slices.SortFunc(all, func(a, b entry) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(a.key, b.key)) })
	for _, e := range all {
		room -= int64(e.size)
		if room >= 0 && !e.at.Before(since) {
			continue
		}
		if err := credits.Delete(tx, e.key); err != nil {
			return err
		}
	}
	return nil
}
