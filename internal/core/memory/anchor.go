package memory

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A folder or glob of more files is only a place, since some file of it would always have changed.
const maxAnchored = 200

// once works something out once in a call.
func once(ws *workspace.Workspace, key string, work func() string) string {
	type onceKey string
	return workspace.Once(ws, onceKey(key), work)
}

const tooMany = "too many"

// sumOf hashes a file, or all the files that a folder or glob covers. It returns "" if there are none, or they cannot be read.
func sumOf(ctx context.Context, ws *workspace.Workspace, pattern string) string {
	return once(ws, "sum "+pattern, func() string {
		if _, err := fsx.Relative(pattern); err != nil {
			return ""
		}
		sum := fileSum(ws.Repo.Path(pattern))
		if info, err := os.Lstat(ws.Repo.Path(glob.Stem(pattern))); sum != "" || err != nil || !info.IsDir() {
			return sum
		}
		files, _ := ws.Repo.Files(ctx, glob.Stem(pattern))
		files = slices.DeleteFunc(files, func(file string) bool { return !glob.Covers(pattern, file) || strings.HasPrefix(file, ".belay/") })
		if len(files) > maxAnchored {
			return tooMany
		}
		var all []byte
		for _, file := range files {
			if sum := fileSum(ws.Repo.Path(file)); sum != "" {
				all = append(all, sum+strings.TrimPrefix(file, glob.Stem(pattern))+"\x00"...) // the folder may be renamed
			}
		}
		if all == nil {
			return ""
		}
		return fsx.Sum(all)
	})
}

// sourceOf returns a small file as it would be in any checkout, whatever its line endings, or nil.
func sourceOf(name string) []byte {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > symbols.MaxFile {
		return nil
	}
	source, _ := fsx.Read(name, info.Size())
	return bytes.ReplaceAll(text.Decode(source), []byte("\r\n"), []byte("\n"))
}

func fileSum(name string) string {
	if source := sourceOf(name); source != nil {
		return fsx.Sum(source)
	}
	sum, _ := fsx.SumFile(name)
	return sum
}

// symbolSum hashes the definitions of a name in a file, or returns "" if it has none.
func symbolSum(ws *workspace.Workspace, file, name string) string {
	return once(ws, "symbol "+file+"#"+name, func() string {
		source := sourceOf(ws.Repo.Path(file)) // what cannot be read or parsed has no symbols
		parsed, _ := symbols.Parse(file, source)
		var all []byte
		for _, s := range parsed.Symbols {
			if s.Is(name) {
				all = append(all, source[s.From:s.To]...)
			}
		}
		if all == nil {
			return ""
		}
		return fsx.Sum(all)[:2*store.IDLength]
	})
}

func split(path string) (file, symbol string) {
	file = record.FileOf(path)
	return file, strings.TrimPrefix(path[len(file):], "#")
}

// NotesAnchor returns the rule that a note remembers the code that it is about,
// as that was when its text or paths were last written, or it was confirmed.
func NotesAnchor(ctx context.Context, ws *workspace.Workspace) store.Rule {
	return func(_ *store.Tx, d *record.Draft) error {
		if d.Base.Kind.Family != record.Notes || !slices.ContainsFunc([]*record.Field{record.Paths, record.Title, record.Body, record.Confirmed}, d.Touches) {
			return nil
		}
		// One more path says nothing of the others, and nobody can vouch for code that has gone.
		vouches := slices.ContainsFunc([]*record.Field{record.Title, record.Body, record.Confirmed}, d.Touches)
		var anchors []string
		for _, path := range d.List(record.Paths) {
			if i := slices.IndexFunc(d.Base.Anchors(), func(a record.Anchor) bool { return a.Path == path }); i >= 0 && (!vouches || isGone(ctx, ws, d.Base.Anchors()[i])) {
				anchors = append(anchors, d.Base.Anchors()[i].String())
				continue
			}
			file, symbol := split(path)
			a := record.Anchor{Path: path, File: sumOf(ctx, ws, file)}
			if symbol != "" && a.File != "" {
				if a.Symbol = symbolSum(ws, file, symbol); a.Symbol == "" {
					ws.Warn("no definition of %s was found in %s, so the note is tied to the whole file", symbol, file)
				}
			}
			if a.File != "" && a.File != tooMany {
				anchors = append(anchors, a.String())
			}
		}
		d.Replace(record.Anchors, anchors...)
		return nil
	}
}

// Stale reports whether code that the note is anchored to has changed, has gone, or cannot be read to tell.
func Stale(ctx context.Context, ws *workspace.Workspace, note *record.Record) bool {
	return len(outgrown(ctx, ws, note)) > 0
}

// outgrown returns the anchors whose code is no longer as it was.
func outgrown(ctx context.Context, ws *workspace.Workspace, note *record.Record) []record.Anchor {
	return slices.DeleteFunc(note.Anchors(), func(a record.Anchor) bool {
		file, symbol := split(present(ctx, ws, a))
		return sumOf(ctx, ws, file) == a.File || a.Symbol != "" && symbolSum(ws, file, symbol) == a.Symbol
	})
}

// isGone reports whether nothing is left of an anchor's code.
func isGone(ctx context.Context, ws *workspace.Workspace, a record.Anchor) bool {
	file, symbol := split(present(ctx, ws, a))
	return sumOf(ctx, ws, file) == "" || a.Symbol != "" && symbols.CanParse(symbols.Language(file)) && symbolSum(ws, file, symbol) == ""
}

type confirmed struct {
	record.Item
	Paths []string `json:"paths"`
}

func (r confirmed) Print(p *term.Page) { p.Line("Note %s is confirmed, as the code is now.", r.Item) }

func confirm(c *action.Call, tx *store.Tx, in noteInput) (confirmed, error) {
	r, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return confirmed{}, err
	}
	if status := r.StatusAt(tx.Now); status != record.Active && status != record.Pending && status != record.Proposed {
		return confirmed{}, cmp.Or(r.CheckPresent(), error(fault.New(fault.Conflict, "note %s is %s", r.Item(tx.Now), status).WithHint("If it holds, `belay remember` it again.")))
	}
	paths := r.List(record.Paths)
	for _, a := range r.Anchors() {
		if i := slices.Index(paths, a.Path); i >= 0 {
			paths[i] = present(c.Ctx, c.Workspace, a)
		}
		if isGone(c.Ctx, c.Workspace, a) {
			return confirmed{}, fault.New(fault.Conflict, "%s has gone", a.Path).WithHint("`belay record update %s --set paths=…` names what the note is about now.", record.Short(r.ID))
		}
	}
	d := tx.Edit(r)
	d.Replace(record.Paths, paths...)
	d.Add(record.Confirmed, "true")
	return confirmed{r.Item(tx.Now), paths}, nil
}
