package capture

import (
	"os"
	"path"
	"strings"

	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxInstructionFile = 1 << 20 // bytes

// fromInstructionFiles suggests a note for each item of a list in the files that tell agents what to do. It leaves out
// their prose, which only describes, and which agents read anyway.
func fromInstructionFiles(repo git.Repo, files []string) []suggestion {
	var notes []suggestion
	for _, file := range files {
		if !isInstructionFile(file) {
			continue
		}
		for _, rule := range rulesIn(readInstructionFile(repo, file)) {
			notes = append(notes, suggestRule(repo, file, rule))
		}
	}
	return notes
}

func isInstructionFile(file string) bool {
	name := path.Base(file)
	isCursorRule := strings.EqualFold(name, ".cursorrules") || strings.HasPrefix(file, ".cursor/rules/")
	return isCursorRule || harness.IsInstructionFile(name)
}

// readInstructionFile returns "" for a file that cannot be read or is too large. It does so for a symbolic link too,
// since the link's target is read in its own right.
func readInstructionFile(repo git.Repo, file string) string {
	info, err := os.Lstat(repo.Path(file))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxInstructionFile {
		return ""
	}

	data, err := os.ReadFile(repo.Path(file))
	if err != nil {
		return ""
	}
	return string(text.Decode(data))
}

func suggestRule(repo git.Repo, file, rule string) suggestion {
	kind := memory.Classify(rule)
	if kind != record.Constraint && kind != record.Trap {
		kind = record.Instruction
	}

	// A rule that names no path is about its file's folder, unless that is the root or a harness's hidden folder.
	paths := pathsIn(repo, rule)
	folder := path.Dir(file)
	if len(paths) == 0 && !strings.HasPrefix(folder, ".") {
		paths = []string{folder}
	}

	title, body := text.Headline(rule, record.TitleLength)
	return suggest(kind, title, body, file, "medium", paths...)
}
