package lines

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Version is the lines of a file.
type Version struct {
	Lines     []string
	Committed []bool  // for each line, whether git has it there; nil if that is not known
	Edits     []int64 // for each line, a number for the uncommitted edit that wrote it, or 0; nil if that is not known
}

func (v Version) isCommitted(line int) bool { return v.Committed != nil && v.Committed[line] }

// Trace says what became of each line between two versions.
type Trace struct {
	Same  []int  // for each new line, the old one that is the same and in its place, or None
	From  []int  // for each new line, the old one that it is in any place and format, or None
	Stays []bool // for each old line, whether a new one holds it

	name          string
	before, after Version
}

// Follow traces a file's lines. A line that is back as git has it is never taken for a moved or reformatted one.
func Follow(name string, before, after Version) *Trace {
	t := &Trace{name: name, before: before, after: after, Stays: make([]bool, len(before.Lines))}
	t.Same = Align(before.Lines, after.Lines)
	if before.Edits != nil {
		slide(before, after, t.Same)
	}
	t.From = slices.Clone(t.Same)
	for _, i := range t.Same {
		if i != None {
			t.Stays[i] = true
		}
	}
	if slices.Contains(t.Stays, false) && slices.Contains(t.From, None) {
		gone, fresh := t.leftovers()
		t.followMoves(gone, fresh)
		t.followWraps(slices.DeleteFunc(gone, t.isSettledOld), slices.DeleteFunc(fresh, t.isSettledNew))
		t.followNeighbours()
	}
	return t
}

// IsCommitted reports whether a new line is as git has it.
func (t *Trace) IsCommitted(line int) bool { return t.after.isCommitted(line) }

// leftover is a line of substance that has no partner yet.
type leftover struct {
	place int
	gist  string
}

func (t *Trace) isSettledOld(l leftover) bool { return t.Stays[l.place] }

func (t *Trace) isSettledNew(l leftover) bool { return t.From[l.place] != None }

func (t *Trace) leftovers() (gone, fresh []leftover) {
	for i, line := range t.before.Lines {
		if !t.Stays[i] && HasSubstance(line) {
			gone = append(gone, leftover{i, Gist(t.name, line)})
		}
	}
	for j, line := range t.after.Lines {
		if t.From[j] == None && !t.after.isCommitted(j) && HasSubstance(line) {
			fresh = append(fresh, leftover{j, Gist(t.name, line)})
		}
	}
	return gone, fresh
}

func (t *Trace) link(i, j int) {
	t.Stays[i] = true
	// Of several lines that were joined, one that is not committed says whose the result is.
	if t.From[j] == None || t.before.isCommitted(t.From[j]) && !t.before.isCommitted(i) {
		t.From[j] = i
	}
}

func (t *Trace) followMoves(gone, fresh []leftover) {
	places := make(map[string][]int, len(gone))
	for _, l := range gone {
		places[l.gist] = append(places[l.gist], l.place)
	}
	for _, l := range fresh {
		if same := places[l.gist]; len(same) > 0 {
			t.link(same[0], l.place)
			places[l.gist] = same[1:]
		}
	}
}

// followWraps finds runs of lines that say the same with other line breaks.
func (t *Trace) followWraps(gone, fresh []leftover) {
	const reach = 50 // how many new lines may lie between two such runs
	for len(gone) > 0 && len(fresh) > 0 {
		used := 1
		for k := range min(len(fresh), reach) {
			links := rewrapped(gone, fresh[k:])
			if len(links) == 0 {
				continue
			}
			for _, l := range links {
				t.link(gone[l.before].place, fresh[k+l.after].place)
			}
			last := links[len(links)-1]
			used, fresh = last.before+1, fresh[k+last.after+1:]
			break
		}
		gone = gone[used:]
	}
}

// rewrapped pairs the first lines of two lists if, up to a break that they share, they have the same text.
func rewrapped(gone, fresh []leftover) (links []pair) {
	const longest = 500
	var at pair
	a, b := gone[0].gist, fresh[0].gist
	for len(links) < longest {
		n := min(len(a), len(b))
		if a[:n] != b[:n] {
			return nil
		}
		links = append(links, at)
		a, b = a[n:], b[n:]
		switch {
		case a == "" && b == "":
			return links
		case a == "" && at.before+1 < len(gone):
			at.before++
			a = gone[at.before].gist
		case b == "" && at.after+1 < len(fresh):
			at.after++
			b = fresh[at.after].gist
		default:
			return nil
		}
	}
	return nil
}

// followNeighbours lets blank lines and lone brackets go along with the moved line above them.
func (t *Trace) followNeighbours() {
	for j := 1; j < len(t.From); j++ {
		above := t.From[j-1]
		if t.From[j] != None || t.after.isCommitted(j) || above == None || t.Same[j-1] != None {
			continue
		}
		if HasSubstance(t.after.Lines[j]) {
			continue
		}
		below := above + 1
		if below < len(t.Stays) && !t.Stays[below] && !HasSubstance(t.before.Lines[below]) {
			t.link(below, j)
		} else {
			t.From[j] = above
		}
	}
}

