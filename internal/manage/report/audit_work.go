package report

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const maxFilesPerEntry = 20

// takesWork is takes for a step or a commit, which is by each who may have written or committed it.
func (f auditFilter) takesWork(w work, recordID string) bool {
	if recordID != "" && !slices.Contains(w.tasks, recordID) {
		return false
	}

	isNamed := func(name string) bool { return fsx.Fold(name) == f.author }
	isTheirs := func(a timeline.Author) bool { return slices.ContainsFunc(a.Names(), isNamed) }
	return f.author == "" || slices.ContainsFunc(w.authors, isTheirs) || slices.ContainsFunc(w.makers, isTheirs)
}

// searchWork finds the steps or the commits that pass a filter, and keeps the latest of them.
func searchWork(
	ctx context.Context, files filesModel, kind, recordID string, filter auditFilter, keep int,
) (found search, err error) {
	if filter.onlyOverrides || filter.action != "" && filter.action != kind {
		return found, nil
	}

	each := files.eachStepSince
	if kind == commitAction {
		each = files.eachCommitSince
	}
	err = each(ctx, filter.since, func(w work) bool {
		if filter.takesWork(w, recordID) {
			found.add(auditEntryOfWork(w), keep)
		}
		return !found.isCapped
	})
	return found, err
}

func auditEntryOfWork(w work) auditEntry {
	e := auditEntry{
		At:        w.at.UTC(),
		Action:    w.action,
		Author:    timeline.Who(w.authors),
		ID:        w.id,
		Title:     w.title,
		Certainty: w.certainty(),
		Committer: w.committer(),
		Files:     firstFew(w.paths, maxFilesPerEntry),
		FileCount: len(w.paths),
		recordIDs: firstFew(w.tasks, maxRecordsPerOp),
	}
	if agent, isKnown := w.authors[0].One(); isKnown && len(w.authors) == 1 {
		e.Harness, e.Model = agent.Harness, agent.Model
	}
	return e
}

// search is what one of an audit's sources has, in its own order, which is about the latest first.
type search struct {
	first    []auditEntry
	total    int
	isCapped bool // it stopped before the source's start
}

func (s *search) add(e auditEntry, keep int) {
	s.total++
	if len(s.first) < keep {
		s.first = append(s.first, e)
	}
	s.isCapped = s.total == max(store.CountCap, keep)
}

// merge weaves two sources by time. Each keeps its order, so that an entry is on one page only.
func (s search) merge(other search) search {
	merged := search{total: s.total + other.total, isCapped: s.isCapped || other.isCapped}
	ours, theirs := s.first, other.first
	for len(ours) > 0 && len(theirs) > 0 {
		if theirs[0].At.After(ours[0].At) {
			merged.first, theirs = append(merged.first, theirs[0]), theirs[1:]
		} else {
			merged.first, ours = append(merged.first, ours[0]), ours[1:]
		}
	}
	merged.first = slices.Concat(merged.first, ours, theirs)
	return merged
}
