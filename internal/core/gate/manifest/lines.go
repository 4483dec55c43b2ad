package manifest

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Agents that share a file record and commit their lines in any order, so their changes form no chain of versions.
// Each change therefore also sums up its lines, in a way that does not depend on what else the file holds.

const (
	maxSummed   = 4 << 20 // bytes of one version
	mostInParts = 12      // changes of which every selection is tried
)

// LinesOf sums up what a step does to a text file. It returns nothing for any other file.
func LinesOf(s tree.Step) record.Lines {
	for _, f := range []tree.File{s.Before, s.After} {
		if f.IsBinary() || len(f.Data) > maxSummed || f.Mode == git.Symlink || f.Mode == git.Submodule {
			return record.Lines{}
		}
	}

	before, after := lines.Split(s.Before.Data), lines.Split(s.After.Data)
	sum := hashOf(shapeOf(s.After)) - hashOf(shapeOf(s.Before))
	count := 0
	for _, h := range lines.Hunks(lines.Align(before, after), len(before)) {
		for _, line := range after[h.Start:h.End] {
			sum += hashOf(line)
		}
		for _, line := range before[h.From:h.To] {
			sum -= hashOf(line)
		}
		count += h.End - h.Start + h.To - h.From
	}
	return record.Lines{Sum: fmt.Sprintf("%016x", sum), Count: count}
}

// shapeOf spells what no line shows. No line equals it.
func shapeOf(f tree.File) string {
	isOpenEnded := len(f.Data) > 0 && f.Data[len(f.Data)-1] != '\n'
	return fmt.Sprint("\n", tree.GitMode(f.Image), isOpenEnded)
}

func hashOf(line string) uint64 {
	sum := sha256.Sum256([]byte(strings.TrimSuffix(line, "\r")))
	return binary.BigEndian.Uint64(sum[:])
}

// tally is the lines of some changes together.
type tally struct {
	sum   uint64
	count int
}

func (t tally) plus(other tally) tally { return tally{t.sum + other.sum, t.count + other.count} }

func tallyOf(l record.Lines) (tally, bool) {
	sum, err := strconv.ParseUint(l.Sum, 16, 64)
	return tally{sum, l.Count}, err == nil
}

// AddUp reports whether some of the changes to a shared file, given latest first, have together just the lines of a
// step. A sum misses a line that was only moved, so the step may not have more lines than they do.
func AddUp(s tree.Step, changes []record.File) bool {
	if !slices.ContainsFunc(changes, func(f record.File) bool { return f.Shared }) {
		return false
	}
	want, ok := tallyOf(LinesOf(s))
	if !ok {
		return false
	}

	var parts []tally
	for _, f := range changes {
		if part, ok := tallyOf(f.Lines); ok {
			parts = append(parts, part)
		}
	}
	latest := min(len(parts), mostInParts)
	counts := selections(parts[:latest])

	// The older ones count in a row, as far back as need be.
	var older tally
	for _, next := range append(parts[latest:], tally{}) {
		count, found := counts[want.sum-older.sum]
		if found && want.count <= count+older.count {
			return true
		}
		older = older.plus(next)
	}
	return false
}

// selections returns the sum of each selection of parts, with the most lines that have that sum.
func selections(parts []tally) map[uint64]int {
	all := []tally{{}}
	for _, part := range parts {
		for _, without := range all {
			all = append(all, without.plus(part))
		}
	}

	counts := make(map[uint64]int, len(all))
	for _, t := range all {
		counts[t.sum] = max(counts[t.sum], t.count)
	}
	return counts
}
