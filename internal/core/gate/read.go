package gate

import (
	"bytes"
	"context"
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

// Print implements term.Printer.
func (f fileContent) Print(p *term.Page) {
	if f.Content != nil {
		p.Text(*f.Content)
	}
	p.Aside("%s has %s and the sha256 %s.", f.Path, text.Count(f.Size, "byte"), f.SHA256)
}

// shownBytes returns how much of the file the reply holds.
func (f fileContent) shownBytes() int {
	if f.Content != nil {
		return len(*f.Content)
	}
	return len(f.Base64)
}

func handleRead(c *action.Call, in readInput) (fileContent, error) {
	return read(c.Ctx, c.Workspace, in)
}

func read(ctx context.Context, ws *workspace.Workspace, in readInput) (fileContent, error) {
	file, err := tree.At(ws.Repo.Root).Read(in.Path)
	if tree.IsObstacle(err) {
		return fileContent{}, fault.Issues{{Path: in.Path, Message: err.Error()}}.Err()
	}
	if err != nil {
		return fileContent{}, err
	}
	if err := checkOffered(ctx, ws, in.Path); err != nil {
		return fileContent{}, err
	}

	if in.SHA256 != "" {
		return readVersion(ctx, ws, in, file)
	}
	return readCurrent(ctx, ws, in, file)
}

// checkOffered refuses ignored and local files over HTTP.
func checkOffered(ctx context.Context, ws *workspace.Workspace, path string) error {
	if ws.Origin.Surface != workspace.HTTP {
		return nil
	}

	const hint = "Such a file may hold this machine's secrets."
	t := timeline.Of(ws.Repo, ws.Config)
	if len(t.IgnoredAmong(ctx, []timeline.Change{{Path: path, Part: t.PartOf(path)}})) > 0 {
		return fault.New(fault.Refused, "git ignores %s, so it is not offered over HTTP", path).WithHint(hint)
	}
	if t.IsLocal(path) && !ws.Repo.Tracks(ctx, path) {
		return fault.New(fault.Refused, "%s is a local file, so it is not offered over HTTP", path).WithHint(hint)
	}
	return nil
}

// readCurrent shows the file that the tree has, which becomes the caller's base if it is shown whole.
func readCurrent(ctx context.Context, ws *workspace.Workspace, in readInput, file tree.File) (fileContent, error) {
	t := timeline.Of(ws.Repo, ws.Config)
	if !file.Exists() {
		_ = makeBase(ctx, t, ws.Caller, in.Path, file) // at worst, creating it is refused once more
		return fileContent{}, noFileError(in.Path)
	}

	out := contentOf(in.Path, file, in.Budget)
	if out.Truncated { // replacing a file that was read only in part would lose the rest
		ws.Warn("only %d of %d bytes are shown, so this is not your base; raise budget, or use edits",
			out.shownBytes(), out.Size)
		_ = notePart(ctx, t, ws.Caller, in.Path, file, out.shownBytes()) // at worst, it counts as unread
		return out, nil
	}

	if err := makeBase(ctx, t, ws.Caller, in.Path, file); err != nil {
		ws.Warn("Belay could not note that you read this, so give its sha256 as base: %v", err)
	}
	return out, nil
}

// readVersion shows the version with a given hash. That says nothing of the file as it is, so it makes no base.
func readVersion(ctx context.Context, ws *workspace.Workspace, in readInput, now tree.File) (fileContent, error) {
	if in.SHA256 == now.SHA256 {
		return contentOf(in.Path, now, in.Budget), nil
	}

	var out fileContent
	err := ws.View(ctx, func(tx *store.Tx) error {
		past := history.NewReader(ctx, ws, tx)
		defer past.Close()

		file, found, err := past.Version(ctx, in.Path, in.SHA256)
		if err != nil {
			return err
		}
		if !found {
			return fault.New(fault.NotFound, "Belay keeps no version %.12s of %s", in.SHA256, in.Path).
				WithHint("`git log` may know of it.")
		}

		out = contentOf(in.Path, file, in.Budget)
		return nil
	})
	return out, err
}

// contentOf shows at most budget bytes of a file. Text is never cut inside a character.
func contentOf(path string, file tree.File, budget int) fileContent {
	end := min(len(file.Data), budget)
	out := fileContent{
		Path:      path,
		SHA256:    file.SHA256,
		Mode:      file.Mode,
		Size:      len(file.Data),
		Truncated: end < len(file.Data),
	}

	if !utf8.Valid(file.Data) || file.IsBinary() {
		out.Base64 = file.Data[:end]
		return out
	}

	for out.Truncated && !utf8.RuneStart(file.Data[end]) {
		end--
	}
	out.Content = new(string(file.Data[:end]))
	return out
}

// makeBase makes a version, which may be no file, the caller's base for a path.
func makeBase(ctx context.Context, t timeline.Timeline, caller workspace.Caller, path string, file tree.File) error {
	if err := history.KeepBase(ctx, t, file); err != nil {
		return err
	}
	return t.See(ctx, timeline.AgentOf(caller), path, file.SHA256)
}

// notePart notes that the caller has read the lines in a file's first bytes.
func notePart(
	ctx context.Context, t timeline.Timeline, caller workspace.Caller, path string, file tree.File, size int,
) error {
	if file.IsBinary() || len(file.Data) > timeline.MaxBytes {
		return nil
	}
	agent := timeline.AgentOf(caller)
	glimpse, err := history.GlimpseOf(ctx, t, agent, path, file)
	if err != nil {
		return err
	}
	if err := history.KeepBase(ctx, t, file); err != nil {
		return err
	}

	glimpse.Lines = glimpse.Lines.With(timeline.Span{From: 1, To: bytes.Count(file.Data[:size], []byte("\n"))})
	return t.SeePart(ctx, agent, path, glimpse)
}

func noFileError(path string) error {
	return fault.New(fault.NotFound, "there is no file %s", path).WithHint("Paths start at the worktree's root.")
}
