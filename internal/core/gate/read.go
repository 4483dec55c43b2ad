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
	From   int    `json:"from" is:"min=1" doc:"The first line"`
	To     int    `json:"to" is:"min=1" doc:"The last line"`
	SHA256 string `json:"sha256" is:"sha256" doc:"Read this earlier version"`
	Budget int    `json:"budget" is:"min=0 max=268435456 default=25000" doc:"The most bytes to return"`
}

// Check implements action.Checker.
func (in *readInput) Check(issues *fault.Issues) {
	if in.To > 0 && in.To < in.From {
		issues.Add("to", "is before from")
	}
}

func (in *readInput) hasRange() bool { return in.From > 0 || in.To > 0 }

type fileContent struct {
	Path      string  `json:"path"`
	SHA256    string  `json:"sha256"`
	Mode      string  `json:"mode,omitempty"`
	Size      int     `json:"size"`
	Content   *string `json:"content,omitempty"`
	Base64    []byte  `json:"content_base64,omitempty"`
	Truncated bool    `json:"truncated,omitempty"` // by the budget
	Partial   bool    `json:"partial,omitempty"`   // the caller has yet to read some of this version

	// Of a text that is not shown whole: the lines that are shown in full, and how many it has.
	From  int `json:"from,omitempty"`
	To    int `json:"to,omitempty"`
	Lines int `json:"lines,omitempty"`
}

// Print implements term.Printer.
func (f fileContent) Print(p *term.Page) {
	if f.Content != nil {
		p.Text(*f.Content)
	}
	if f.To > 0 {
		p.Aside("Those are lines %d to %d of %d.", f.From, f.To, f.Lines)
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

// readCurrent shows the file that the tree has, which becomes the caller's base once it has read all of it.
func readCurrent(ctx context.Context, ws *workspace.Workspace, in readInput, file tree.File) (fileContent, error) {
	t := timeline.Of(ws.Repo, ws.Config)
	if !file.Exists() {
		_ = makeBase(ctx, t, ws.Caller, in.Path, file) // at worst, creating it is refused once more
		return fileContent{}, noFileError(in.Path)
	}

	out, err := contentOf(in, file)
	if err != nil {
		return fileContent{}, err
	}
	if out.shownBytes() < out.Size {
		isAllRead, _ := notePart(ctx, t, ws.Caller, file, out) // at worst, it counts as unread
		out.Partial = !isAllRead
	}
	if out.Partial { // replacing a file that was read only in part would lose the rest
		if out.Truncated {
			ws.Warn("only %d of %d bytes are shown, so this is not your base; raise budget, read on with from, "+
				"or use edits", out.shownBytes(), out.Size)
		}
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
		return contentOf(in, now)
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

		out, err = contentOf(in, file)
		return err
	})
	return out, err
}

// contentOf shows as much of the wanted lines as the budget allows. Text is never cut inside a character.
func contentOf(in readInput, file tree.File) (fileContent, error) {
	wanted, err := wantedPart(in, file)
	if err != nil {
		return fileContent{}, err
	}
	end := min(len(wanted), in.Budget)
	out := fileContent{
		Path:      in.Path,
		SHA256:    file.SHA256,
		Mode:      file.Mode,
		Size:      len(file.Data),
		Truncated: end < len(wanted),
	}

	if !utf8.Valid(file.Data) || file.IsBinary() {
		out.Base64 = wanted[:end]
	} else {
		for out.Truncated && !utf8.RuneStart(wanted[end]) {
			end--
		}
		out.Content = new(string(wanted[:end]))
	}

	if file.IsBinary() || !in.hasRange() && !out.Truncated {
		return out, nil
	}
	shown := countLines(wanted)
	if out.Truncated {
		shown = bytes.Count(wanted[:end], []byte("\n"))
	}
	out.Lines = countLines(file.Data)
	if shown > 0 {
		out.From = max(in.From, 1)
		out.To = out.From + shown - 1
	}
	return out, nil
}

// wantedPart returns the bytes of the lines that the input names. A range may end after the file does.
func wantedPart(in readInput, file tree.File) ([]byte, error) {
	if !in.hasRange() {
		return file.Data, nil
	}
	if file.IsBinary() {
		return nil, fault.Issues{{Path: in.Path, Message: "is binary, and has no lines; leave out from and to"}}.Err()
	}
	count := countLines(file.Data)
	if in.From > max(count, 1) {
		message := "is past the end of " + in.Path + ", which has " + text.Count(count, "line")
		return nil, fault.Issues{{Path: "from", Message: message}}.Err()
	}

	start, end, number := 0, 0, 0
	for line := range bytes.Lines(file.Data) {
		number++
		end += len(line)
		if number < in.From {
			start = end
		}
		if number == in.To {
			break
		}
	}
	return file.Data[start:end], nil
}

func countLines(data []byte) (count int) {
	for range bytes.Lines(data) {
		count++
	}
	return count
}

// makeBase makes a version, which may be no file, the caller's base for a path.
func makeBase(ctx context.Context, t timeline.Timeline, caller workspace.Caller, path string, file tree.File) error {
	if err := history.KeepBase(ctx, t, file); err != nil {
		return err
	}
	return t.See(ctx, timeline.AgentOf(caller), path, file.SHA256)
}

// notePart notes the lines that the caller is shown, and reports whether it has now read all of that version.
func notePart(
	ctx context.Context, t timeline.Timeline, caller workspace.Caller, file tree.File, shown fileContent,
) (bool, error) {
	if shown.To == 0 || len(file.Data) > timeline.MaxBytes {
		return false, nil
	}
	agent := timeline.AgentOf(caller)
	glimpse, err := history.GlimpseOf(ctx, t, agent, shown.Path, file)
	if err != nil {
		return false, err
	}

	glimpse.Lines = glimpse.Lines.With(timeline.Span{From: shown.From, To: shown.To})
	if glimpse.Lines.Cover(1, shown.Lines) {
		return true, nil
	}

	if err := history.KeepBase(ctx, t, file); err != nil {
		return false, err
	}
	return false, t.SeePart(ctx, agent, shown.Path, glimpse)
}

func noFileError(path string) error {
	return fault.New(fault.NotFound, "there is no file %s", path).WithHint("Paths start at the worktree's root.")
}
