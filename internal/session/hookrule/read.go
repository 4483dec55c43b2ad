package hookrule

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// tinyFile is the most lines of a file that holds one value, such as a version, and is rightly set without a look.
const tinyFile = 5

// printedLine is a line of a file in a tool's output.
type printedLine struct {
	path         string
	number, size int
}

// printed lists the lines that a read asks for.
func printed(read timeline.Read, data []byte) (out []printedLine) {
	all := slices.Collect(bytes.Lines(data))
	from, to := read.From, min(cmp.Or(read.To, len(all)), len(all))
	if from < 0 {
		from += len(all) + 1
	}
	for number := max(from, 1); number <= to; number++ {
		out = append(out, printedLine{read.Path, number, len(all[number-1])})
	}
	return out
}

// shownLines returns, by path, the lines of an output that reach the model.
func shownLines(output []printedLine, cut harness.Cut) map[string]timeline.Spans {
	total := 0
	for _, line := range output {
		total += line.size
	}
	isCut := cut.Bytes > 0 && total > cut.Bytes || cut.Lines > 0 && len(output) > cut.Lines

	shown := map[string]timeline.Spans{}
	end := 0
	for i, line := range output {
		start := end
		end += line.size
		isInHead := end <= cut.Head && (cut.Lines == 0 || i < cut.Lines)
		isInTail := total-start <= cut.Tail && (cut.Lines == 0 || len(output)-i <= cut.Lines)
		if isCut && !isInHead && !isInTail {
			continue
		}

		spans := shown[line.path]
		if last := len(spans) - 1; last >= 0 && spans[last].To+1 == line.number {
			spans[last].To++
		} else {
			shown[line.path] = append(spans, timeline.Span{From: line.number, To: line.number})
		}
	}
	return shown
}

// noteRead notes that the caller was shown some lines of a file. Reads in pieces add up.
func (h *hook) noteRead(
	ctx context.Context, rec *timeline.Recorder, path string, now tree.File, shown timeline.Spans, seen string,
) error {
	count := len(lines.Split(now.Data))
	shown = shown.With()
	if len(now.Data) == 0 || now.IsBinary() || shown.Cover(1, count) {
		h.see(ctx, rec, path, now)
		return nil
	}

	glimpse, err := history.GlimpseOf(ctx, h.timeline, h.agent, path, now)
	if err != nil {
		return err
	}
	glimpse.Lines = glimpse.Lines.With(shown...)
	isKnown, err := h.shows(ctx, glimpse.Lines, now, seen)
	if err != nil {
		return err
	}
	if isKnown {
		h.see(ctx, rec, path, now)
		return nil
	}

	// Without a copy, these lines count as unread once the file changes. A log's tail is not worth one at each look.
	isOutput := symbols.Language(path) == "" && timeline.IsGenerated(path, now.Data)
	if !isOutput && len(now.Data) <= symbols.MaxFile {
		_ = history.KeepBase(ctx, h.timeline, now)
	}
	rec.SeePart(h.agent, path, glimpse)
	return nil
}

// unreadLoss says, once, which lines its agent never saw of a file that a write replaces, if it drops any of them.
func (d *decision) unreadLoss(ctx context.Context, w *plannedWrite) (string, error) {
	isWrittenOut := w.After.Exists() && !w.rough && !w.isCopy // or else it may well be made from the old lines
	isText := !w.Before.IsBinary() && w.Before.Mode != git.Symlink
	if !isWrittenOut || !isText || d.sights[w.Path].Sum != "" || timeline.IsGenerated(w.Path, w.Before.Data) {
		return "", nil
	}

	unread, err := d.unreadLines(ctx, w)
	if err != nil {
		return "", err
	}
	before := lines.Split(w.Before.Data)
	if len(before) <= tinyFile && unread.Cover(1, len(before)) {
		return "", nil
	}
	dropped := droppedAmong(unread, before, lines.Split(w.After.Data))
	if dropped == 0 || lines.SameButForFormat(w.Path, w.Before.Data, w.After.Data) || d.isIgnored(ctx, w.Path) {
		return "", nil
	}

	subject := strings.Join([]string{"unread", d.ws.Repo.Worktree, w.Path, w.Before.SHA256}, " ")
	untold, err := d.timeline.Untold(ctx, d.agent, time.Time{}, subject)
	if err != nil || len(untold) == 0 {
		return "", err
	}
	d.rec.Tell(d.agent, subject)
	return fmt.Sprintf("has %s, and you never saw %s; this would drop %d of those",
		text.Count(len(before), "line"), spelled(unread), dropped), nil
}

// unreadLines returns the lines of a file that the caller has neither read nor written.
func (d *decision) unreadLines(ctx context.Context, w *plannedWrite) (timeline.Spans, error) {
	glimpse, err := history.GlimpseOf(ctx, d.timeline, d.agent, w.Path, w.Before)
	if err != nil {
		return nil, err
	}
	owners, err := d.timeline.Owners(ctx, w.Path, w.Before.Data)
	if err != nil {
		return nil, err
	}

	seen := glimpse.Lines.With(glimpse.Earlier...)
	var unread []timeline.Span
	for i, line := range owners {
		isOwn := line.Owner != nil && line.Owner.IsLedBy(d.agent) && !line.Owner.Cosmetic
		if !isOwn && !seen.Cover(i+1, i+1) {
			unread = append(unread, timeline.Span{From: i + 1, To: i + 1})
		}
	}
	return timeline.Spans{}.With(unread...), nil
}

// droppedAmong counts those of some lines that a new version lacks. A line that was moved or indented is kept.
func droppedAmong(some timeline.Spans, before, after []string) (dropped int) {
	stays := make([]bool, len(before))
	fresh := map[string]int{}
	for i, from := range lines.Align(before, after) {
		if from == lines.None {
			fresh[strings.TrimSpace(after[i])]++
		} else {
			stays[from] = true
		}
	}

	for i, line := range before {
		line = strings.TrimSpace(line)
		switch {
		case stays[i], !some.Cover(i+1, i+1), !lines.HasSubstance(line):
		case fresh[line] > 0:
			fresh[line]--
		default:
			dropped++
		}
	}
	return dropped
}

func spelled(spans timeline.Spans) string {
	if len(spans) == 1 && spans[0].From == spans[0].To {
		return fmt.Sprint("line ", spans[0].From)
	}
	ranges := make([]string, len(spans))
	for i, s := range spans {
		ranges[i] = fmt.Sprintf("%d-%d", s.From, s.To)
		if s.From == s.To {
			ranges[i] = fmt.Sprint(s.From)
		}
	}
	return "lines " + text.Some(ranges, 8)
}
