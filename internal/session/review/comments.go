package review

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Comment is what a reviewer says of one line.
type Comment struct {
	Path    string `json:"path" is:"required"`
	Line    int    `json:"line" is:"required min=1"`
	Removed bool   `json:"removed,omitempty" doc:"The line is a removed one, with its number from before the task"`
	Quote   string `json:"quote,omitempty" doc:"The line's text, by which it can be found after it has moved"`
	Body    string `json:"body" is:"required"`
}

func (c Comment) String() string {
	place := fmt.Sprintf("%s:%d", text.Line(c.Path), c.Line)
	if c.Removed {
		place += " (removed)"
	}
	if quote := text.Line(c.Quote); quote != "" {
		place += " `" + quote + "`"
	}
	return place + ": " + c.Body
}

// CommentsOf returns a round's comments on lines.
func CommentsOf(round *record.Record) []Comment {
	var comments []Comment
	_ = round.Decode(record.LineComments, &comments) // a purge may have erased them
	return comments
}

// checkComments refuses a comment on a file that the verdict is not on.
func (s *submission) checkComments(comments []Comment) error {
	known := byPath(s.files)
	var issues fault.Issues
	for i, c := range comments {
		if _, isKnown := known[c.Path]; !isKnown {
			issues.Add(fmt.Sprintf("comments[%d].path", i), "is not one of the task's files")
		}
	}

	if len(issues) > 0 {
		return issues.As(fault.Invalid).WithHint("`belay task review %s` lists them.", record.Short(s.task.ID))
	}
	return nil
}

// tellAuthors passes a verdict on, in a comment on the task and in mail to each author.
func (s *submission) tellAuthors(tx *store.Tx, round string, in Judgement) {
	status, taskStatus := in.Verdict.Effect()
	comment := strings.TrimSuffix("Review: "+inWords(status)+". "+in.Note, " ")
	standing := "open again"
	if taskStatus != record.Open {
		standing = inWords(taskStatus)
	}
	letter := fmt.Sprintf("Task %s is %s. %s", s.task.Item(tx.Now), standing, text.Clip(comment, maxNoteShown))

	if len(in.Comments) > 0 {
		var list strings.Builder
		fmt.Fprintf(&list, "\n\n%s on lines, which `belay record get %s` shows in full:\n",
			text.Count(len(in.Comments), "comment"), record.Short(round))
		for _, c := range in.Comments {
			list.WriteString("\n- " + c.String())
		}
		comment += list.String()
		letter += list.String()
	}

	tx.Edit(s.task).Add(record.Comments, comment)
	for _, author := range s.authors {
		mail.Post(tx, mail.Letter{To: author.Name, Task: s.task.ID, Body: letter})
	}
}
