package patch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const devNull = "/dev/null"

// parseUnified reads git's diffs and plain ones. The libraries for this trust a
// hunk's line counts, which models get wrong.
func parseUnified(r *reader) (files []File, err error) {
	// A stray line must not cut a hunk short. So an unfinished one may be followed
	// by no text, and any other by no + or -, until a fence or a signature ends the diff.
	var (
		strayAt            *reader
		unfinished, fenced bool
	)
	for !r.done() {
		switch line := r.peek(0); {
		case strings.HasPrefix(line, "diff --git "), r.atNames():
			f, err := unifiedFile(r)
			if err != nil {
				return nil, err
			}
			files, strayAt, unfinished = append(files, f), new(*r), len(f.Hunks) > 0 && f.Hunks[len(f.Hunks)-1].unfinished
			continue
		case strings.HasPrefix(line, "```") && strayAt == nil:
			fenced = !fenced
		case strings.TrimSpace(line) == "```" && fenced && (!unfinished || !r.goesOn()), line == "-- ":
			strayAt, unfinished, fenced = nil, false, false
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "Index: "), strings.HasPrefix(line, "Only in "):
			unfinished = false
		case strayAt != nil && line != "" && (unfinished || strings.ContainsRune("+-@", rune(line[0]))):
			return nil, strayAt.stray()
		case strings.HasPrefix(line, "@@"):
			return nil, r.fault("this hunk follows no --- and +++ lines that name its file")
		case strings.HasPrefix(line, "Binary files "):
			return nil, r.binary()
		}
		r.at++
	}
	return files, nil
}

func (r *reader) atNames() bool {
	return strings.HasPrefix(r.peek(0), "--- ") && strings.HasPrefix(r.peek(1), "+++ ")
}

// goesOn reports whether the next line would continue a hunk.
func (r *reader) goesOn() bool {
	next := r.peek(1)
	return next != "" && strings.ContainsRune(" +-@", rune(next[0])) && !strings.HasPrefix(next, "- ")
}

func (r *reader) binary() error {
	return r.fault("a patch cannot hold a binary file; give it in files, as content_base64")
}

func unifiedFile(r *reader) (f File, err error) {
	isGit := !r.atNames()
	if isGit {
		if f, err = gitHeader(r); err != nil {
			return f, err
		}
	}
	if r.atNames() {
		from, to := plainNames(r.peek(0)[len("--- "):], r.peek(1)[len("+++ "):])
		if !isGit || f.From == f.To { // or else git's own lines have said it
			f.From, f.To = unlessAbsent(from, r.peek(0)), unlessAbsent(to, r.peek(1))
		}
		r.at += 2
	}
	for strings.HasPrefix(r.peek(0), "@@") {
		h, err := unifiedHunk(r)
		if err != nil {
			return f, err
		}
		for i, line := range h.Lines {
			if f.From == "" && line == (Line{Op: ' '}) { // a new file has no context, so it lost its +
				h.Lines[i].Op = '+'
			}
		}
		f.Hunks = append(f.Hunks, h)
	}
	switch {
	case f.From == "" && f.To == "":
		return f, r.fault("the diff that ends here names no file")
	case f.From == f.To && f.Mode == "" && len(f.Hunks) == 0:
		return f, r.fault("the diff of %s has no hunk, which starts with @@", f.To)
	}
	return f, nil
}

func gitHeader(r *reader) (f File, err error) {
	// Unless the file is renamed, which later lines spell out, the two halves are one name.
	names := strings.TrimSpace(r.peek(0)[len("diff --git "):])
	if half := len(names) / 2; half > 0 && names[half] == ' ' {
		f.From, f.To = plainNames(names[:half], names[half+1:])
	}
	for r.at++; ; r.at++ {
		value := ""
		is := func(key string) (found bool) {
			value, found = strings.CutPrefix(strings.TrimRight(r.peek(0), "\r"), key)
			return found
		}
		switch {
		case is("new file mode "):
			f.From, f.Mode = "", value
		case is("deleted file mode "):
			f.To = ""
		case is("new mode "):
			f.Mode = value
		case is("rename from "):
			f.From = unquote(value)
		case is("copy from "):
			f.From, f.Copy = unquote(value), true
		case is("rename to "), is("copy to "):
			f.To = unquote(value)
		case is("GIT binary patch"), is("Binary files ") && f.To != "":
			return f, r.binary()
		case is("Binary files "), is("index "), is("old mode "), is("similarity index "), is("dissimilarity index "):
		default:
			return f, nil
		}
		if strings.HasSuffix(r.peek(0), " 120000") || strings.HasSuffix(r.peek(0), " 160000") {
			return f, r.fault("Belay writes no symlinks or submodules")
		}
	}
}

