package commit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
)

// indexUpdate takes the real index along with a commit.
type indexUpdate struct {
	before, after []git.Entry
	contested     []string // the files in which something staged stands against the commit
}

// planIndex gives the index the commit's changes, and keeps what others have staged on top of them.
func (a *attempt) planIndex(ctx context.Context) (update indexUpdate, err error) {
	differences, err := a.ws.Repo.Staged(ctx, a.base)
	if err != nil {
		return indexUpdate{}, err
	}
	staged := map[string]git.Entry{}
	for _, d := range differences {
		staged[d.To.Path] = d.To
	}
	isStagedByUs := a.stagedByUs()

	objects := a.ws.Repo.Objects(ctx)
	defer objects.Close()

	for _, change := range a.changes {
		path := change.To.Path
		was, isStaged := staged[path]
		if !isStaged {
			was = change.From
		}

		entry, isClean := change.To, true
		if isStaged && was != change.To && !isStagedByUs[path] {
			entry, isClean, err = a.restage(ctx, objects, change, was)
			if err != nil {
				return indexUpdate{}, err
			}
		}
		if !isClean {
			update.contested = append(update.contested, path)
		}
		update.before = append(update.before, was)
		update.after = append(update.after, entry)
	}
	return update, nil
}

// stagedByUs finds the files whose staged version is only an earlier one of the work that is committed.
func (a *attempt) stagedByUs() map[string]bool {
	found := map[string]bool{}
	for _, f := range a.share.Files {
		isAsInTree := !f.Unstaged && f.IsWhole() // a git hook may have made something else of it
		found[f.Path] = isAsInTree || f.StagedBy != nil && f.StagedBy.IsAmong(a.team())
	}
	return found
}

// restage merges a commit's change of a file into its staged version. Where the two disagree, what is staged stays.
func (a *attempt) restage(
	ctx context.Context, objects *git.Objects, change git.Difference, staged git.Entry,
) (entry git.Entry, isClean bool, err error) {
	if staged.Mode == "" || change.To.Mode == "" {
		return staged, false, nil
	}
	entry = staged
	if staged.Mode == change.From.Mode {
		entry.Mode = change.To.Mode
	}
	switch {
	case staged.ID == change.From.ID:
		entry.ID = change.To.ID
		return entry, true, nil
	case change.To.ID == change.From.ID:
		return entry, true, nil
	}

	var texts [3][]string
	for i, e := range []git.Entry{change.From, staged, change.To} {
		file, err := tree.FromGit(objects, e)
		if err != nil {
			return git.Entry{}, false, err
		}
		if file.IsBinary() || e.Mode == git.Symlink || e.Mode == git.Submodule {
			return staged, false, nil
		}
		texts[i] = slices.Collect(strings.Lines(string(file.Data)))
	}

	inTree, _ := tree.At(a.ws.Repo.Root).Observe(staged.Path) // it only decides an order
	merged, isClean := mergeStaged(texts[0], texts[1], texts[2], string(inTree.Data))
	entry.ID, err = a.ws.Repo.Store(ctx, []byte(merged))
	return entry, isClean, err
}

// edit replaces the lines of a base from one to another.
type edit struct {
	from, to int
	text     []string
	isStaged bool
}

// mergeStaged is a three-way merge in which, unlike in git's, edits side by side are no conflict. In a real one the
// staged side wins. inTree is the worktree's text, which orders two insertions at one place.
func mergeStaged(base, staged, committed []string, inTree string) (merged string, isClean bool) {
	edits := append(editsOf(base, committed, false), editsOf(base, staged, true)...)
	slices.SortStableFunc(edits, func(x, y edit) int {
		return cmp.Or(cmp.Compare(x.from, y.from), cmp.Compare(x.to, y.to))
	})

	var out []string
	isClean = true
	done := 0
	for len(edits) > 0 {
		n := meeting(edits)
		from, to := edits[0].from, slices.MaxFunc(edits[:n], func(x, y edit) int { return x.to - y.to }).to
		text, agrees := settle(base, edits[:n], from, to, inTree)
		out = append(append(out, base[done:from]...), text...)
		isClean = isClean && agrees
		done, edits = to, edits[n:]
	}
	return joinLines(append(out, base[done:]...)), isClean
}

func editsOf(base, version []string, isStaged bool) (edits []edit) {
	for _, h := range lines.Hunks(lines.Align(base, version), len(base)) {
		if h.To-h.From != h.End-h.Start {
			edits = append(edits, edit{h.From, h.To, version[h.Start:h.End], isStaged})
			continue
		}
		for k := range h.To - h.From { // so that a conflict in one line spares its neighbours
			edits = append(edits, edit{h.From + k, h.From + k + 1, version[h.Start+k : h.Start+k+1], isStaged})
		}
	}
	return edits
}

// meeting counts the first edits that have to be settled together: they overlap, or one repeats its neighbour's lines.
func meeting(edits []edit) int {
	n, end := 1, edits[0].to
	for ; n < len(edits); n++ {
		last, next := edits[n-1], edits[n]
		areInsertions := last.from == last.to && next.from == next.to
		mayRepeat := last.isStaged != next.isStaged && (areInsertions || shareWords(last.text, next.text))
		if next.from > end || next.from == end && !mayRepeat {
			break
		}
		end = max(end, next.to)
	}
	return n
}

// settle returns what some edits that meet make of the base's lines from one to another.
func settle(base []string, edits []edit, from, to int, inTree string) (text []string, agrees bool) {
	if len(edits) == 1 {
		return edits[0].text, true
	}

	staged, committed := applySide(base, edits, from, to, true), applySide(base, edits, from, to, false)
	switch {
	case includes(staged, committed, base[from:to]):
		return staged, true
	case includes(committed, staged, base[from:to]):
		return committed, true
	case from < to || shareWords(staged, committed):
		return staged, false
	}

	stagedFirst := slices.Concat(staged, committed)
	if strings.Contains(strings.ReplaceAll(inTree, "\r\n", "\n"), joinLines(stagedFirst)) {
		return stagedFirst, true
	}
	return slices.Concat(committed, staged), true
}

func applySide(base []string, edits []edit, from, to int, isStaged bool) (text []string) {
	for _, e := range edits {
		if e.isStaged == isStaged {
			text = append(append(text, base[from:e.from]...), e.text...)
			from = e.to
		}
	}
	return append(text, base[from:to]...)
}

// includes reports whether one version of some lines has all the changes that another made to them.
func includes(version, other, base []string) bool {
	inVersion, inOther, inBase := setOf(version), setOf(other), setOf(base)
	isMissing := func(line string) bool { return !inBase[bare(line)] && !inVersion[bare(line)] }
	isKept := func(line string) bool { return !inOther[bare(line)] && inVersion[bare(line)] }
	return !slices.ContainsFunc(other, isMissing) && !slices.ContainsFunc(base, isKept)
}

func shareWords(x, y []string) bool {
	inY := setOf(y)
	return slices.ContainsFunc(x, func(line string) bool { return lines.HasSubstance(line) && inY[bare(line)] })
}

func setOf(text []string) map[string]bool {
	set := map[string]bool{}
	for _, line := range text {
		set[bare(line)] = true
	}
	return set
}

func bare(line string) string { return strings.TrimSuffix(line, "\n") }

// joinLines ends a line that was the last in its version, and no longer is.
func joinLines(text []string) string {
	var b strings.Builder
	for i, line := range text {
		b.WriteString(line)
		if i < len(text)-1 && !strings.HasSuffix(line, "\n") {
			b.WriteByte('\n')
		}
	}
	return b.String()
}
