package exchange

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// usualCommits is how many commits are exported without a range.
const usualCommits = 1000

// exportTrace writes a record for each commit of a range, one on a line, the latest first.
func exportTrace(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, commits string, to destination,
) (written, error) {
	span, err := spanOf(ctx, ws.Repo, commits)
	if err != nil {
		return written{}, err
	}
	if err := to.checkReplaceable(checkIsTraceExport); err != nil {
		return written{}, err
	}

	past := history.NewReader(ctx, ws, tx)
	defer past.Close()
	if err := past.Timeline.CatchUp(ctx); err != nil {
		return written{}, err
	}

	out := written{Path: to.path}
	err = to.save(func(w io.Writer) (err error) {
		out.Records, err = writeTrace(ctx, past, span, w)
		return err
	})
	if err != nil {
		return written{}, err
	}

	switch {
	case out.Records == 0:
		ws.Warn("the range has no commits")
	case commits == "" && out.Records == usualCommits:
		ws.Warn("these are the latest %d commits; --range takes others", usualCommits)
	}
	return out, nil
}

func writeTrace(ctx context.Context, past *history.Reader, span git.Span, w io.Writer) (records int, err error) {
	var failure error
	isClaimed := func(f timeline.MadeFile) bool {
		isSealed, err := isSealedByAgent(past, f)
		failure = errors.Join(failure, err)
		return isSealed
	}

	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	err = past.Timeline.EachMade(ctx, timeline.Inquiry{Span: span}, func(m timeline.Made) bool {
		records++
		err := encoder.Encode(traceOf(m, isClaimed))
		failure = errors.Join(failure, err)
		return failure == nil
	})
	return records, errors.Join(err, failure)
}

// isSealedByAgent reports whether an agent has recorded a file, as a commit has it, as its own work.
func isSealedByAgent(past *history.Reader, f timeline.MadeFile) (bool, error) {
	changes, err := past.Changes(f.Path, store.CountCap)
	if err != nil {
		return false, err
	}
	for _, change := range changes {
		isSeal := history.MethodOf(change.Record).Seals() && !change.First.Actor.Person
		if isSeal && change.FileAt[f.Path].After.SHA256 == f.Sum {
			return true, nil
		}
	}
	return false, nil
}

// spanOf reads FROM..TO as git does. One name is just that commit, and none is HEAD's latest.
func spanOf(ctx context.Context, repo git.Repo, commits string) (git.Span, error) {
	refuse := func(why string) error {
		return fault.New(fault.Invalid, "the range %s %s", schema.Quote(commits), why).
			WithHint("Give one commit, or FROM..TO with the older one first, like main..HEAD.")
	}

	if commits == "" {
		head, err := repo.Commit(ctx, "HEAD")
		if fault.Is(err, fault.NotFound) {
			return git.Span{}, fault.New(fault.NotFound, "this branch has no commits yet").WithHint("Commit first.")
		}
		return git.Span{Tips: []string{head}, Most: usualCommits}, err
	}

	first, last, isRange := strings.Cut(commits, "..")
	if strings.HasPrefix(last, ".") || strings.Contains(last, "..") || first+last == "" ||
		first != "" && first[0] == '^' {
		return git.Span{}, refuse("is not FROM..TO")
	}
	from, err := repo.Commit(ctx, cmp.Or(first, "HEAD"))
	if err != nil || !isRange {
		return git.Span{Tips: []string{from}, Most: 1}, err
	}
	to, err := repo.Commit(ctx, cmp.Or(last, "HEAD"))
	if err != nil {
		return git.Span{}, err
	}

	isBackwards, err := repo.Contains(ctx, from, to)
	if err != nil {
		return git.Span{}, err
	}
	if isBackwards && from != to {
		return git.Span{}, refuse("ends before it starts")
	}
	return git.Span{Tips: []string{to, "^" + from}}, nil
}

// checkIsTraceExport keeps an export from replacing the traces that another tool has gathered.
func checkIsTraceExport(old io.Reader) error {
	decoder := json.NewDecoder(old)
	for {
		var r traceRecord
		err := decoder.Decode(&r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || r.ID != traceID(r.VCS.Revision) {
			return errors.New("is not an earlier export of agent-trace")
		}
	}
}
