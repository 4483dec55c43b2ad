package patch

import (
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	devNull      = "/dev/null"
	binaryNotice = "Binary files "
)

// parseFileHeader reads git's header, the --- and +++ lines, or both.
func parseFileHeader(r *reader) (File, error) {
	var f File
	if !r.atNames() {
		var err error
		f, err = parseGitHeader(r)
		if err != nil {
			return File{}, err
		}
	}
	if !r.atNames() {
		return f, nil
	}

	oldLine := r.line()
	r.advance()
	newLine := r.line()
	r.advance()
	if f.From != f.To { // git's own lines have said what becomes of the file
		return f, nil
	}

	f.From, f.To = comparedNames(strings.TrimPrefix(oldLine, oldNameStart), strings.TrimPrefix(newLine, newNameStart))
	if marksMissingFile(oldLine) {
		f.From = ""
	}
	if marksMissingFile(newLine) {
		f.To = ""
	}
	return f, nil
}

// parseGitHeader reads the line "diff --git", and those that git adds to it.
func parseGitHeader(r *reader) (File, error) {
	var f File

	// Unless the file is renamed, which later lines spell out, the two halves are one name.
	names := strings.TrimSpace(strings.TrimPrefix(r.line(), gitHeaderStart))
	half := len(names) / 2
	if half > 0 && names[half] == ' ' {
		f.From, f.To = comparedNames(names[:half], names[half+1:])
	}
	r.advance()

	for {
		key, value := cutGitHeaderLine(r.line())
		switch key {
		case "":
			return f, nil
		case "new file mode ":
			f.From = ""
			f.Mode = value
		case "deleted file mode ":
			f.To = ""
		case "new mode ":
			f.Mode = value
		case "rename from ":
			f.From = unquote(value)
		case "copy from ":
			f.From = unquote(value)
			f.Copy = true
		case "rename to ", "copy to ":
			f.To = unquote(value)
		case "GIT binary patch":
			return File{}, r.binaryError()
		case binaryNotice:
			if f.To != "" { // deleting a file needs none of its bytes
				return File{}, r.binaryError()
			}
		}

		if strings.HasSuffix(r.line(), " "+git.Symlink) || strings.HasSuffix(r.line(), " "+git.Submodule) {
			return File{}, r.errorf("Belay writes no symlinks or submodules")
		}
		r.advance()
	}
}

// cutGitHeaderLine splits a line of git's header. The key is "" for any other line.
func cutGitHeaderLine(line string) (key, value string) {
	keys := [...]string{
		"new file mode ", "deleted file mode ", "old mode ", "new mode ",
		"rename from ", "rename to ", "copy from ", "copy to ",
		"index ", "similarity index ", "dissimilarity index ",
		"GIT binary patch", binaryNotice,
	}

	line = strings.TrimRight(line, "\r")
	for _, key := range keys {
		if value, ok := strings.CutPrefix(line, key); ok {
			return key, value
		}
	}
	return "", ""
}

// comparedNames works out the file from the two names that a diff compares. A name is "" where there is no file.
func comparedNames(oldField, newField string) (from, to string) {
	from = nameIn(oldField)
	to = nameIn(newField)
	fromTop, fromRest, _ := strings.Cut(from, "/")
	toTop, toRest, _ := strings.Cut(to, "/")

	hasGitPrefixes := (fromTop == "a" || from == "") && (toTop == "b" || to == "")
	if hasGitPrefixes && fromRest+toRest != "" {
		return fromRest, toRest
	}

	comparesTwoTrees := fromTop != toTop && fromRest == toRest && fromRest != ""
	if comparesTwoTrees {
		return toRest, toRest
	}

	comparesBackup := from == to+".orig" || from == to+".bak" || from == to+".old" || from == to+"~"
	if comparesBackup {
		return to, to
	}

	// A time after the name shows that diff itself wrote this, and diff renames nothing.
	isFromDiff := from != "" && to != "" && strings.Contains(strings.TrimSpace(newField), "\t")
	if isFromDiff || to == from+".new" {
		return from, from
	}
	return from, to
}

// nameIn returns the name in a header's field, or "" for /dev/null, which models also write as a/dev/null.
func nameIn(field string) string {
	name, _, _ := strings.Cut(field, "\t") // a time may follow
	name = unquote(strings.TrimSpace(name))

	if strings.HasSuffix(name, "dev/null") && len(name) <= len("a"+devNull) {
		return ""
	}
	return name
}

// marksMissingFile reports whether a line has the time that diff -N gives to a file which is not there.
func marksMissingFile(line string) bool {
	return strings.Contains(line, "\t1970-01-01 ") || strings.Contains(line, "\t1969-12-31 ")
}

// unquote reads a name that git wrote with C's escapes.
func unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}

	plain, err := strconv.Unquote(name)
	if err != nil {
		return name
	}
	return plain
}
