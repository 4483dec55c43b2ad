package timelinecmd

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/term"
)

type showInput struct {
	stepInput
	Paths   []string `json:"paths" is:"pattern" doc:"Only the diff of these files, folders or globs"`
	Restore bool     `json:"restore" doc:"Show what restore would do now, in place of the step's diff"`
	Budget  int      `json:"budget" is:"min=1 max=16777216 default=24576" doc:"About the most bytes of the diff to return"`
}

type shown struct {
	item
	Head []move `json:"head,omitempty"`
	diff
	Restore *preview `json:"restore,omitempty"`
}

type move struct {
	Folder string `json:"folder,omitempty"` // of a submodule
	From   string `json:"from"`
	To     string `json:"to"`
	Branch string `json:"branch,omitempty"`
}

func (s shown) Print(p *term.Page) {
	s.item.Print(p)
	p.Field("via", s.Via)
	for _, m := range s.Head {
		p.Field("HEAD", fmt.Sprintf("%.12s to %.12s %s %s", m.From, m.To, m.Branch, m.Folder))
	}
	if s.Diff != "" {
		p.Text("\n" + s.Diff)
	}
	if s.Restore != nil {
		s.Restore.Print(p)
	}
}

func show(c *action.Call, in showInput) (out shown, err error) {
	const mostFiles = 300
	t, err := open(c)
	if err != nil {
		return out, err
	}
	step, err := t.Find(c.Ctx, in.ID)
	if err != nil {
		return out, err
	}
	lost, err := lossesOf(c.Ctx, t, step)
	if err != nil {
		return out, err
	}

	out.item = itemOf(c.Workspace, step, lost, mostFiles)
	for _, m := range step.Moves {
		out.Head = append(out.Head, move{Folder: m.Part, From: m.From, To: m.To, Branch: m.Branch})
	}

	if in.Restore {
		out.Restore, err = previewRestore(c.Ctx, c.Workspace, t, step, in)
		return out, err
	}

	there, _ := timelineOf(step, t)
	files := slices.DeleteFunc(slices.Clone(step.Files), func(f timeline.Change) bool {
		return len(in.Paths) > 0 && !covers(in.Paths, f.Path)
	})
	out.diff, err = stepDiff(c.Ctx, c.Workspace, there, files, in.Budget)
	return out, err
}
