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
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Limits of one import.
const (
	maxImportSize = 1 << 30
	maxRecordSize = 16 << 20 // of a line, or of a file in a folder
	maxRecords    = 1_000_000
)

func pastLimit() error {
	return fault.New(fault.Invalid, "that is past the limit of %s or %d records", text.Size(maxImportSize), maxRecords).
		WithHint("Import it in parts.")
}

// reader reads the file or folder that a caller has named.
type reader struct {
	origin  workspace.Origin
	console *workspace.Console
}

// descend returns the first of some names that exists in the folder at path, or else path. People name either.
func (r reader) descend(path string, names ...string) string {
	for _, name := range names {
		inside := filepath.Join(path, name)
		if _, err := os.Stat(fsx.Absolute(r.origin.Dir, inside)); err == nil {
			return inside
		}
	}
	return path
}

// readLines makes a record of each line of a file.
func (r reader) readLines(ctx context.Context, path string, parse func(line []byte) *incoming) ([]*incoming, error) {
	file, err := r.origin.Open("path", path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var records []*incoming
	size := sizeOf(file)
	bytesRead := 0
	err = eachLine(fsx.Limit(file, maxImportSize), maxRecordSize, func(number int, line []byte) error {
		bytesRead += len(line) + 1
		if len(records) == maxRecords {
			return pastLimit()
		}
		if len(records) == 0 && startsListOfObjects(line) {
			return fault.New(fault.Invalid, "%s is one JSON list, not an object on each line", path).
				WithHint("`jq -c '.[]'` makes such lines of it.")
		}
		r.console.Progress("reading", bytesRead, size)

		rec := parse(line)
		rec.position = position{File: filepath.Base(path), Line: number}
		records = append(records, rec)
		return ctx.Err()
	})
	if fsx.IsTooLarge(err) {
		return nil, pastLimit()
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}

func startsListOfObjects(line []byte) bool {
	rest, isList := bytes.CutPrefix(line, []byte("["))
	rest = bytes.TrimSpace(rest)
	return isList && (len(rest) == 0 || rest[0] == '{')
}

// eachLine visits the lines of a file that are not blank. A line is valid only during its visit.
func eachLine(file io.Reader, longest int, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(text.NewReader(file))
	lines.Buffer(nil, longest)
	lines.Split(scanLongLines())

	number := 0
	for lines.Scan() {
		number++
		line := bytes.TrimPrefix(lines.Bytes(), []byte(text.BOM)) // files that were joined have one in the middle
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}

	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fault.New(fault.Invalid, "line %d is longer than the limit of %s", number+1, text.Size(longest)).
			WithHint("Write one object on each line.")
	}
	return lines.Err()
}

// scanLongLines is bufio.ScanLines, but does not search all of a line again after each read.
func scanLongLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// sizeOf returns 0 where the size is not known, as for a pipe.
func sizeOf(file io.Reader) int {
	f, ok := file.(*os.File)
	if !ok {
		return 0
	}
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// folderFormat is a tree of files that each hold records. The paths that it gets begin with the folder's own name.
type folderFormat struct {
	wants func(lowerPath string) bool
	parse func(path string, data []byte) []*incoming
}

// readFolder makes records of the files in a folder. It follows no symlink in it.
func (r reader) readFolder(ctx context.Context, path string, format folderFormat) ([]*incoming, error) {
	root, err := r.origin.Locate("path", path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		return nil, fault.Issues{{Path: "path", Message: "there is no folder " + schema.Quote(path)}}.Err()
	}

	files, records, err := format.findFiles(ctx, root)
	if err != nil {
		return nil, err
	}

	bytesRead := 0
	for i, name := range files {
		r.console.Progress("reading", i, len(files))
		data, err := readText(filepath.Join(root, name))
		if err != nil {
			records = append(records, unreadableFile(name, err))
			continue
		}

		bytesRead += len(data)
		if bytesRead > maxImportSize || len(records) > maxRecords {
			return nil, pastLimit()
		}
		for _, rec := range format.parse(filepath.Base(root)+"/"+name, data) {
			rec.position = position{File: name, Line: max(rec.Line, 1)}
			records = append(records, rec)
		}
	}
	return records, nil
}

// findFiles returns the files that the format wants, and a skipped record for each folder that cannot be listed.
func (f folderFormat) findFiles(ctx context.Context, root string) ([]string, []*incoming, error) {
	var files []string
	var unlisted []*incoming
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unlisted = append(unlisted, unreadableFile(name, err))
		case entry.IsDir() && name != "." && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case len(files) == maxRecords:
			return pastLimit()
		case !entry.IsDir() && f.wants(strings.ToLower(filepath.Base(root)+"/"+name)):
			files = append(files, name)
		}
		return ctx.Err()
	})
	return files, unlisted, err
}

func unreadableFile(name string, err error) *incoming {
	return &incoming{position: position{File: name, Line: 1}, skipReason: err.Error()}
}

// readText returns a file as UTF-8 with plain line ends. Its error is worded as the reason for skipping the file, and
// so leaves out the name.
func readText(name string) ([]byte, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is a symlink or a device, not a file")
	}
	if info.Size() > maxRecordSize {
		return nil, errors.New("it is larger than the limit of " + text.Size(maxRecordSize))
	}

	data, err := os.ReadFile(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	return []byte(lineEnds.Replace(string(text.Decode(data)))), nil
}

// stemOf returns a file's name without its folder and its extension.
func stemOf(name string) string { return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) }
