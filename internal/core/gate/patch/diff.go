package patch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxDiffed = 4 << 20 // bytes of one file

// Diff shows steps as a unified diff of about budget bytes at most, and says when it was cut.
func Diff(steps []tree.Step, budget int) string {
	diff, _ := DiffWithin(steps, budget)
	return diff
}

// DiffWithin is Diff, and also reports whether it was cut.
func DiffWithin(steps []tree.Step, budget int) (diff string, isCut bool) {
	return Renames{}.DiffWithin(steps, budget)
}

// DiffWithin shows a renamed file once, at the step that made it.
func (r Renames) DiffWithin(steps []tree.Step, budget int) (diff string, isCut bool) {
	var out strings.Builder
	for i, s := range steps {
		diff := strings.ToValidUTF8(r.diffOf(s), "\uFFFD")
		room := budget - out.Len()
		if len(diff) <= room {
			out.WriteString(diff)
			continue
		}

		endOfWholeLines := strings.LastIndexByte(diff[:room], '\n') + 1
		out.WriteString(diff[:endOfWholeLines])
		fmt.Fprintf(&out, "(cut here, with %s to go)\n", text.Count(len(steps)-i, "file"))
		return out.String(), true
	}
	return out.String(), false
}

// Masked returns a step without the credentials in its text, and whether it had any. To mask its diff would miss a key
// whose first line is in no hunk.
func Masked(s tree.Step) (masked tree.Step, hadSecret bool) {
	for _, f := range []*tree.File{&s.Before, &s.After} {
		if !hasShownLines(*f) {
			continue
		}
		if clean := secret.RedactInPlace(string(f.Data)); clean != string(f.Data) {
			f.Data = []byte(clean)
			hadSecret = true
		}
	}
	return s, hadSecret
}

func hasShownLines(f tree.File) bool { return !f.IsBinary() && len(f.Data) <= maxDiffed }

func (r Renames) diffOf(s tree.Step) string {
	if r.IsMoved(s.Path) && !s.After.Exists() {
		return ""
	}
	oldPath := s.Path
	if source, isRenamed := r.sources[s.Path]; isRenamed && !s.Before.Exists() {
		oldPath = source.Path
		s.Before = source.Before
	}

	from := quoted("a/" + oldPath)
	to := quoted("b/" + s.Path)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	if oldPath != s.Path {
		header += fmt.Sprintf("rename from %s\nrename to %s\n", quoted(oldPath), quoted(s.Path))
	}
	switch {
	case !s.Before.Exists():
		from = devNull
		header += "new file mode " + longMode(s.After) + "\n"
	case !s.After.Exists():
		to = devNull
		header += "deleted file mode " + longMode(s.Before) + "\n"
	case s.Before.Mode != s.After.Mode:
		header += fmt.Sprintf("old mode %s\nnew mode %s\n", longMode(s.Before), longMode(s.After))
	}

	switch {
	case s.Before.SHA256 == s.After.SHA256:
		return header
	case s.Before.IsBinary() || s.After.IsBinary():
		return header + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	case max(len(s.Before.Data), len(s.After.Data)) > maxDiffed:
		return header + fmt.Sprintf("Files %s and %s differ, and are too large to show\n", from, to)
	default:
		return header + udiff.Unified(from, to, string(s.Before.Data), string(s.After.Data))
	}
}

// quoted keeps a name with a line break or a tab from reading as more than a name.
func quoted(name string) string {
	if strings.ContainsAny(name, "\n\r\t") {
		return strconv.Quote(name)
	}
	return name
}

// longMode spells a mode as git does, but with all its permission bits.
func longMode(f tree.File) string {
	if len(f.Mode) == len(git.Regular) { // a symlink or a submodule has git's mode already
		return f.Mode
	}
	return "10" + f.Mode
}
