package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Heading is a commit without what it changes.
type Heading struct {
	ID        string
	Subject   string
	Committed time.Time
	Agents    []string // that its trailers name as the authors of its work
	Tasks     []string // that its trailers name
	IsCutOff  bool     // a shallow clone lacks its parents, so it seems to have made every file
}

// Span selects commits.
type Span struct {
	Tips     []string // full ids or HEAD; one that begins with "^" leaves out what it leads to
	Branches bool     // all of them are tips too
	Except   string   // but not the branches whose names begin so
	Path     string   // only the commits that changed this file, also under an earlier name
	Since    time.Time
	Most     int // 0 for all
}

// Headings returns the commits of a span, the latest first, and none before its children.
func (r Repo) Headings(ctx context.Context, span Span) ([]Heading, error) {
	const format = "--format=%H%n%ct%n%an%n%ae%n%s%n%(trailers:key=Belay-Author,key=Belay-Task,unfold)"
	args := []string{"log", "-z", format, "--ignore-missing", "--no-show-signature", "--no-notes"}
	if span.Most != 1 { // to sort them, git may have to walk all of the history
		args = append(args, "--date-order")
	}
	if span.Most > 0 {
		args = append(args, fmt.Sprint("-", span.Most))
	}
	if span.Since.Unix() > 0 {
		args = append(args, fmt.Sprint("--max-age=", span.Since.Unix()))
	}
	if span.Except != "" {
		args = append(args, "--exclude="+span.Except+"*")
	}
	if span.Branches {
		args = append(args, "--branches")
	}
	args = append(args, span.Tips...)
	if span.Path == "" {
		args = append(args, "--")
	} else {
		args = append(args, "--follow", "--", span.Path)
	}

	fields, err := r.runFields(ctx, args...)
	if err != nil {
		return nil, err
	}
	shallow, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow")) // a whole clone has none
	cutOff := strings.Fields(string(shallow))

	var all []Heading
	for _, field := range fields {
		h, isHeading := parseHeading(field)
		if isHeading {
			h.IsCutOff = slices.Contains(cutOff, h.ID)
			all = append(all, h)
		}
	}
	return all, nil
}

func parseHeading(field string) (Heading, bool) {
	const id, committed, name, address, subject, trailers = 0, 1, 2, 3, 4, 5
	rows := strings.Split(field, "\n")
	if len(rows) < trailers {
		return Heading{}, false
	}
	seconds, _ := strconv.ParseInt(rows[committed], 10, 64) // git wrote it
	h := Heading{ID: rows[id], Subject: rows[subject], Committed: time.Unix(seconds, 0)}

	for _, row := range rows[trailers:] {
		key, value, _ := strings.Cut(row, ":")
		value = strings.TrimSpace(value)
		isUser := value == rows[name] && rows[address] != "belay@localhost" // a person's lane names them too
		switch {
		case value == "":
		case strings.EqualFold(key, "Belay-Task"):
			h.Tasks = append(h.Tasks, value)
		case !isUser && !slices.Contains(h.Agents, value):
			h.Agents = append(h.Agents, value)
		}
	}
	return h, true
}

// ChangesOf returns what some commits change, by their ids. A file that was renamed has two paths, and a merge changes
// nothing.
func (r Repo) ChangesOf(ctx context.Context, commits []string) (map[string][]Difference, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	out, err := r.runWithInput(ctx, []byte(strings.Join(commits, "\n")+"\n"),
		"diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--find-renames", "--no-abbrev")
	return parseChanges(splitAtNUL(string(out))), err
}

func parseChanges(fields []string) map[string][]Difference {
	changes := map[string][]Difference{}
	commit := ""
	for len(fields) > 0 {
		if !strings.HasPrefix(fields[0], ":") {
			commit, fields = fields[0], fields[1:]
			continue
		}

		paths := 1
		if strings.Contains(fields[0], " R") {
			paths = 2
		}
		if len(fields) <= paths {
			break
		}
		for _, d := range parseRawDiff(fields[:2]) {
			d.To.Path = fields[paths]
			changes[commit] = append(changes[commit], d)
		}
		fields = fields[paths+1:]
	}
	return changes
}

// Origin is where a line first was, apart from its spacing.
type Origin struct {
	Commit, Path string
	Line         int // from 1
}

// Blame finds the commit that wrote a line of a file in the worktree. It finds none for a line that is not committed.
func (r Repo) Blame(ctx context.Context, path string, line int) (origin Origin, found bool) {
	out, err := Run(ctx, r.Root, "blame", "--porcelain", "-w", "-M", "--no-textconv", "--ignore-revs-file=",
		fmt.Sprintf("-L%d,%d", line, line), "--", path)
	if err != nil { // as for a file that git does not track
		return Origin{}, false
	}
	if _, err := fmt.Sscan(string(out), &origin.Commit, &origin.Line); err != nil || isZeros(origin.Commit) {
		return Origin{}, false
	}

	_, rest, _ := strings.Cut(string(out), "\nfilename ")
	origin.Path, _, _ = strings.Cut(rest, "\n")
	if unquoted, err := strconv.Unquote(origin.Path); err == nil && origin.Path[0] == '"' {
		origin.Path = unquoted
	}
	return origin, true
}
