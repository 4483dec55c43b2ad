package capture

import (
	"os"

	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxInstructionFile = 1 << 20 // bytes

// fromInstructionFiles suggests a note for each item of a list in the files that tell agents what to do. It leaves out
// their prose, which only describes, and which agents read anyway.
func fromInstructionFiles(repo git.Repo, files []string) []suggestion {
	var rules []rule
	scopes := map[string]scope{} // by a rule's gist, since the memory keeps one note for all files that have it
	for _, name := range files {
		for _, r := range rulesOfFile(repo, name) {
			rules = append(rules, r)
			if earlier, ok := scopes[r.gist()]; ok {
				r.scope = r.scope.join(earlier)
			}
			scopes[r.gist()] = r.scope
		}
	}

	var notes []suggestion
	for _, r := range rules {
		r.scope = scopes[r.gist()]
		notes = append(notes, suggestRule(repo, r))
	}
	return notes
}

// rule is an item of a list in an instruction file.
type rule struct {
	text, file string
	scope      scope
}

func (r rule) gist() string { return store.GistLabel(text.Headline(r.text, record.TitleLength)) }

// rulesOfFile returns none for a file that is no instruction file.
func rulesOfFile(repo git.Repo, name string) []rule {
	file, ok := ruleFileAt(name)
	if !ok {
		return nil
	}
	front, markdown := cutFrontMatter(readInstructionFile(repo, name))
	where := file.scopeBy(front)

	var rules []rule
	for _, item := range rulesIn(markdown) {
		rules = append(rules, rule{text: item, file: name, scope: where})
	}
	return rules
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

func suggestRule(repo git.Repo, r rule) suggestion {
	isScoped := len(r.scope.paths) > 0
	paths := r.scope.paths
	if !isScoped {
		paths = pathsIn(repo, r.text)
	}

	// A rule for some files is a constraint, which hooks deliver with those files.
	kind := memory.Classify(r.text)
	switch {
	case kind == record.Constraint || kind == record.Trap:
	case isScoped:
		kind = record.Constraint
	default:
		kind = record.Instruction
	}

	title, body := text.Headline(r.text, record.TitleLength)
	note := suggest(kind, title, body, r.file, "medium", paths...)
	if isScoped {
		note.values = append(note.values, record.Tags.Given(memory.ScopedTag))
	}
	if r.scope.onRequest {
		note.values = append(note.values, record.Status.Given(record.Proposed)) // search finds it, and no brief has it
	}
	return note
}
