package capture

import (
	"context"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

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

func capture(c *action.Call, in captureInput) (captured, error) {
	kind, line := kindOfLine(strings.TrimSpace(in.Text))
	title, body := text.Headline(line, record.TitleLength)
	values := record.Values{
		record.Title.Given(title),
		record.Body.Given(body),
		record.Tags.Given(tagsIn(line)...),
		record.Paths.Given(pathsIn(c.Repo, line)...),
	}
	if in.Private {
		values = append(values, record.Private.Given("true"))
	}

	if kind == record.Task {
		return captureTask(c.Ctx, c.Workspace, values)
	}
	outcome, err := memory.Offer(c.Ctx, c.Workspace, memory.Proposal{Kind: kind, Values: values})
	if err != nil {
		return captured{}, err
	}
	return captured{Outcome: outcome, Kind: kind.Name}, nil
}

func captureTask(ctx context.Context, ws *workspace.Workspace, values record.Values) (captured, error) {
	var id string
	err := ws.Update(ctx, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		id = d.Base.ID
		return tx.Fill(d, values)
	})
	if err != nil {
		return captured{}, err
	}
	return captured{Outcome: memory.Outcome{ID: id, Outcome: memory.Stored}, Kind: record.Task.Name}, nil
}

// kindOfLine returns the kind that a start such as "trap: " names, and the line without that start. Of any other line,
// it guesses the kind.
func kindOfLine(line string) (kind *record.Kind, rest string) {
	if label, rest, ok := strings.Cut(line, ": "); ok {
		named := record.KindOf(kindNameOf(label))
		if named == record.Task || named.Family == record.Notes {
			return named, rest
		}
	}
	return memory.Classify(line), line
}

// kindNameOf knows the everyday words for some kinds.
func kindNameOf(label string) string {
	label = strings.ToLower(label)
	switch label {
	case "todo":
		return "task"
	case "gotcha":
		return "trap"
	case "rule":
		return "constraint"
	case "lesson":
		return "reflection"
	default:
		return label
	}
}

// tagsIn returns a line's #words. Something like #12 is a number, not a tag.
func tagsIn(line string) []string {
	var tags []string
	for word := range strings.FieldsSeq(line) {
		tag, isMarked := strings.CutPrefix(strings.TrimRight(word, ".,;"), "#")
		first, _ := utf8.DecodeRuneInString(tag)
		if isMarked && unicode.IsLetter(first) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// pathsIn returns the first few words of a text that name files or folders of the worktree. A word needs a dot or a
// slash for that, or "docs" in a sentence would be a path.
func pathsIn(repo git.Repo, line string) []string {
	const (
		maxPaths = 10
		maxBytes = 4000 // of the text
	)

	var paths []string
	for word := range strings.FieldsSeq(text.Clip(line, maxBytes)) {
		word = strings.TrimRight(strings.Trim(word, "`\"'(),;:"), ".`")
		if !strings.ContainsAny(word, "./") {
			continue
		}
		path, err := glob.Clean(word)
		if err != nil || path == "." || !exists(repo, record.FileOf(path)) {
			continue
		}

		paths = append(paths, path)
		if len(paths) == maxPaths {
			break
		}
	}
	return paths
}

func exists(repo git.Repo, path string) bool {
	_, err := os.Lstat(repo.Path(path))
	return err == nil
}
