// Package capture gets notes in that nobody wrote as notes: from a quick line, a
// session's transcript, or what a repository has already. All go through curation.
package capture

import (
	"os"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns capture, bootstrap and memory.extract.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "capture", Category: action.Memory, Tier: action.Standard, Effect: action.Adds, Args: []string{"text"}, Phrase: true, Queues: true,
			Summary: "Keep a quick line as the kind of note, or the task, that it reads like.",
			Help:    "A start such as \"trap:\" names the kind. #words become tags, and the files that it names its paths.",
		}, capture),
		action.Define(action.Spec{
			Name: "bootstrap", Category: action.Setup, Tier: action.Admin, Effect: action.Replaces, Args: []string{"step"}, Idempotent: true,
			Summary: "Make first notes of the repository's decision records, instruction files and history.",
			Help:    "plan asks a few questions, preview lists the notes, apply stores them, and uninstall removes those that nobody has touched since.",
		}, bootstrap),
		action.Define(action.Spec{
			Name: "memory.extract", Category: action.Memory, Tier: action.Admin, Effect: action.Adds, Args: []string{"harness", "transcript"},
			Summary: "Have your harness propose notes from a session's transcript. With your opt-in, the hook does so as each session ends.",
		}, extract),
	}
}

type captureInput struct {
	Text    string `json:"text" is:"required" doc:"The line"`
	Private bool   `json:"private" doc:"Keep it on this machine"`
}

type captured struct {
	memory.Outcome
	Kind string `json:"kind"`
}

func (c captured) Print(p *term.Page) {
	if c.Kind == record.Task.Name {
		p.Line("Added task %s.", record.Short(c.ID))
		return
	}
	c.Outcome.Print(p)
	p.Aside("It reads like a %s; `belay memory reclassify %s KIND` changes that.", c.Kind, record.Short(c.ID))
}

func capture(c *action.Call, in captureInput) (out captured, err error) {
	line := strings.TrimSpace(in.Text)
	kind := memory.Classify(line)
	if label, rest, ok := strings.Cut(line, ": "); ok {
		named := record.KindOf(strings.NewReplacer("todo", "task", "gotcha", "trap", "rule", "constraint", "lesson", "reflection").Replace(strings.ToLower(label)))
		if named == record.Task || named.Family == record.Notes {
			kind, line = named, rest
		}
	}
	var tags []string
	for word := range strings.FieldsSeq(line) {
		if tag, ok := strings.CutPrefix(strings.TrimRight(word, ".,;"), "#"); ok && tag != "" && unicode.IsLetter([]rune(tag)[0]) {
			tags = append(tags, tag)
		}
	}
	title, body := text.Headline(line, record.TitleLength)
	values := record.Values{record.Title.Given(title), record.Body.Given(body), record.Tags.Given(tags...), record.Paths.Given(pathsIn(c.Repo, line)...)}
	if in.Private {
		values = append(values, record.Private.Given("true"))
	}
	if out.Kind = kind.Name; kind != record.Task {
		out.Outcome, err = memory.Offer(c.Ctx, c.Workspace, memory.Proposal{Kind: kind, Values: values}, nil)
		return out, err
	}
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		out.Outcome = memory.Outcome{ID: d.Base.ID, Outcome: memory.Stored}
		return tx.Fill(d, values)
	})
	return out, err
}

// pathsIn returns the words of a text that name files or folders of the worktree.
func pathsIn(repo git.Repo, line string) (paths []string) {
	const most = 10
	for word := range strings.FieldsSeq(text.Clip(line, 4000)) {
		word = strings.TrimRight(strings.Trim(word, "`\"'(),;:"), ".`")
		path, err := glob.Clean(word)
		if err != nil || path == "." || !strings.ContainsAny(word, "./") || len(paths) == most {
			continue
		}
		if _, err := os.Lstat(repo.Path(record.FileOf(path))); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
