package report

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The kinds of work, as an audit names them.
const (
	stepAction   = "step"
	commitAction = "commit"
)

// mostCommitsRead bounds the history in which agents' commits are looked for.
const mostCommitsRead = 50_000

// work is a step or a commit of agents' that no op tells of.
type work struct {
	action  string
	id      string
	at      time.Time
	title   string            // a step's tool or command, or a commit's subject
	authors []timeline.Author // of its lines
	makers  []timeline.Author // of a commit that was made in this clone
	paths   []string
	tasks   []string
}

// certainty is that of the least sure of the authors.
func (w work) certainty() timeline.Certainty {
	for _, c := range []timeline.Certainty{timeline.Unknown, timeline.Likely} {
		if slices.ContainsFunc(w.authors, func(a timeline.Author) bool { return a.Certainty == c }) {
			return c
		}
	}
	return timeline.Sure
}

// committer names who made a commit, if that is known and is not who wrote it.
func (w work) committer() string {
	if maker := timeline.Who(w.makers); maker != timeline.Who(w.authors) {
		return maker
	}
	return ""
}

// howSure says what a reader should know before trusting the authors' names.
func howSure(certainty timeline.Certainty, committer string) string {
	if committer == "" {
		return string(certainty)
	}
	return string(certainty) + "; committed by " + committer
}

// catchUp records the caller's worktree as it is now. A report is still of use if that fails.
func (f filesModel) catchUp(ctx context.Context, console *workspace.Console) {
	if err := f.timeline.CatchUp(ctx); err != nil {
		console.Warn("the latest work may be missing, since the worktree could not be recorded: %v", err)
	}
}

// eachStepSince visits the steps of all worktrees that may be an agent's, the latest first, until visit returns false.
func (f filesModel) eachStepSince(ctx context.Context, since time.Time, visit func(work) bool) error {
	return f.timeline.Steps(ctx, func(s timeline.Step) bool {
		if s.At.Before(since) {
			return false
		}
		s.Files = slices.DeleteFunc(s.Files, func(f timeline.Change) bool {
			return f.Checkout || f.Place != timeline.InTree
		})
		if s.Change != "" || s.Author.IsPersons() || len(s.Files) == 0 {
			return true
		}

		return visit(work{
			action: stepAction, id: s.Seq.ID(), at: s.At, title: text.Clip(text.Line(s.ViaFor(f.origin)), 200),
			authors: []timeline.Author{s.Author}, paths: s.Paths(), tasks: s.Tasks,
		})
	})
}

// eachCommitSince is eachStepSince for the commits on any branch that an agent made, or has lines in. It leaves
// out the lanes, whose work would be listed again as the commit that lands it.
func (f filesModel) eachCommitSince(ctx context.Context, since time.Time, visit func(work) bool) error {
	span := git.Span{
		Tips:     []string{"HEAD"},
		Branches: true,
		Except:   worktree.Prefix,
		Since:    since,
		Most:     mostCommitsRead,
	}
	return f.timeline.EachMade(ctx, timeline.Inquiry{Span: span, OnlyKnown: true}, func(m timeline.Made) bool {
		w := work{
			action: commitAction, id: m.ID, at: m.At(), title: text.Clip(m.Subject, 200),
			authors: m.Writers(), makers: m.Makers, tasks: m.Tasks,
		}
		for _, file := range m.Files {
			w.paths = append(w.paths, file.Path)
		}
		return len(w.authors) == 0 || w.at.Before(since) || visit(w)
	})
}

// refreshHoldings returns who has uncommitted lines in the caller's worktree. It looks only if it might find an agent's
// lines gone or its work lost, so that a person who works alone waits for no look.
func (f filesModel) refreshHoldings(ctx context.Context, console *workspace.Console) ([]timeline.Holding, error) {
	held, err := f.timeline.Holdings(ctx)
	if err != nil {
		return nil, err
	}

	look := f.timeline.Refresh
	if hasAgents(held) {
		look = f.timeline.Look
	}
	if err := look(ctx); err != nil {
		console.Warn("the latest losses may be missing, since the worktree could not be recorded: %v", err)
	}

	held, err = f.timeline.Holdings(ctx)
	if err != nil || !hasAgents(held) { // what is left may be out of date
		return nil, err
	}
	return held, nil
}

// fileWork is what the timeline knows of the work on some paths.
type fileWork struct {
	held  []timeline.Holding
	edits []timeline.Edit
}

// workOn returns all that is uncommitted or, given paths, what is uncommitted and what was lately edited there.
func (f filesModel) workOn(ctx context.Context, console *workspace.Console, patterns []string) (fileWork, error) {
	held, err := f.refreshHoldings(ctx, console)
	if err != nil || len(patterns) == 0 {
		return fileWork{held: held}, err
	}

	isCovered := func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
	}
	held = slices.DeleteFunc(held, func(h timeline.Holding) bool { return !isCovered(h.Path) })
	edits, err := f.timeline.Edits(ctx, isCovered)
	return fileWork{held, edits}, err
}

func hasAgents(held []timeline.Holding) bool {
	return slices.ContainsFunc(held, func(h timeline.Holding) bool { return !h.Owner.IsPersons() })
}

// maxUncommittedShown is how many of one owner's files a view names.
const maxUncommittedShown = 100

// uncommitted is one owner's lines that no commit has yet. It need not be at work any more.
type uncommitted struct {
	Agent     string            `json:"agent"`
	Files     []uncommittedFile `json:"files"`
	FileCount int               `json:"file_count"`

	who string
}

type uncommittedFile struct {
	Path      string             `json:"path"`
	Lines     int                `json:"lines"` // added and removed
	Certainty timeline.Certainty `json:"certainty"`
}

// byOwner groups holdings, in the order of their owners' names.
func byOwner(held []timeline.Holding) []uncommitted {
	all := []uncommitted{}
	for _, h := range held {
		i := slices.IndexFunc(all, func(u uncommitted) bool { return u.who == h.Owner.Who() })
		if i < 0 {
			i = len(all)
			all = append(all, uncommitted{Agent: h.Owner.Name(), who: h.Owner.Who()})
		}

		all[i].FileCount++
		if len(all[i].Files) < maxUncommittedShown {
			all[i].Files = append(all[i].Files, uncommittedFile{h.Path, h.Lines, h.Owner.Certainty})
		}
	}
	slices.SortFunc(all, func(a, b uncommitted) int { return strings.Compare(a.who, b.who) })
	return all
}

func (u uncommitted) describe() string {
	const most = 5
	var names []string
	for _, f := range firstFew(u.Files, most) {
		if f.Certainty == timeline.Likely {
			f.Path += " (likely)"
		}
		names = append(names, f.Path)
	}

	said := u.who + " in " + strings.Join(names, ", ")
	if u.FileCount > most {
		said += " and " + text.Count(u.FileCount-most, "other file")
	}
	return said
}
