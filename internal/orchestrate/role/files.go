package role

import (
	"bytes"
	"context"
	"embed"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Shipped is the origin of what comes with Belay.
const Shipped = "shipped"

// maxFile bounds a recipe, a team and a SKILL.md, each of which goes into a prompt.
const maxFile = 256 << 10

//go:embed shipped
var shipped embed.FS

func shippedFolder(name string) fs.FS {
	folder, _ := fs.Sub(shipped, path.Join("shipped", name)) // the name is valid
	return folder
}

// Finder finds the TOML files of one sort: the project's own, and then the shipped ones.
type Finder struct {
	Noun    string // such as recipe; the project's own are in .belay/recipes
	Shipped fs.FS
}

// Entry is a file that has not been read yet.
type Entry struct {
	Name   string
	Origin string // Shipped, or its path
	open   func() (io.ReadCloser, error)
}

// All lists the files. The first of a name counts.
func (f Finder) All(repo git.Repo, console *workspace.Console) []Entry {
	folder := ".belay/" + f.Noun + "s"
	found := f.list(os.DirFS(repo.Path(folder)), folder, console)
	found = append(found, listLeftOut(repo, folder, console)...)

	// The main worktree's files may not be committed yet.
	if main, ok := repo.Sibling(git.MainWorktree); ok && main != repo {
		found = append(found, f.list(os.DirFS(main.Path(folder)), folder, console)...)
	}

	for _, e := range f.list(f.Shipped, Shipped, console) {
		e.Origin = Shipped
		found = append(found, e)
	}

	var all []Entry
	for _, e := range found {
		isTaken := slices.ContainsFunc(all, func(other Entry) bool { return other.Name == e.Name })
		if !isTaken {
			all = append(all, e)
		}
	}
	return all
}

// list returns the TOML files of one folder, and warns of those that seem meant to be.
func (f Finder) list(folder fs.FS, shownAs string, console *workspace.Console) []Entry {
	files, _ := fs.ReadDir(folder, ".") // there may be no such folder

	var entries []Entry
	for _, file := range files {
		origin := path.Join(shownAs, file.Name())
		name, isRead := entryName(file.Name())
		if config.Misnamed(file.Name()) {
			console.Warn("%s is not read, since a %s is a .toml file", origin, f.Noun)
		}
		if !isRead {
			continue
		}

		open := func() (io.ReadCloser, error) { return folder.Open(file.Name()) }
		entries = append(entries, Entry{Name: name, Origin: origin, open: open})
	}
	return entries
}

// listLeftOut returns the TOML files of a folder that a sparse checkout leaves out. A shipped one of the same name must
// not take their place.
func listLeftOut(repo git.Repo, folder string, console *workspace.Console) []Entry {
	ctx := context.Background()
	leftOut, err := repo.LeftOut(ctx, []string{folder})
	if err != nil {
		console.Warn("what this sparse checkout leaves out of %s is not read: %v", folder, err)
	}

	var entries []Entry
	for _, file := range slices.Sorted(maps.Keys(leftOut)) {
		name, isRead := entryName(path.Base(file))
		if !isRead || path.Dir(file) != folder {
			continue
		}

		open := func() (io.ReadCloser, error) {
			data, err := repo.CheckedOut(ctx, file, leftOut[file].ID)
			return io.NopCloser(bytes.NewReader(data)), err
		}
		entries = append(entries, Entry{Name: name, Origin: file, open: open})
	}
	return entries
}

// entryName returns the name by which a file is known, unless it is not one that is read.
func entryName(file string) (name string, isRead bool) {
	name, isTOML := strings.CutSuffix(strings.ToLower(file), ".toml")
	return name, isTOML && name != "" && !strings.HasPrefix(name, ".")
}

// Find takes a name, or the path of a file.
func (f Finder) Find(ws *workspace.Workspace, given string) (Entry, error) {
	var names []string
	for _, e := range f.All(ws.Repo, ws.Console) {
		if strings.EqualFold(e.Name, given) {
			return e, nil
		}
		names = append(names, e.Name)
	}
	if IsPath(given) {
		return fileEntry(ws.Origin, f.Noun, given), nil
	}

	suggestion := text.Suggest(given, names)
	return Entry{}, fault.New(fault.NotFound, "there is no %s %s%s", f.Noun, schema.Quote(given), suggestion).
		WithHint("These are known: %s. A file in .belay/%ss adds one.", text.Some(names, 20), f.Noun)
}

// IsPath reports whether a recipe or a team is given as a file, and not by its name.
func IsPath(given string) bool { return strings.ContainsAny(given, `./\`) }

// fileEntry is a file that the caller has named in a field.
func fileEntry(origin workspace.Origin, field, name string) Entry {
	return Entry{
		Name:   strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)),
		Origin: name,
		open:   func() (io.ReadCloser, error) { return origin.Open(field, name) },
	}
}

// Read returns the file's text.
func (e Entry) Read() (string, error) {
	f, err := e.open()
	if err != nil {
		return "", err
	}
	defer f.Close()

	data, err := io.ReadAll(io.LimitReader(text.NewReader(f), maxFile+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFile {
		return "", fault.New(fault.Invalid, "%s is larger than the limit of %s", e.Origin, text.Size(maxFile))
	}
	return normalText(data), nil
}

// normalText returns a file as UTF-8 with plain line ends, however an editor has saved it.
func normalText(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(data)))
}

// Faulty returns the faults of a file as one error, or nil.
func Faulty(origin string, issues fault.Issues) error {
	if len(issues) == 0 {
		return nil
	}

	e := issues.As(fault.Invalid).
		WithHint("Correct that. `belay schema recipe` and `belay schema team` list the fields of those files.")
	e.Message = origin + ": " + e.Message
	return e
}
