package timeline

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// alignCommit is lines.Align for a version that has just been committed. If that is the old base with some authors'
// work, it finds out whose, and forgets their ghosts. A diff would pair one author's blank lines and brackets with
// another's.
func (t *ownedText) alignCommit(version []string) []int {
	byAuthor := func(_ int, m mark) string { return m.party() }
	byEdit := func(region int, m mark) string { return fmt.Sprint(region, m.step, m.party()) }

	threads := t.threads()
	for _, unit := range []func(int, mark) string{byAuthor, byEdit} {
		search := newCommitSearch(threads, version, unit)
		if search.matches(0, 0) {
			t.ghosts = search.remaining(t.ghosts)
			return search.alignment(len(t.lines))
		}
	}
	return lines.Align(version, t.lines)
}

// commitSearch tries which units of work a commit has taken. A wrong choice seldom outlasts its first line.
type commitSearch struct {
	threads []thread
	units   []string // of each thread; "" for a line that was committed before
	version []uint32

	isTaken map[string]bool // as far as it is decided
	budget  int
}

func newCommitSearch(threads []thread, version []string, unit func(region int, m mark) string) *commitSearch {
	const triesPerLine = 20
	s := &commitSearch{
		threads: threads,
		units:   make([]string, len(threads)),
		isTaken: map[string]bool{},
		budget:  triesPerLine*len(threads) + 1000,
	}
	for _, line := range version {
		s.version = append(s.version, shortHash(line))
	}

	region := 0
	for k, th := range threads {
		switch {
		case !th.uncommitted:
			region++
		case k > 0 && th.mark == threads[k-1].mark:
			s.units[k] = s.units[k-1]
		default:
			s.units[k] = "of " + unit(region, th.mark)
		}
	}
	return s
}

// matches reports whether the threads from one on can give the version from a line on.
func (s *commitSearch) matches(thread, line int) bool {
	for ; thread < len(s.threads); thread++ {
		s.budget--
		if s.budget < 0 {
			return false
		}

		unit := s.units[thread]
		if _, isDecided := s.isTaken[unit]; unit != "" && !isDecided {
			return s.decide(unit, thread, line)
		}
		if !s.holds(thread) {
			continue
		}
		if line == len(s.version) || s.version[line] != s.threads[thread].line {
			return false
		}
		line++
	}
	return line == len(s.version)
}

func (s *commitSearch) decide(unit string, thread, line int) bool {
	for _, isTaken := range []bool{true, false} {
		s.isTaken[unit] = isTaken
		if s.matches(thread, line) {
			return true
		}
	}
	delete(s.isTaken, unit)
	return false
}

// holds reports whether the version has a thread, by the choices so far.
func (s *commitSearch) holds(thread int) bool {
	unit := s.units[thread]
	return unit == "" || s.isTaken[unit] == s.threads[thread].isAdded()
}

func (s *commitSearch) alignment(count int) []int {
	from := slices.Repeat([]int{lines.None}, count)
	line := 0
	for k, th := range s.threads {
		if !s.holds(k) {
			continue
		}
		if th.place != lines.None {
			from[th.place] = line
		}
		line++
	}
	return from
}

// remaining returns the ghosts of the lines that the version still has.
func (s *commitSearch) remaining(ghosts []ghost) (remaining []ghost) {
	for k, th := range s.threads {
		if th.place != lines.None {
			continue
		}
		if s.holds(k) {
			remaining = append(remaining, ghosts[0])
		}
		ghosts = ghosts[1:]
	}
	return remaining
}
