package patch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/git"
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
	var out strings.Builder
	for i, s := range steps {
		diff := strings.ToValidUTF8(diffOf(s), "\uFFFD")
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

func diffOf(s tree.Step) string {
	from := quoted("a/" + s.Path)
	to := quoted("b/" + s.Path)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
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
