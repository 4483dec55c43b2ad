package patch

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxDiffed = 4 << 20 // bytes of one file

// Diff shows steps as a unified diff of about budget bytes at most, and says
// when it was cut.
func Diff(steps []tree.Step, budget int) string {
	var b strings.Builder
	for i, s := range steps {
		one := strings.ToValidUTF8(diff(s), "\uFFFD")
		if room := budget - b.Len(); len(one) > room {
			b.WriteString(one[:strings.LastIndexByte(one[:room], '\n')+1])
			fmt.Fprintf(&b, "(cut here, with %s to go)\n", text.Count(len(steps)-i, "file"))
			break
		}
		b.WriteString(one)
	}
	return b.String()
}

func diff(s tree.Step) string {
	from, to := "a/"+s.Path, "b/"+s.Path
	head := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch {
	case !s.Before.Exists():
		from, head = "/dev/null", head+"new file mode "+longMode(s.After)+"\n"
	case !s.After.Exists():
		to, head = "/dev/null", head+"deleted file mode "+longMode(s.Before)+"\n"
	case s.Before.Mode != s.After.Mode:
		head += fmt.Sprintf("old mode %s\nnew mode %s\n", longMode(s.Before), longMode(s.After))
	}
	switch {
	case s.Before.SHA256 == s.After.SHA256:
		return head
	case s.Before.IsBinary() || s.After.IsBinary():
		return head + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	case max(len(s.Before.Data), len(s.After.Data)) > maxDiffed:
		return head + fmt.Sprintf("Files %s and %s differ, and are too large to show\n", from, to)
	default:
		return head + udiff.Unified(from, to, string(s.Before.Data), string(s.After.Data))
	}
}

// longMode spells a mode as git does, but with all its permission bits.
func longMode(f tree.File) string { return "10"[:len("100644")-len(f.Mode)] + f.Mode }
