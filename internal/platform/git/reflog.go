package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Each line of a reflog is one move: "FROM TO AUTHOR TIME", a tab, and the reason, such as "commit: Fix it".
const (
	headReflog = "logs/HEAD"
	maxReflog  = 1 << 30 // bytes
)

// Mark is a place in HEAD's reflog. Taking one starts no process.
type Mark int64

// Mark returns the present place.
func (r Repo) Mark() Mark {
	info, err := os.Stat(r.Own(headReflog))
	if err != nil {
		return 0
	}
	return Mark(info.Size())
}

// Stamp changes whenever HEAD moves or the index is written. Taking it starts no process.
func (r Repo) Stamp() string {
	info, err := os.Stat(r.Own("index"))
	if err != nil {
		return fmt.Sprint(r.Mark())
	}
	return fmt.Sprint(r.Mark(), info.Size(), info.ModTime().UnixNano())
}

// Visited returns the commits that HEAD has been moved to since a mark, in that order.
func (r Repo) Visited(since Mark) []string {
	log, _ := r.reflogSince(since) // what was read still counts
	return slices.Compact(reflogTargets(log))
}

// BeforeCommits returns what HEAD was before the plain commits that were made here since a mark and since its last
// other move, such as a pull. It returns "" if there are none, or git keeps no reflog. Before a repository's first
// commit, HEAD counts as the empty tree.
func (r Repo) BeforeCommits(ctx context.Context, since Mark) (string, error) {
	log, err := r.reflogSince(since)
	if err != nil {
		return "", err
	}

	before := beforeLastCommits(log)
	if before != "" && isZeros(before) {
		return r.EmptyTree(ctx)
	}
	return before, nil
}

// Making is a move of HEAD to a commit that the same command made.
type Making struct {
	From, To      string // From is empty before a branch's first commit
	IsReplay      bool   // a rebase or a pick made it of another commit
	IsUnexplained bool   // the move gives no reason, so the commit may be an old one
}

// Makings returns those since a mark, in their order.
func (r Repo) Makings(since Mark) []Making {
	log, _ := r.reflogSince(since) // what was read still counts
	return parseMakings(log)
}

func parseMakings(log []byte) (all []Making) {
	for move := range strings.Lines(string(log)) {
		about, reason, _ := strings.Cut(strings.TrimSuffix(move, "\n"), "\t")
		words := strings.Fields(about)
		if len(words) < 3 || len(words[0]) != len(words[1]) || isZeros(words[1]) {
			continue
		}
		m := Making{From: words[0], To: words[1], IsUnexplained: reason == ""}
		if isZeros(m.From) {
			m.From = ""
		}

		action, detail, _ := strings.Cut(reason, ": ")
		verb, _, _ := strings.Cut(action, " ")
		isReplayStep := func(step string) bool { return strings.HasSuffix(action, "("+step+")") }
		m.IsReplay = verb == "cherry-pick" ||
			slices.ContainsFunc([]string{"pick", "reword", "edit", "squash", "fixup", "continue"}, isReplayStep)
		isNew := verb == "commit" || verb == "revert" || verb == "am" || strings.HasPrefix(detail, "Merge made by")
		if isNew || m.IsReplay || m.IsUnexplained {
			all = append(all, m)
		}
	}
	return all
}

// reflogSince returns the moves of HEAD after a mark. There are none if git keeps no reflog.
func (r Repo) reflogSince(since Mark) ([]byte, error) {
	f, err := os.Open(r.Own(headReflog))
	if err != nil {
		return nil, nil
	}
	defer f.Close()

	return io.ReadAll(io.NewSectionReader(f, int64(since), maxReflog))
}

// beforeLastCommits returns where the run of plain commits at the end of a reflog began, or "".
func beforeLastCommits(log []byte) string {
	before := ""
	for move := range strings.Lines(string(log)) {
		from, rest, _ := strings.Cut(move, " ")
		if strings.HasPrefix(rest, from+" ") { // HEAD stayed where it was, as for a new branch
			continue
		}

		_, reason, _ := strings.Cut(rest, "\t")
		isPlainCommit := strings.HasPrefix(reason, "commit") && !strings.HasPrefix(reason, "commit (merge)")
		switch {
		case !isPlainCommit:
			before = ""
		case before == "":
			before = from
		}
	}
	return before
}

// reflogTargets returns the commit that each move led to. It passes over a line whose start was cut off.
func reflogTargets(log []byte) []string {
	var commits []string
	for move := range strings.Lines(string(log)) {
		from, rest, _ := strings.Cut(move, " ")
		to, _, hasAuthor := strings.Cut(rest, " ")
		isWhole := hasAuthor && len(from) == len(to)
		if isWhole && !isZeros(to) {
			commits = append(commits, to)
		}
	}
	return commits
}
