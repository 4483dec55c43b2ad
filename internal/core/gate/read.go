package gate

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type readInput struct {
	Path   string `json:"path" is:"required file" doc:"From the worktree's root"`
	SHA256 string `json:"sha256" is:"sha256" doc:"Read this earlier version"`
	Budget int    `json:"budget" is:"min=0 max=268435456 default=25000" doc:"The most bytes to return"`
}

type fileContent struct {
	Path      string  `json:"path"`
	SHA256    string  `json:"sha256"`
	Mode      string  `json:"mode,omitempty"`
	Size      int     `json:"size"`
	Content   *string `json:"content,omitempty"`
	Base64    []byte  `json:"content_base64,omitempty"`
	Truncated bool    `json:"truncated,omitempty"`
}

func (f fileContent) Print(p *term.Page) {
	if f.Content != nil {
		p.Text(*f.Content)
	}
	p.Aside("%s has %s and the sha256 %s.", f.Path, text.Count(f.Size, "byte"), f.SHA256)
}

func read(c *action.Call, in readInput) (fileContent, error) {
	if c.Origin.Surface == workspace.HTTP && len(c.Repo.Ignored(c.Ctx, []string{in.Path})) > 0 {
		return fileContent{}, fault.New(fault.Refused, "git ignores %s, so it is not offered over HTTP", in.Path).WithHint("Such a file may hold this machine's secrets.")
	}
	file, err := versionAsked(c.Ctx, c.Workspace, in)
	if err != nil {
		return fileContent{}, err
	}
	shown := file.Data[:min(len(file.Data), in.Budget)]
	out := fileContent{Path: in.Path, SHA256: file.SHA256, Mode: file.Mode, Size: len(file.Data), Truncated: len(shown) < len(file.Data)}
	if utf8.Valid(file.Data) && !file.IsBinary() {
		for out.Truncated && len(shown) > 0 && !utf8.RuneStart(file.Data[len(shown)]) {
			shown = shown[:len(shown)-1]
		}
		out.Content = new(string(shown))
	} else {
		out.Base64 = shown
	}
	if in.SHA256 != "" { // looking back says nothing of the file as it is
		return out, nil
	}
	// Replacing a file that was read only in part would lose the rest.
	if out.Truncated {
		c.Warn("only %d of %d bytes are shown, so this is not your base; raise budget, or use edits", len(shown), len(file.Data))
		return out, nil
	}
	if err := see(c.Ctx, c.Workspace, in.Path, file); err != nil {
		c.Warn("Belay could not note that you read this, so give its sha256 as base: %v", err)
	}
	return out, nil
}

// see makes a version the caller's base.
func see(ctx context.Context, ws *workspace.Workspace, path string, file tree.File) error {
	t := timeline.Of(ws.Repo, ws.Config)
	if err := history.KeepBase(ctx, t, file); err != nil {
		return err
	}
	return t.See(ctx, timeline.AgentOf(ws.Caller), path, file.SHA256)
}

func versionAsked(ctx context.Context, ws *workspace.Workspace, in readInput) (tree.File, error) {
	file, err := tree.At(ws.Repo.Root).Read(in.Path)
	if obstacle, ok := errors.AsType[tree.Obstacle](err); ok {
		return file, fault.Issues{{Path: in.Path, Message: obstacle.Error()}}.Err()
	}
	switch {
	case err != nil:
		return file, err
	case in.SHA256 == "" && !file.Exists():
		_ = see(ctx, ws, in.Path, file) // at worst, creating it is refused once more
		return file, fault.New(fault.NotFound, "there is no file %s", in.Path).WithHint("Paths start at the worktree's root.")
	case in.SHA256 == "" || in.SHA256 == file.SHA256:
		return file, nil
	}
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		var found bool
		past := history.New(ctx, ws, tx)
		defer past.Close()
		if file, found, err = past.Version(in.Path, in.SHA256); err == nil && !found {
			err = fault.New(fault.NotFound, "Belay keeps no version %.12s of %s", in.SHA256, in.Path).WithHint("`git log` may know of it.")
		}
		return err
	})
	return file, err
}
