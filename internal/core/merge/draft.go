package merge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// side is one of the three versions, in the order in which git's markers have them.
type side int

const (
	ours side = iota
	base
	theirs
)

// draft is git's merge of a file: what it has settled, and the conflicts between.
type draft struct {
	versions Versions
	chunks   []chunk
	newline  string
	isEnded  bool // the result has a final newline
}

// chunk is some settled lines and the conflict after them, if there is one. Lines keep their endings.
type chunk struct {
	settled  []string
	conflict *[3][]string // by side
}

func newDraft(ctx context.Context, v Versions) (draft, error) {
	d := emptyDraft(v)
	size := markerSize(v)
	marked, err := mergeFile(ctx, [3][]byte{d.ended(v.Ours), d.ended(v.Base), d.ended(v.Theirs)}, size)
	if err != nil {
		return draft{}, err
	}
	d.chunks = readChunks(string(marked), size)
	return d, nil
}

func emptyDraft(v Versions) draft {
	d := draft{versions: v, newline: "\n", isEnded: isEnded(v.Ours)}
	if d.isEnded == isEnded(v.Base) {
		d.isEnded = isEnded(v.Theirs)
	}
	if first, _, _ := bytes.Cut(v.Ours, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		d.newline = "\r\n"
	}
	return d
}

func isEnded(text []byte) bool { return len(text) == 0 || text[len(text)-1] == '\n' }

// ended gives the last line an ending, so that writing on below it is no change to it.
func (d draft) ended(text []byte) []byte {
	if isEnded(text) {
		return text
	}
	return slices.Concat(text, []byte(d.newline))
}

// markerSize returns a length of marker that no line of the file can be taken for.
func markerSize(v Versions) int {
	size := 7
	for _, text := range [][]byte{v.Base, v.Ours, v.Theirs} {
		for line := range bytes.Lines(text) {
			size = max(size, len(line)-len(bytes.TrimLeft(line, "<|=>"))+1)
		}
	}
	return size
}

// mergeFile lets git decide which changes meet, since people already know its rule.
func mergeFile(ctx context.Context, texts [3][]byte, markerSize int) ([]byte, error) {
	dir, err := os.MkdirTemp("", "belay-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	names := []string{"ours", "base", "theirs"}
	for i, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), texts[i], 0o600); err != nil {
			return nil, err
		}
	}

	args := []string{"merge-file", "--stdout", "--quiet", "--diff3", fmt.Sprint("--marker-size=", markerSize)}
	marked, err := git.Run(ctx, dir, append(args, names...)...)
	if err != nil && !reportsConflicts(err) {
		return nil, err
	}
	return marked, nil
}

// reportsConflicts reads the exit status of git merge-file, which is the number of conflicts.
func reportsConflicts(err error) bool {
	const mostConflicts = 127 // a higher status is a failure

	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() > 0 && exit.ExitCode() <= mostConflicts
}

func readChunks(marked string, markerSize int) (chunks []chunk) {
	var markers []string
	for _, sign := range "<|=>" {
		markers = append(markers, strings.Repeat(string(sign), markerSize))
	}

	var c chunk
	next := 0 // of the markers
	for line := range strings.Lines(marked) {
		switch {
		case !strings.HasPrefix(line, markers[next]) && next == 0:
			c.settled = append(c.settled, line)
		case !strings.HasPrefix(line, markers[next]):
			c.conflict[next-1] = append(c.conflict[next-1], line)
		case next == 0:
			c.conflict = new([3][]string)
			next++
		case next < len(markers)-1:
			next++
		default:
			chunks = append(chunks, c)
			c, next = chunk{}, 0
		}
	}
	return append(chunks, c)
}

// wholeConflict is a draft in which all that the two sides do not share is one conflict.
func wholeConflict(v Versions) draft {
	d := emptyDraft(v)
	a := slices.Collect(strings.Lines(string(d.ended(v.Ours))))
	b := slices.Collect(strings.Lines(string(d.ended(v.Theirs))))
	d.chunks = []chunk{{conflict: &[3][]string{ours: a, theirs: b}}}
	return d
}

func (d draft) hasConflicts() bool { return len(d.chunks) > 1 }

// version returns the file with all that is settled, and with one side of each conflict.
func (d draft) version(s side) []byte {
	text, _ := d.render(func(n int) (string, bool) { return strings.Join(d.chunks[n].conflict[s], ""), true })
	return text
}

// marked returns the file with git's usual conflict markers.
func (d draft) marked() []byte {
	d.isEnded = true
	text, _ := d.render(func(n int) (string, bool) {
		a, b := d.chunks[n].conflict[ours], d.chunks[n].conflict[theirs]
		above, below := sharedEnds(a, b)
		return strings.Join(slices.Concat(
			a[:above],
			[]string{"<<<<<<< ours" + d.newline}, a[above:len(a)-below],
			[]string{"=======" + d.newline}, b[above:len(b)-below],
			[]string{">>>>>>> theirs" + d.newline},
			a[len(a)-below:],
		), ""), true
	})
	return text
}

// sharedEnds counts the lines that two texts both begin with, and the further ones that they both end with.
func sharedEnds(a, b []string) (above, below int) {
	most := min(len(a), len(b))
	for above < most && a[above] == b[above] {
		above++
	}
	for above+below < most && a[len(a)-1-below] == b[len(b)-1-below] {
		below++
	}
	return above, below
}

// render writes the file out with what a function makes of each chunk's conflict, unless that gives up.
func (d draft) render(settle func(chunk int) (string, bool)) (text []byte, isWhole bool) {
	for n, c := range d.chunks {
		text = append(text, strings.Join(c.settled, "")...)
		if c.conflict == nil {
			continue
		}
		settled, isSettled := settle(n)
		if !isSettled {
			return nil, false
		}
		text = append(text, settled...)
	}

	if !d.isEnded {
		text = bytes.TrimSuffix(text, []byte(d.newline))
	}
	return text, true
}
