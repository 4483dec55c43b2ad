package git

import (
	"context"
	"fmt"
	"strings"
)

// LineCommit is the commit that wrote a line.
type LineCommit struct {
	ID      string
	Subject string
}

// BlameLines returns the commits of a file's lines by their numbers, from the first to the last. It leaves out those
// that are not committed.
func (r Repo) BlameLines(ctx context.Context, path string, first, last int) map[int]LineCommit {
	out, err := Run(ctx, r.Root, "blame", "--line-porcelain", "-w", "-M", "--no-textconv", "--ignore-revs-file=",
		fmt.Sprintf("-L%d,%d", first, last), "--", path)
	if err != nil { // as for a file that git does not track
		return nil
	}

	var (
		commits     = map[int]LineCommit{}
		id          string
		was, number int
	)
	for line := range strings.Lines(string(out)) {
		subject, isSubject := strings.CutPrefix(line, "summary ")
		switch {
		case id == "":
			if _, err := fmt.Sscan(line, &id, &was, &number); err != nil {
				return commits
			}
		case isSubject && !isZeros(id):
			commits[number] = LineCommit{ID: id, Subject: strings.TrimSpace(subject)}
		case line[0] == '\t': // the line's own text ends its entry
			id = ""
		}
	}
	return commits
}
