package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxRoundsShown  = 20
	maxFilesPrinted = 100
	maxNoteShown    = 2000 // bytes
)

// Case is all that a reviewer needs to know of a task.
type Case struct {
	Entry
	Summary  string    `json:"summary"`
	Worktree string    `json:"worktree"`
	Base     string    `json:"base,omitempty"`
	Files    []File    `json:"files"`
	LeftOut  []string  `json:"left_out,omitempty"` // what its lane holds and cannot land
	Rounds   []Verdict `json:"rounds"`
	Diff     string    `json:"diff"` // the task's lines; only task.review fills it in

	MoreRounds bool `json:"more_rounds,omitempty"` // there are earlier ones
}

// Print implements term.Printer.
func (c Case) Print(p *term.Page) {
	c.Entry.Print(p)
	p.Field("summary", c.Summary)
	p.Field("worktree", c.Worktree)
	if c.Base != "" {
		p.Field("to read", fmt.Sprintf("git -C %s diff %.12s", c.Worktree, c.Base))
	}
	p.Field("digest", c.Digest)
	p.Field("changed since", text.Some(c.Changed, 10))
	p.Field("barred", c.Barred)

	for _, f := range c.Files[:min(len(c.Files), maxFilesPrinted)] {
		p.Field("file", fmt.Sprintf("%.12s %s", cmp.Or(f.SHA256, "deleted"), f.Path))
	}
	p.Field("left out", worktree.DescribeLeftOut(c.LeftOut))
	for _, round := range c.Rounds {
		p.Field("round", round.String())
		for _, comment := range round.Comments {
			p.Field("comment", comment.String())
		}
	}

	if len(c.Diff) <= maxDiffPrinted {
		p.Text(c.Diff)
		return
	}
	p.Text(c.Diff[:strings.LastIndexByte(c.Diff[:maxDiffPrinted], '\n')+1])
	p.Aside("The diff is cut here; --json has up to %s of it, and `belay task diff` all.", text.Size(maxDiff))
}

func show(c *action.Call, tx *store.Tx, id string) (Case, error) {
	s, err := submissionNamed(c.Ctx, c.Workspace, tx, id)
	if err != nil {
		return Case{}, err
	}
	shown, err := s.describe(c.Ctx, c.Workspace, tx)
	if err != nil {
		return Case{}, err
	}

	shown.Diff, err = s.diff(c.Ctx, c.Workspace, tx)
	return shown, err
}

// CaseOf returns what there is to judge of the named task, which must be in review.
func CaseOf(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string) (Case, error) {
	s, err := submissionNamed(ctx, ws, tx, name)
	if err != nil {
		return Case{}, err
	}
	return s.describe(ctx, ws, tx)
}

func submissionNamed(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string) (*submission, error) {
	task, err := tx.Get(name, record.Tasks)
	if err != nil {
		return nil, err
	}
	return loadSubmission(ctx, ws, tx, task)
}

func (s *submission) describe(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (Case, error) {
	task := s.task
	rounds, hasMore, err := latestRounds(tx, task.ID)
	if err != nil {
		return Case{}, err
	}

	var leftOut []string
	isInLane := s.base != "" && s.repo.Worktree != git.MainWorktree
	if isInLane {
		leftOut, err = worktree.LeftOut(ctx, s.repo)
		if err != nil {
			return Case{}, err
		}
	}

	return Case{
		Entry:      s.entry(ctx, ws, tx),
		Summary:    task.Get(record.Summary),
		Worktree:   s.repo.Root,
		Base:       s.base,
		Files:      s.files,
		LeftOut:    leftOut,
		Rounds:     rounds,
		MoreRounds: hasMore,
	}, nil
}

// latestRounds returns a task's last few rounds, oldest first.
func latestRounds(tx *store.Tx, task string) (rounds []Verdict, hasMore bool, err error) {
	q := store.Belonging(task, record.Review)
	q.Limit = maxRoundsShown + 1
	records, err := tx.Records(q)
	if err != nil {
		return nil, false, err
	}

	rounds = []Verdict{}
	for _, r := range slices.Backward(records[:min(len(records), maxRoundsShown)]) {
		rounds = append(rounds, verdictOf(r))
	}
	return rounds, len(records) > maxRoundsShown, nil
}

// Verdict is a round as replies show it.
type Verdict struct {
	ID     string    `json:"id"`
	Status string    `json:"status"`
	By     string    `json:"by"`
	Person bool      `json:"person"`
	Model  string    `json:"model,omitempty"`
	At     time.Time `json:"at"`
	Digest string    `json:"digest"`
	Note   string    `json:"note,omitempty"`
	Reason string    `json:"reason,omitempty"`

	Comments []Comment `json:"comments,omitempty"`
}

func verdictOf(r *record.Record) Verdict {
	by := r.First.Actor
	return Verdict{
		ID:     r.ID,
		Status: r.Standing(),
		By:     by.Name,
		Person: by.Person,
		Model:  by.Model,
		At:     r.CreatedAt(),
		Digest: r.Get(record.Digest),
		Note:   text.Clip(r.Get(record.Body), maxNoteShown),
		Reason: r.Get(record.Reason),

		Comments: CommentsOf(r),
	}
}

func (v Verdict) String() string {
	role := cmp.Or(v.Model, "an agent")
	if v.Person {
		role = "a person"
	}

	s := fmt.Sprintf("%s by %s (%s)", inWords(v.Status), v.By, role)
	if v.Reason != "" {
		s += ", because: " + v.Reason
	}
	return strings.TrimSuffix(s+": "+v.Note, ": ")
}

// inWords spells a status such as changes_requested for a sentence.
func inWords(status string) string { return strings.ReplaceAll(status, "_", " ") }
