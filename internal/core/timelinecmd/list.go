package timelinecmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// mostListed bounds the files that one item names.
const mostListed = 50

type listInput struct {
	Paths  []string     `json:"paths" is:"pattern" doc:"Only steps on these files, folders or globs"`
	Author string       `json:"author" is:"word" doc:"Only steps that may be this agent's, or outside"`
	Since  action.Since `json:"since" is:"line" doc:"A date, or a time ago like 2h"`
	Lost   bool         `json:"lost" doc:"Only steps with an open loss"`
	action.Paging
}

// Check implements action.Checker.
func (in *listInput) Check(issues *fault.Issues) {
	if in.Since != "" {
		in.Since.Check("since", issues)
	}
}

// item is a step as lists show it.
type item struct {
	ID         string             `json:"id"`
	At         time.Time          `json:"at"`
	Agent      string             `json:"agent"`
	Candidates []string           `json:"candidates,omitempty"` // if the agent is not known
	Certainty  timeline.Certainty `json:"certainty"`
	Via        string             `json:"via"`
	Worktree   string             `json:"worktree"`
	Files      []string           `json:"files"`
	FileCount  int                `json:"file_count"`
	Lost       []lostFile         `json:"lost"`
	LostCount  int                `json:"lost_count"`
	Dropped    []string           `json:"dropped,omitempty"` // commits and stashes, which are kept
	Removed    string             `json:"removed,omitempty"` // the folder of a worktree
	Change     string             `json:"change,omitempty"`  // the gate's
}

type lostFile struct {
	Path  string `json:"path"`
	Owner string `json:"owner"`
	Kept  bool   `json:"kept"` // or else there is no copy
}

func itemOf(step timeline.Step, lost []timeline.Loss, most int) item {
	paths := step.Paths()
	it := item{
		ID: step.Seq.ID(), At: step.At.UTC(), Agent: step.Author.Name(), Certainty: step.Author.Certainty, Via: step.Via,
		Worktree: step.Worktree, Files: paths[:min(len(paths), most)], FileCount: len(paths) + step.Omitted,
		Lost: []lostFile{}, LostCount: len(lost), Change: step.Change,
	}
	if step.Author.Certainty == timeline.Unknown {
		it.Candidates = step.Author.Names()
	}
	for _, l := range lost[:min(len(lost), most)] {
		it.Lost = append(it.Lost, lostFile{l.Path, l.Owner.Name(), l.IsKept()})
	}
	for _, pin := range step.Dropped {
		it.Dropped = append(it.Dropped, pin.Commit)
	}
	if step.Removed != nil {
		it.Removed = step.Removed.Root
	}
	return it
}

// Print implements term.Printer.
func (it item) Print(p *term.Page) {
	const few = 3
	var what []string
	if len(it.Files) > few {
		what = append(what, fmt.Sprintf("%s and %d more", strings.Join(it.Files[:few], ", "), it.FileCount-few))
	} else if len(it.Files) > 0 {
		what = append(what, strings.Join(it.Files, ", "))
	}
	if it.Removed != "" {
		what = append(what, "removed the worktree")
	}
	for _, commit := range it.Dropped {
		what = append(what, fmt.Sprintf("dropped %.12s", commit))
	}
	about := []string{it.At.Local().Format("Jan 2 15:04:05"), string(it.Certainty)}
	if it.Worktree != git.MainWorktree {
		about = append(about, "in "+it.Worktree)
	}
	if it.Via != "" {
		about = append(about, text.Clip(it.Via, 60))
	}
	p.Row(it.ID, it.Agent, strings.Join(what, "; ")+" ("+strings.Join(about, ", ")+")")
	for _, l := range it.Lost[:min(len(it.Lost), few)] {
		way := "`belay restore " + it.ID + "` brings it back"
		if !l.Kept {
			way = "it was not kept"
		}
		p.Text(text.Line(fmt.Sprintf("LOST in %s, owned by %s; %s", l.Path, l.Owner, way)))
	}
	if it.LostCount > few {
		p.Line("LOST in %d more.", it.LostCount-few)
	}
}

func list(c *action.Call, in listInput) (out action.List[item], err error) {
	t, err := open(c)
	if err != nil {
		return out, err
	}
	open, err := t.Losses(c.Ctx)
	if err != nil {
		return out, err
	}
	lost := map[timeline.Seq][]timeline.Loss{}
	for _, l := range open {
		lost[l.Step] = append(lost[l.Step], l)
	}

	out.Items = []item{}
	since := in.Since.At(time.Now())
	err = t.Steps(c.Ctx, func(step timeline.Step) bool {
		if step.At.Before(since) || in.Lost && (len(open) == 0 || step.Seq < open[len(open)-1].Step) {
			return false
		}
		if !in.admits(step) || in.Lost && len(lost[step.Seq]) == 0 {
			return true
		}
		if out.Total >= max(store.CountCap, in.Offset+in.Limit) {
			out.TotalCapped = true
			return false
		}
		if out.Total >= in.Offset && len(out.Items) < in.Limit {
			out.Items = append(out.Items, itemOf(step, lost[step.Seq], mostListed))
		}
		out.Total++
		return true
	})
	return out, err
}

func (in listInput) admits(step timeline.Step) bool {
	isTheirs := in.Author == "" || in.Author == step.Author.Name() || slices.Contains(step.Author.Names(), in.Author)
	isOnPaths := slices.ContainsFunc(step.Files, func(f timeline.Change) bool { return covers(in.Paths, f.Path) })
	return isTheirs && (len(in.Paths) == 0 || isOnPaths)
}

func covers(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
}