// plainNames works out the file from the two names that a diff compares.
func plainNames(old, updated string) (from, to string) {
	name := func(s string) string {
		s, _, _ = strings.Cut(s, "\t") // a time may follow
		if s = unquote(strings.TrimSpace(s)); strings.HasSuffix(s, devNull[1:]) && len(s) <= len("a"+devNull) {
			return ""
		}
		return s
	}
	from, to = name(old), name(updated)
	fromTop, fromRest, _ := strings.Cut(from, "/")
	toTop, toRest, _ := strings.Cut(to, "/")
	switch {
	case (fromTop == "a" || from == "") && (toTop == "b" || to == "") && fromRest+toRest != "":
		return fromRest, toRest
	case fromTop != toTop && fromRest == toRest && fromRest != "": // two copies of a tree
		return toRest, toRest
	case from == to+".orig", from == to+".bak", from == to+".old", from == to+"~":
		return to, to
	case to == from+".new", from != "" && to != "" && strings.Contains(strings.TrimSpace(updated), "\t"): // diff itself renames nothing
		return from, from
	}
	return from, to
}

// unlessAbsent drops a name whose line has the time with which diff -N marks a missing file.
func unlessAbsent(name, line string) string {
	if strings.Contains(line, "\t1970-01-01 ") || strings.Contains(line, "\t1969-12-31 ") {
		return ""
	}
	return name
}

// unquote reads a name that git wrote with C's escapes.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

var numbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?`)
})

func hunkHeader(line string) (start, before, after int, ok bool) {
	match := numbers().FindStringSubmatch(line)
	if match == nil {
		return 0, 0, 0, false
	}
	number := func(s string) int {
		if n, err := strconv.Atoi(s); err == nil {
			return n
		}
		return 1 // a count that is left out
	}
	return number(match[1]), number(match[2]), number(match[3]), true
}

func unifiedHunk(r *reader) (h Hunk, err error) {
	start, before, after, numbered := hunkHeader(r.peek(0))
	if _, section, closed := strings.Cut(r.peek(0)[len("@@"):], "@@"); closed || !numbered {
		if section = strings.Trim(cmp.Or(section, r.peek(0)), "@. \t\r"); section != "" {
			h.Section = []string{section}
		}
	}
	kept := 0 // lines up to the last that is surely the hunk's
	for r.at++; !r.done(); r.at++ {
		if strings.HasPrefix(r.peek(0), `\`) && len(h.Lines) > 0 { // "No newline at end of file"
			if h.AtEnd, h.Ending = true, unended; h.Lines[len(h.Lines)-1].Op == '-' {
				h.Ending = ended
			}
			continue
		}
		line, ok := hunkLine(r.peek(0))
		complete := numbered && before <= 0 && after <= 0
		// "--- x" may also remove the line "-- x". The counts settle that if they can.
		nextFile := r.atNames() && strings.HasPrefix(r.peek(2), "@@") && (before != 1 || after != 1)
		if !ok || nextFile || complete && r.peek(0) == "-- " {
			break
		}
		blank := r.peek(0) == "" || complete && strings.TrimSpace(r.peek(0)) == ""
		if h.Lines = append(h.Lines, line); !blank || before > 0 && after > 0 && r.emptiesFill(before, after) {
			kept = len(h.Lines)
		}
		if line.Op != '+' {
			before--
		}
		if line.Op != '-' {
			after--
		}
	}
	dropped := len(h.Lines) - kept
	if h.Lines = h.Lines[:kept]; kept == 0 {
		return h, r.fault("a hunk has no lines")
	}
	h.Numbered, h.Miscounted = numbered, numbered && (before+dropped != 0 || after+dropped != 0)
	h.unfinished = numbered && after+dropped > 0 || !numbered && dropped == 0
	if old, _ := h.count(); old > 0 { // a hunk without old lines names the one before it
		start--
	}
	h.Start = max(start, 0)
	return h, nil
}

// emptiesFill reports whether the empty lines from here are just what a hunk
// still lacks, and so are its context instead of a gap after it.
func (r *reader) emptiesFill(before, after int) bool {
	const usualContext = 3
	if before != after || before > usualContext || r.at+before > len(r.lines) {
		return false
	}
	return strings.Join(r.lines[r.at:r.at+before], "") == ""
}
