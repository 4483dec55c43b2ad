package memory

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxAnchored is the most files to which one folder or glob anchors a note. With more, some file would always have
// changed, so the path only says where the note applies.
const maxAnchored = 200

// codeHash is the hash of the code that a path names.
type codeHash struct {
	sum     string // "" if there is no such code, it cannot be read, or there is too much
	tooMany bool   // the path covers more than maxAnchored files
}

func (h codeHash) exists() bool { return h.sum != "" || h.tooMany }

func (h codeHash) equals(sum string) bool { return !h.tooMany && h.sum == sum }

// hashPath hashes a file, or all the files that a folder or glob covers. The workspace remembers the answer.
func hashPath(ctx context.Context, ws *workspace.Workspace, pattern string) codeHash {
	type key struct{ pattern string }

	return workspace.Once(ws, key{pattern: pattern}, func() codeHash {
		if _, err := fsx.Relative(pattern); err != nil {
			return codeHash{}
		}
		if sum := hashFile(ws.Repo.Path(pattern)); sum != "" {
			return codeHash{sum: sum}
		}

		leftOut := findLeftOut(ctx, ws.Repo, pattern, glob.Stem(pattern))
		defer leftOut.close()
		if sum := leftOut.hash(pattern); sum != "" {
			return codeHash{sum: sum}
		}
		return hashCovered(ctx, ws.Repo, pattern, leftOut)
	})
}

// hashCovered hashes the files that a folder or glob covers.
func hashCovered(ctx context.Context, repo git.Repo, pattern string, leftOut leftOutFiles) codeHash {
	folder := glob.Stem(pattern)
	info, err := os.Lstat(repo.Path(folder))
	isFolder := err == nil && info.IsDir()
	if !isFolder && len(leftOut.entries) == 0 {
		return codeHash{}
	}

	files, _ := repo.Files(ctx, folder) // what cannot be listed counts as gone
	files = slices.DeleteFunc(files, func(file string) bool {
		return !glob.Covers(pattern, file) || strings.HasPrefix(file, ".belay/")
	})
	if len(files) > maxAnchored {
		return codeHash{tooMany: true}
	}

	var listing []byte
	for _, file := range files {
		sum := hashFile(repo.Path(file))
		if sum == "" {
			sum = leftOut.hash(file)
		}
		if sum == "" {
			continue
		}
		name := strings.TrimPrefix(file, folder) // so that renaming the folder changes nothing
		listing = append(listing, sum+name+"\x00"...)
	}
	if len(listing) == 0 {
		return codeHash{}
	}
	return codeHash{sum: fsx.Sum(listing)}
}

// hashFile returns "" if the file cannot be read.
func hashFile(name string) string {
	if source := readSource(name); source != nil {
		return fsx.Sum(source)
	}

	sum, _ := fsx.SumFile(name)
	return sum
}

// readSource returns a small file as it would be in any checkout, whatever its line endings. It returns nil for
// anything else.
func readSource(name string) []byte {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > symbols.MaxFile {
		return nil
	}

	source, _ := fsx.Read(name, info.Size())
	return plainSource(source)
}

func plainSource(data []byte) []byte {
	return bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n"))
}

// hashSymbol hashes the definitions of a name in a file, or returns "" if it has none. The workspace remembers the
// answer.
func hashSymbol(ctx context.Context, ws *workspace.Workspace, file, name string) string {
	type key struct{ file, name string }

	return workspace.Once(ws, key{file: file, name: name}, func() string {
		source := readSource(ws.Repo.Path(file))
		if source == nil {
			leftOut := findLeftOut(ctx, ws.Repo, file)
			defer leftOut.close()
			source = leftOut.source(file)
		}
		parsed, _ := symbols.Parse(file, source) // what cannot be read or parsed has no symbols

		var definitions []byte
		for _, symbol := range parsed.Symbols {
			if symbol.Is(name) {
				definitions = append(definitions, source[symbol.From:symbol.To]...)
			}
		}
		if len(definitions) == 0 {
			return ""
		}
		return fsx.Sum(definitions)[:2*store.IDLength]
	})
}
