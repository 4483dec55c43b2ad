package lines

import (
	"slices"
	"strings"
)

// Revert takes the edit from before to after out of a later version, line by line. Every line that came later stays.
// rewritten counts the edit's lines that someone has since replaced, which therefore stay as they are now.
func Revert(name string, before, after, current []byte) (reverted []byte, rewritten int) {
	r := reverter{before: Split(before), after: Split(after), current: Split(current)}
	r.trace = Follow(name, Version{Lines: r.after}, Version{Lines: r.current})
	r.locate()

	drop := make([]bool, len(r.after))
	insert := map[int][]int{} // lines of before, by the current line that they go above
	for _, h := range Hunks(Align(r.before, r.after), len(r.before)) {
		for j := h.Start; j < h.End; j++ {
			drop[j] = true
			if r.isReplaced[j] {
				rewritten++
			}
		}
		at := r.place(h)
		insert[at] = append(insert[at], r.returning(h)...)
	}

	was := WithEndings(before)
	now := WithEndings(current)
	var out []string
	for k := 0; k <= len(now); k++ {
		for _, i := range insert[k] {
			out = append(out, was[i])
		}
		if k < len(now) && (r.trace.From[k] == None || !drop[r.trace.From[k]]) {
			out = append(out, now[k])
		}
	}
	return join(out), rewritten
}

type reverter struct {
	before, after, current []string
	trace                  *Trace // from after to current

	now        []int  // for each line of after and its end, where that place is in current
	isReplaced []bool // for each line of after
	isBack     []bool // for each line of before: someone has put it back already
}

func (r *reverter) locate() {
	r.isBack = make([]bool, len(r.before))
	isReturned := make([]bool, len(r.current))
	for k, i := range Align(r.before, r.current) {
		if i != None && r.trace.From[k] == None {
			r.isBack[i], isReturned[k] = true, true
		}
	}

	r.now = make([]int, len(r.after)+1)
	r.now[len(r.after)] = len(r.current)
	for k, j := range r.trace.Same {
		if j != None {
			r.now[j] = k
		}
	}
	r.isReplaced = make([]bool, len(r.after))
	for _, h := range Hunks(r.trace.Same, len(r.after)) {
		hasNew := false
		for k := h.Start; k < h.End; k++ {
			hasNew = hasNew || r.trace.From[k] == None && !isReturned[k]
		}
		for j := h.From; j < h.To; j++ {
			r.now[j] = min(h.Start+j-h.From, h.End)
			r.isReplaced[j] = hasNew && !r.trace.Stays[j] && HasSubstance(r.after[j])
		}
	}
}

// place returns the current line above which a hunk's old lines go.
func (r *reverter) place(h Hunk) int {
	if h.End == h.Start && h.Start == len(r.after) && h.Start > 0 { // what was appended later stays last
		return min(r.now[h.Start-1]+1, len(r.current))
	}
	return r.now[h.Start]
}

// returning lists the lines that a hunk took away and that come back. One whose replacement is gone
// does not, since whoever removed or rewrote that would have done the same to it.
func (r *reverter) returning(h Hunk) (returning []int) {
	stays := r.trace.Stays[h.Start:h.End]
	isPaired := h.To-h.From == len(stays)
	if len(stays) > 0 && !slices.Contains(stays, true) {
		return nil
	}
	for i := h.From; i < h.To; i++ {
		if !r.isBack[i] && (!isPaired || stays[i-h.From]) {
			returning = append(returning, i)
		}
	}
	return returning
}

// join ends every line but the last, which may have been the last of its own version.
func join(all []string) []byte {
	ending := "\n"
	if len(all) > 0 && strings.HasSuffix(all[0], "\r\n") {
		ending = "\r\n"
	}
	var text []byte
	for i, line := range all {
		text = append(text, line...)
		if i < len(all)-1 && !strings.HasSuffix(line, "\n") {
			text = append(text, ending...)
		}
	}
	return text
}

// Keep puts back into a result those lines of the version before it that must stay.
func Keep(name string, before, result []byte, mustStay func(line int) bool) []byte {
	was := WithEndings(before)
	now := WithEndings(result)
	trace := Follow(name, Version{Lines: Split(before)}, Version{Lines: Split(result)})
	var out []string
	done := 0
	for _, h := range Hunks(trace.Same, len(was)) {
		out = append(out, now[done:h.End]...)
		done = h.End
		for i := h.From; i < h.To; i++ {
			if !trace.Stays[i] && mustStay(i) {
				out = append(out, was[i])
			}
		}
	}
	return join(append(out, now[done:]...))
}

// WithEndings splits a text into lines that keep their endings.
func WithEndings(data []byte) []string { return slices.Collect(strings.Lines(string(data))) }
