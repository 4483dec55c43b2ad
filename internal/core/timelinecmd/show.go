package timelinecmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type showInput struct {
	stepInput
	Paths []string `json:"paths" is:"pattern" doc:"Only the diff of these files, folders or globs"`
}

type shown struct {
	item
	Head []move `json:"head,omitempty"`
	Diff string `json:"diff"`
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
}

func show(c *action.Call, in showInput) (out shown, err error) {
	const mostFiles = 300
	t, err := open(c.Ctx, c.Workspace, c.Unready)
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

	out.item = itemOf(step, lost, mostFiles)
	for _, m := range step.Moves {
		out.Head = append(out.Head, move{Folder: m.Part, From: m.From, To: m.To, Branch: m.Branch})
	}

	there, _ := timelineOf(step, t)
	out.Diff, err = stepDiff(c.Ctx, there, step, in.Paths)
	return out, err
}

// stepDiff returns the diff of some of a step's files, or of all, as far as it fits in a reply.
func stepDiff(ctx context.Context, t timeline.Timeline, step timeline.Step, paths []string) (string, error) {
	const budget = 24 << 10
	var diff strings.Builder
	for i, f := range step.Files {
		if len(paths) > 0 && !covers(paths, f.Path) {
			continue
		}
		if diff.Len() >= budget {
			fmt.Fprintf(&diff, "(cut here, with %s to go; paths picks some)\n", text.Count(len(step.Files)-i, "file"))
			break
		}

		one, err := fileDiff(ctx, t, f, budget-diff.Len())
		if err != nil {
			return "", err
		}
		diff.WriteString(one)
	}
	return secret.Redact(diff.String()), nil
}

func fileDiff(ctx context.Context, t timeline.Timeline, f timeline.Change, budget int) (string, error) {
	name := strings.ToValidUTF8(f.Path, "\uFFFD")
	if f.Place == timeline.InCommits {
		return fmt.Sprintf("%s %s: it had commits that no remote has\n", f.Op(), name), nil
	}
	if (f.Local || t.IsLocal(f.Path)) && !t.Repo().Tracks(ctx, f.Path) {
		return fmt.Sprintf("%s %s: it is a local file, whose content is not shown\n", f.Op(), name), nil
	}

	before, beforeErr := t.File(ctx, f, f.Before)
	after, afterErr := t.File(ctx, f, f.After)
	err := errors.Join(beforeErr, afterErr)
	if errors.Is(err, blob.ErrLost) {
		return fmt.Sprintf("%s %s: %s\n", f.Op(), name, text.Line(err.Error())), nil
	}
	if err != nil {
		return "", err
	}

	if before.Exists() && after.Exists() && tree.GitMode(before.Image) == tree.GitMode(after.Image) {
		before.Mode = after.Mode
	}
	diff := patch.Diff([]tree.Step{{Path: f.Path, Before: before, After: after}}, budget)
	if f.Place != timeline.InTree {
		diff = "In the " + string(f.Place) + ":\n" + diff
	}
	return diff, nil
}
