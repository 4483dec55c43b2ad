package timelinecmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type ownersInput struct {
	Path   string `json:"path" is:"required file" doc:"A file, or FILE#SYMBOL"`
	Line   int    `json:"line" is:"min=1" doc:"Show the page that has this line"`
	Limit  int    `json:"limit" is:"min=1 max=5000 default=200" doc:"The most lines to return"`
	Offset int    `json:"offset" is:"min=0" doc:"How many lines to skip, unless a line or a symbol is given"`
}

// fileState says whether a file has lines to show.
type fileState string

const (
	textFile    fileState = "text"
	binaryFile  fileState = "binary"
	largeFile   fileState = "large"
	deletedFile fileState = "deleted"
)

// ownedFile is a page of a file's lines.
type ownedFile struct {
	Path   string    `json:"path"`
	State  fileState `json:"state"`
	Size   int64     `json:"size"`
	Total  int       `json:"total"` // lines
	Offset int       `json:"offset"`
	Lines  []string  `json:"lines"`
	Runs   []run     `json:"runs"`            // of the page
	Owners []share   `json:"owners"`          // of the whole file
	Focus  *span     `json:"focus,omitempty"` // the line or the symbol that was asked for
}

// span is some lines, counted from 1.
type span struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// Print implements term.Printer.
func (f ownedFile) Print(p *term.Page) {
	if f.State != textFile {
		p.Line("%s has no lines to show: it is %s.", f.Path, f.State)
		return
	}

	for _, r := range f.Runs {
		for number := r.First; number <= r.Last; number++ {
			p.Line("%-10.10s  %-12s %5d  %s", cmp.Or(r.Step, r.Commit), r.Owner, number, f.Lines[number-1-f.Offset])
		}
	}
	if len(f.Lines) < f.Total {
		p.Aside("These are %d of %s; --offset gives others.", len(f.Lines), text.Count(f.Total, "line"))
	}
}

func owners(c *action.Call, in ownersInput) (ownedFile, error) {
	t, err := open(c)
	if err != nil {
		return ownedFile{}, err
	}
	disk := tree.At(c.Repo.Root)
	path, symbol := disk.SplitSymbol(in.Path)
	if err := checkShown(c.Ctx, c.Workspace, t, path); err != nil {
		return ownedFile{}, err
	}

	out := ownedFile{Path: path, Lines: []string{}, Runs: []run{}, Owners: []share{}}
	data, err := out.read(c.Ctx, t, disk)
	if err != nil || out.State != textFile {
		return out, err
	}

	all := lines.Split(data)
	out.Total, out.Offset = len(all), min(in.Offset, len(all))
	switch {
	case in.Line > len(all):
		c.Warn("there is no line %d, since %s has %s", in.Line, path, text.Count(len(all), "line"))
	case in.Line > 0:
		out.Focus = &span{First: in.Line, Last: in.Line}
	case symbol != "":
		out.Focus = findSymbol(path, data, symbol)
		if out.Focus == nil {
			c.Warn("no definition of %s was found in %s", symbol, path)
		}
	}
	if out.Focus != nil {
		out.Offset = (out.Focus.First - 1) / in.Limit * in.Limit
	}

	if isOverHTTP(c.Workspace) {
		masked := secret.RedactInPlace(string(data)) + "\n" // so that a last line which it empties still counts
		all = lines.Split([]byte(masked))[:len(all)]
	}
	const longest = 2000
	for _, line := range all[out.Offset:min(out.Offset+in.Limit, len(all))] {
		if len(line) > longest {
			line = line[:longest] + "…"
		}
		out.Lines = append(out.Lines, strings.ToValidUTF8(line, "\uFFFD"))
	}

	err = out.addOwners(c.Ctx, t, data)
	return out, err
}

// checkShown refuses a file whose content the caller may not see.
func checkShown(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, path string) error {
	isSecret, err := t.IsHidden(ctx, path)
	if err != nil {
		return err
	}

	file := timeline.Change{Path: path, Part: t.PartOf(path), Local: isSecret}
	if why := hiddenFiles(ctx, ws, t, []timeline.Change{file})[path]; why != "" {
		return fault.New(fault.Refused, "%s: %s", path, why).WithHint("Such a file may hold this machine's secrets.")
	}
	return nil
}

// read sets the file's state and size, and returns its bytes.
func (f *ownedFile) read(ctx context.Context, t timeline.Timeline, disk *tree.Tree) ([]byte, error) {
	info, err := disk.Stat(f.Path)
	if err != nil {
		return nil, err
	}
	if info != nil && info.Size() > timeline.MaxBytes {
		f.State, f.Size = largeFile, info.Size()
		return nil, nil
	}

	file, err := disk.Read(f.Path)
	if tree.IsObstacle(err) {
		return nil, fault.Issues{{Path: f.Path, Message: err.Error()}}.Err()
	}
	if err != nil {
		return nil, err
	}

	f.Size = int64(len(file.Data))
	switch {
	case !file.Exists():
		f.State = deletedFile
		return nil, checkWasThere(ctx, t, f.Path)
	case file.IsBinary():
		f.State = binaryFile
	default:
		f.State = textFile
	}
	return file.Data, nil
}

// checkWasThere tells a deleted file from a mistaken path.
func checkWasThere(ctx context.Context, t timeline.Timeline, path string) error {
	touches, err := t.Touches(ctx, path, 1)
	if err != nil {
		return err
	}
	if len(touches) == 0 && !t.Repo().Tracks(ctx, path) {
		return fault.New(fault.NotFound, "there is no file %s", path).WithHint("Paths start at the worktree's root.")
	}
	return nil
}

// findSymbol returns the lines of a name's first definition, or nil.
func findSymbol(path string, data []byte, name string) *span {
	parsed, _ := symbols.Parse(path, data) // what cannot be parsed has no symbols
	for _, symbol := range parsed.Symbols {
		if symbol.Is(name) {
			return &span{First: symbol.Line, Last: len(lines.Split(data[:symbol.To]))}
		}
	}
	return nil
}
