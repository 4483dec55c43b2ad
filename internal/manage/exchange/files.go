package exchange

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Limits of one import.
const (
	maxFile    = 1 << 30
	maxLine    = 16 << 20 // and of a file that holds one record
	maxRecords = 1_000_000
)

func tooMuch() error {
	return fault.New(fault.Invalid, "that is past the limit of %s or %d records", text.Size(maxFile), maxRecords).WithHint("Import it in parts.")
}

// eachLine visits the lines of a file that are not blank.
func eachLine(file io.Reader, longest int, visit func(number int, line []byte) error) error {
	number := 0
	lines := bufio.NewScanner(text.NewReader(file))
	lines.Buffer(nil, longest)
	for lines.Scan() {
		number++
		// Files that were joined have a byte order mark in the middle.
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(text.BOM))); len(line) > 0 {
			if err := visit(number, line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fault.New(fault.Invalid, "line %d is longer than the limit of %s", number+1, text.Size(longest)).WithHint("Write one object on each line.")
	}
	return lines.Err()
}

func sizeOf(file io.Reader) int {
	if f, ok := file.(*os.File); ok {
		if info, err := f.Stat(); err == nil {
			return int(info.Size())
		}
	}
	return 0
}

// readLines makes a source of each line of a file.
func readLines(ctx context.Context, ws *workspace.Workspace, path string, parse func(line []byte) *source) (sources []*source, err error) {
	file, err := ws.Origin.Open("path", path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	read, total := 0, sizeOf(file)
	err = eachLine(file, maxLine, func(number int, line []byte) error {
		if read += len(line) + 1; max(read, total) > maxFile || len(sources) == maxRecords {
			return tooMuch()
		}
		if len(sources) == 0 && line[0] == '[' && (len(line) == 1 || bytes.HasPrefix(bytes.TrimSpace(line[1:]), []byte("{"))) {
			return fault.New(fault.Invalid, "%s is one JSON list, not an object on each line", path).WithHint("`jq -c '.[]'` makes such lines of it.")
		}
		ws.Progress("reading", read, total)
		s := parse(line)
		s.origin, sources = origin{filepath.Base(path), number}, append(sources, s)
		return ctx.Err()
	})
	return sources, err
}

// inside returns a file or folder in the one at path if there is such, since people name either.
func inside(origin workspace.Origin, path string, names ...string) string {
	for _, name := range names {
		if _, err := os.Stat(fsx.Absolute(origin.Dir, filepath.Join(path, name))); err == nil {
			return filepath.Join(path, name)
		}
	}
	return path
}

// folder is a tree of files that each hold records. Symlinks in it are not followed.
type folder struct {
	wants func(path string) bool // from the folder's own name on, in lower case
	parse func(path string, data []byte) []*source
}

func (f folder) read(ctx context.Context, ws *workspace.Workspace, path string) (sources []*source, err error) {
	root, err := ws.Origin.Locate("path", path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fault.Issues{{Path: "path", Message: "there is no folder " + schema.Quote(path)}}.Err()
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			sources = append(sources, &source{origin: origin{name, 1}, fault: err.Error()})
		case entry.IsDir() && name != "." && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case len(files) == maxRecords:
			return tooMuch()
		case !entry.IsDir() && f.wants(strings.ToLower(filepath.Base(root)+"/"+name)):
			files = append(files, name)
		}
		return ctx.Err()
	})
	total := 0
	for i, name := range files {
		ws.Progress("reading", i, len(files))
		data, fault := readSmall(filepath.Join(root, name))
		if total += len(data); total > maxFile || len(sources) > maxRecords {
			return nil, tooMuch()
		}
		found := []*source{{fault: fault}}
		if fault == "" {
			found = f.parse(filepath.Base(root)+"/"+name, data)
		}
		for _, s := range found {
			s.File, s.Line, sources = name, max(s.Line, 1), append(sources, s)
		}
	}
	return sources, err
}

// readSmall returns a file as UTF-8 with plain line ends, or why it cannot.
func readSmall(name string) (data []byte, fault string) {
	info, err := os.Lstat(name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, "it is a symlink or a device, not a file"
	case info.Size() > maxLine:
		return nil, "it is larger than the limit of " + text.Size(maxLine)
	default:
		data, err = os.ReadFile(name)
	}
	if err != nil {
		return nil, errors.Unwrap(err).Error()
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(data)))), ""
}