// AllowFormatter also follows what only a formatter may do: drop an import, or reword a line.
func (t *Trace) AllowFormatter() {
	for _, h := range Hunks(t.Same, len(t.before.Lines)) {
		places := map[string]int{}
		for j := h.Start; j < h.End; j++ {
			for _, word := range words(t.after.Lines[j]) {
				places[word] = j
			}
		}
		for i := h.From; i < h.To; i++ {
			if j := reworded(t.before.Lines[i], places); j != None && !t.Stays[i] {
				t.link(i, j)
			}
		}
	}
	t.AllowDroppedImports()
}

// AllowDroppedImports counts an import as staying, wherever it went.
func (t *Trace) AllowDroppedImports() {
	inBlock := false // of Go's imports
	for i, line := range t.before.Lines {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		inBlock = strings.HasPrefix(line, "import (") || inBlock && first != ")"
		if !t.Stays[i] && !isProse(t.name) && isImport(path.Ext(t.name), first, Gist(t.name, line), inBlock) {
			t.Stays[i] = true
		}
	}
}

// reworded returns a line that has some of a line's words, if at least half of them are in the given places.
func reworded(line string, places map[string]int) int {
	all := words(line)
	place, found := None, 0
	for _, word := range all {
		if j, has := places[word]; has {
			place = j
			found++
		}
	}
	if 2*found < len(all) {
		return None
	}
	return place
}

// IsReplaced reports whether the new version has none of the old lines in its place.
func (t *Trace) IsReplaced() bool {
	return !slices.ContainsFunc(t.Same, func(i int) bool { return i != None })
}

// IsRewritten reports whether an old line has new text in its place that git does not have, and whether that text is
// mostly the same. A file that was replaced whole has no places.
func (t *Trace) IsRewritten(hunks []Hunk, line int) (rewritten, alike bool) {
	at, found := slices.BinarySearchFunc(hunks, line, func(h Hunk, line int) int {
		switch {
		case h.To <= line:
			return -1
		case h.From > line:
			return 1
		}
		return 0
	})
	if !found {
		return false, false
	}

	const reach = 200
	h := hunks[at]
	isWhole := h.To-h.From == len(t.before.Lines)
	for j := h.Start; j < min(h.End, h.Start+reach); j++ {
		if t.after.isCommitted(j) || !HasSubstance(t.after.Lines[j]) {
			continue
		}
		rewritten = rewritten || !isWhole
		if isAlike(t.before.Lines[line], t.after.Lines[j]) {
			return true, true
		}
	}
	return rewritten, false
}

// Reworked returns, in their order, the new lines that are mostly the same as an old line which they replace, and which
// passes a test. from is the alignment of the two versions.
func Reworked(before, after []string, from []int, matters func(old int) bool) (found []int) {
	const reach = 200
	for _, h := range Hunks(from, len(before)) {
		var replaced []string
		for i := h.From; i < h.To && len(replaced) < reach; i++ {
			if HasSubstance(before[i]) && matters(i) {
				replaced = append(replaced, before[i])
			}
		}
		for j := h.Start; j < h.End; j++ {
			if slices.ContainsFunc(replaced, func(old string) bool { return isAlike(old, after[j]) }) {
				found = append(found, j)
			}
		}
	}
	return found
}

// isAlike reports whether a line's start and end, as another has them too, make up most of it.
func isAlike(line, other string) bool {
	line = strings.TrimSpace(line)
	other = strings.TrimSpace(other)
	most := min(len(line), len(other))
	start, end := 0, 0
	for start < most && line[start] == other[start] {
		start++
	}
	for start+end < most && line[len(line)-1-end] == other[len(other)-1-end] {
		end++
	}
	return 5*(start+end) >= 3*len(line)
}

func isWordPart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1
}

func words(line string) []string {
	return strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !isWordPart(r) })
}

// HasSubstance tells a line that says something from a blank one or a lone bracket, which a diff may pair with any
// other.
func HasSubstance(line string) bool { return strings.ContainsFunc(line, isWordPart) }

// Gist returns a line without the spacing, quotes, separators and brackets that formatters change.
func Gist(name, line string) string {
	isMarkdown := isProse(name)
	gist := make([]byte, 0, 256) // of a fixed size, so that most lines need no second allocation
	for _, c := range []byte(strings.TrimPrefix(line, "\uFEFF")) {
		switch c {
		case ' ', '\t', '\r', '\f', '\'', '"', ',', ';', '(', ')', '{', '}':
		case '*', '_', '-', '+', '\\':
			if !isMarkdown {
				gist = append(gist, c)
			}
		default:
			gist = append(gist, c)
		}
	}
	return string(gist)
}
