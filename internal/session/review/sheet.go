package review

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// pageSize is how many bytes of diffs end a page. No file is cut to fit.
const pageSize = 2 << 20

type sheetInput struct {
	ID     string     `json:"id" is:"required word" doc:"The task"`
	Offset int        `json:"offset" is:"min=0" doc:"Where to go on, as next in the last reply gave it"`
	Digest string     `json:"digest" is:"hex" doc:"That of the earlier pages; exit 4 if the files have changed since"`
	Seen   []seenFile `json:"seen" is:"max=100" doc:"Show only how these files have changed since you read them"`
	NoDiff bool       `json:"no_diff" doc:"Leave out the diffs and the evidence"`
}

type seenFile struct {
	Path   string `json:"path" is:"required"`
	SHA256 string `json:"sha256,omitempty" is:"sha256" doc:"Without it, the file was not there"`
	Mode   string `json:"mode,omitempty" is:"word"`
}

// Sheet is a case with what its task asks for, and one page of its files' diffs.
type Sheet struct {
	Case
	InReview bool          `json:"in_review"` // otherwise it has only its past rounds
	Body     string        `json:"body"`
	Steps    []record.Step `json:"steps"`
	Diffs    []FileDiff    `json:"diffs"`
	Next     int           `json:"next,omitempty"`     // the offset of the next page, if there is one
	Evidence *Evidence     `json:"evidence,omitempty"` // on the first page
	Queue    *QueueRun     `json:"queue,omitempty"`    // if the merge queue has taken or held it
}

// Print implements term.Printer.
func (s Sheet) Print(p *term.Page) {
	if !s.InReview {
		p.Line("Task %s is %s, not in review.", s.Item, s.Status)
		return
	}

	s.Entry.Print(p)
	p.Field("digest", s.Digest)
	if s.Evidence != nil {
		s.Evidence.print(p)
	}
	if s.Queue != nil {
		s.Queue.print(p)
	}
	for _, d := range s.Diffs {
		p.Text(d.Patch)
		if d.Gap != "" {
			p.Line("%s: %s", d.Path, d.Gap)
		}
	}
	if s.Next > 0 {
		p.Aside("There is more: add --offset %d --digest %.12s.", s.Next, s.Digest)
	}
}

func (readQueue QueueReader) showSheet(c *action.Call, tx *store.Tx, in sheetInput) (Sheet, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return Sheet{}, err
	}
	if err := task.CheckPresent(); err != nil {
		return Sheet{}, err
	}

	sheet := Sheet{
		InReview: task.IsInReview(),
		Body:     task.Get(record.Body),
		Steps:    append([]record.Step{}, task.Steps()...),
		Diffs:    []FileDiff{},
	}
	if !sheet.InReview && in.Digest == "" {
		sheet.Case = Case{Entry: newEntry(task.Item(tx.Now)), Summary: task.Get(record.Summary), Files: []File{}}
		sheet.Rounds, sheet.MoreRounds, err = latestRounds(tx, task.ID)
		return sheet, err
	}

	s, err := loadSubmission(c.Ctx, c.Workspace, tx, task)
	if err != nil {
		return Sheet{}, err
	}
	if err := s.checkDigest(in.Digest); err != nil {
		return Sheet{}, err
	}
	sheet.Case, err = s.describe(c.Ctx, c.Workspace, tx)
	if err != nil {
		return Sheet{}, err
	}
	sheet.Queue = s.queueRun(c.Workspace, tx, readQueue)
	if in.NoDiff {
		return sheet, nil
	}

	err = s.addDiffs(c.Ctx, c.Workspace, tx, in, &sheet)
	return sheet, err
}

func (s *submission) addDiffs(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, in sheetInput, sheet *Sheet,
) error {
	d, err := s.newDiffer(ctx, ws, tx)
	if err != nil {
		return err
	}
	defer d.past.Close()

	if len(in.Seen) > 0 {
		sheet.Diffs, err = s.diffsSince(ctx, tx, d, in.Seen)
		return err
	}

	renames, err := d.renames(ctx, s.files)
	if err != nil {
		return err
	}

	size := 0
	for i := in.Offset; i < len(s.files); i++ {
		if size >= pageSize {
			sheet.Next = i
			break
		}

		path := s.files[i].Path
		if renames.IsMoved(path) {
			continue
		}
		step, gap, err := d.shownStep(ctx, path)
		if err != nil {
			return err
		}
		if gap != "" || step.Changes() {
			diff := newFileDiff(path, step, gap, renames)
			sheet.Diffs = append(sheet.Diffs, diff)
			size += len(diff.Patch)
		}
	}

	if in.Offset == 0 {
		sheet.Evidence, err = s.evidence(ctx, tx, d)
	}
	return err
}
