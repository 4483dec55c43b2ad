package timelinecmd

import (
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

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
	Change     string             `json:"change,omitempty"`  // the id of the change that made the step
	Here       bool               `json:"here"`              // it was made in the caller's worktree
	Tasks      []string           `json:"tasks,omitempty"`   // that its agent held
	Said       string             `json:"said,omitempty"`    // of its open losses
}

type lostFile struct {
	Path  string `json:"path"`
	Owner string `json:"owner"`
	Kept  bool   `json:"kept"` // or else there is no copy

	who string // the owner, for a sentence
}

func itemOf(ws *workspace.Workspace, step timeline.Step, lost []timeline.Loss, most int) item {
	paths := step.Paths()
	it := item{
		ID:        step.Seq.ID(),
		At:        step.At.UTC(),
		Agent:     step.Author.Name(),
		Certainty: step.Author.Certainty,
		Via:       step.ViaFor(ws.Origin),
		Here:      step.Worktree == ws.Repo.Worktree,
		Tasks:     step.Tasks,
		Worktree:  step.Worktree,
		Files:     paths[:min(len(paths), most)],
		FileCount: len(paths) + step.Omitted,
		Lost:      []lostFile{},
		LostCount: len(lost),
		Change:    step.Change,
	}

	if step.Author.Certainty == timeline.Unknown {
		it.Candidates = step.Author.Names()
	}
	for _, l := range lost[:min(len(lost), most)] {
		it.Lost = append(it.Lost, lostFile{Path: l.Path, Owner: l.Owner.Name(), Kept: l.IsKept(), who: l.Owner.Who()})
	}
	for _, pin := range step.Dropped {
		it.Dropped = append(it.Dropped, pin.Commit)
	}
	if step.Removed != nil {
		it.Removed = folderFor(ws, step.Removed.Root)
	}
	if len(lost) > 0 {
		it.Said = text.Line(timeline.Describe(lost))
	}
	return it
}

// few is how many of its files an item names in print.
const few = 3

// Print implements term.Printer.
func (it item) Print(p *term.Page) {
	p.Row(it.ID, it.Agent, it.what()+" ("+it.circumstances()+")")

	for _, l := range it.Lost[:min(len(it.Lost), few)] {
		way := "`belay restore " + it.ID + "` brings it back"
		if !l.Kept {
			way = "it was not kept"
		}
		p.Text(text.Line(fmt.Sprintf("LOST in %s, owned by %s; %s", l.Path, l.who, way)))
	}
	if it.LostCount > few {
		p.Line("LOST in %d more.", it.LostCount-few)
	}
}

// what says what the step did.
func (it item) what() string {
	var parts []string
	if len(it.Files) > few {
		parts = append(parts, fmt.Sprintf("%s and %d more", strings.Join(it.Files[:few], ", "), it.FileCount-few))
	} else if len(it.Files) > 0 {
		parts = append(parts, strings.Join(it.Files, ", "))
	}
	if it.Removed != "" {
		parts = append(parts, "removed the worktree")
	}
	for _, commit := range it.Dropped {
		parts = append(parts, fmt.Sprintf("dropped %.12s", commit))
	}
	return strings.Join(parts, "; ")
}

// circumstances says when, where and by what means.
func (it item) circumstances() string {
	parts := []string{it.At.Local().Format("Jan 2 15:04:05"), string(it.Certainty)}
	if it.Worktree != git.MainWorktree {
		parts = append(parts, "in "+it.Worktree)
	}
	if it.Via != "" {
		parts = append(parts, text.Clip(it.Via, 60))
	}
	return strings.Join(parts, ", ")
}
